import { Bot, Workflow } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { capital, count, duration } from "../format";
import type { Work } from "../protocol";

interface WorkProps {
  work: Work;
  kind: string;
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

/** A subagent or a workflow. */
export function WorkCard({ work, kind, aside, children }: WorkProps) {
  const { state, name, task, agents, tokens, toolUses, elapsedMs, reason } = work;
  const running = state === "running";
  const action = running && work.action;
  const all = agents ? agents.started + (agents.queued ?? 0) : 0;
  const facts = [
    all && `${agents?.done} of ${count(all, "agent")} done`,
    agents?.failed && `${agents.failed} failed`,
    tokens && count(tokens, "token"),
    toolUses && count(toolUses, "tool call"),
    elapsedMs && duration(elapsedMs),
  ].filter(Boolean);
  return (
    <article class="card work" data-testid="work" data-state={state}>
      <header>
        {kind === "workflow" ? <Workflow /> : <Bot />}
        <strong class="clip">{name || task || capital(kind)}</strong>
        <span class="badge" data-status={state} data-chrome>
          {capital(state)}
        </span>
        <span class="grow" />
        {aside}
      </header>
      {name && task && task !== name && <p>{task}</p>}
      {running && all > 0 && <progress aria-label="Agents done" value={agents?.done} max={all} />}
      {(facts.length > 0 || action) && (
        <p class="facts">
          <span data-chrome>{[...facts, ...(action ? [""] : [])].join(" · ")}</span>
          {action}
        </p>
      )}

      {reason && <p class="facts">{reason}</p>}
      {children}
    </article>
  );
}
