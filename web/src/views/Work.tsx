import { Bot, Workflow } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { capital, count, duration } from "../format";
import type { Row, Work } from "../protocol";
import { online } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { now } from "../state/ui";
import { visible } from "./visible";

interface WorkProps {
  work: Work & { endedAt?: number };
  kind: string;
  /** Without it, the time is the one that the agent last reported. */
  startedAt?: number;
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

/** The clock runs for as long as the work is known to, since quiet agents report no time. */
function useTimeTaken({ state, elapsedMs, endedAt }: WorkProps["work"], startedAt?: number) {
  const seenAt = useRef(0);
  if (state === "running" && online.value) seenAt.current = now.value;
  const until = endedAt ?? seenAt.current;
  return startedAt && until ? Math.max(until - startedAt, elapsedMs ?? 0) : elapsedMs || undefined;
}

/** The card of a transcript's row. What was read from an adopted conversation runs in no agent of ours, and gets no clock. */
export function WorkRow({ row: { work, at }, chat, children }: { row: Row; chat: Transcript; children?: ComponentChildren }) {
  const timed = work?.state !== "running" || chat.detail.value?.agentPid;
  return (
    work && (
      <WorkCard work={work} kind={work.kind} startedAt={timed ? at : undefined}>
        {children}
      </WorkCard>
    )
  );
}

/** A subagent or a workflow. */
export function WorkCard({ work, kind, startedAt, aside, children }: WorkProps) {
  const { state, name, task, agents, tokens, toolUses, reason } = work;
  const took = useTimeTaken(work, startedAt);
  const running = state === "running";
  const action = running && work.action;
  const all = agents ? agents.started + (agents.queued ?? 0) : 0;
  const facts = [
    all && `${agents?.done} of ${count(all, "agent")} done`,
    agents?.failed && `${agents.failed} failed`,
    agents?.stopped && `${agents.stopped} stopped`,
    tokens && count(tokens, "token"),
    toolUses && count(toolUses, "tool call"),
    took !== undefined && duration(took),
  ].filter(Boolean);
  return (
    <article class="card work" data-testid="work" data-state={state}>
      <header>
        {kind === "workflow" ? <Workflow /> : <Bot />}
        <strong class="clip">{visible(name || task || capital(kind))}</strong>
        <span class="badge" data-status={state} data-chrome>
          {capital(state)}
        </span>
        <span class="grow" />
        {aside}
      </header>
      {name && task && task !== name && <p>{visible(task)}</p>}
      {running && all > 0 && <progress aria-label="Agents done" value={agents?.done} max={all} />}
      {(facts.length > 0 || action) && (
        <p class="facts">
          <span data-chrome>{[...facts, ...(action ? [""] : [])].join(" · ")}</span>
          {action && visible(action)}
        </p>
      )}

      {reason && <p class="facts">{visible(reason)}</p>}
      {children}
    </article>
  );
}
