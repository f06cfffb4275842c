import { MessageSquare, TriangleAlert, Workflow as WorkflowIcon } from "lucide-preact";
import type { Workflow } from "../protocol";
import { call, link, local, online } from "../state/connection";
import { chatLink } from "../state/ui";
import { inDoubt, unreachableHosts, workflows } from "../state/workflows";
import { Button, DrawerButton, Empty, NeedsApp } from "./controls";
import { visible } from "./visible";
import { WorkCard } from "./Work";

export function Workflows() {
  const all = online.value ? workflows.value : workflows.value.map(inDoubt);
  const away = unreachableHosts.value;
  return (
    <>
      <header class="bar">
        <DrawerButton />
        <h1>Workflows</h1>
      </header>
      {link.value === "connecting" ? null : !local.value ? (
        <Empty icon={WorkflowIcon} title="Workflows are unavailable">
          <NeedsApp what="the list of workflows" />
        </Empty>
      ) : all.length + away.length === 0 ? (
        <Empty icon={WorkflowIcon} title="No workflows">
          <p>When an agent starts one in any chat, its progress shows here.</p>
        </Empty>
      ) : (
        <div class="scroller">
          <div class="workflows column">
            {away.length > 0 && (
              <p class="callout warning" data-testid="out-of-reach">
                <TriangleAlert />
                <span>Out of reach: {away.join(", ")}. What runs there now is not known.</span>
              </p>
            )}
            <Group title="Running" members={all.filter(({ state }) => state === "running")} />
            <Group title="Last seen running" members={all.filter(({ state }) => state === "unknown")} />
            <Group title="Ended" members={all.filter(({ state }) => state !== "running" && state !== "unknown")} />
          </div>
        </div>
      )}
    </>
  );
}

const Group = ({ title, members }: { title: string; members: Workflow[] }) =>
  members.length > 0 && (
    <section aria-label={title}>
      <h2 class="group">{title}</h2>
      {members.map((workflow) => (
        <Item key={`${workflow.sessionId} ${workflow.subagentSessionId}`} workflow={workflow} />
      ))}
    </section>
  );

function Item({ workflow }: { workflow: Workflow }) {
  const { sessionId, subagentSessionId, chatName, state, startedAt, args, argsHidden, duplicateOf } = workflow;
  const twins = workflows.value.filter((other) => other !== workflow && duplicateOf?.includes(other.subagentSessionId));
  const aside = state === "running" && (
    <Button look="outline small" onClick={() => call("_acpmux/workflow_stop", { sessionId, subagentSessionId })}>
      Stop
    </Button>
  );
  return (
    <WorkCard work={workflow} kind="workflow" startedAt={startedAt} aside={aside}>
      <p class="origin">
        <a href={chatLink(sessionId)}>
          <MessageSquare />
          <span class="clip">{chatName}</span>
        </a>
        {args != null && <code class="grow clip muted">{visible(JSON.stringify(args))}</code>}
      </p>
      {argsHidden && (
        <p class="facts">Its arguments may hold a secret, so they are hidden and it could not be compared with other runs.</p>
      )}
      {twins.length > 0 && (
        <p class="callout warning" data-testid="duplicate">
          <TriangleAlert />
          <span>
            Duplicate: also running with {args == null ? "the same script" : "the same arguments"} in{" "}
            {[...new Set(twins.map((twin) => twin.chatName))].join(", ")}.
          </span>
        </p>
      )}
    </WorkCard>
  );
}
