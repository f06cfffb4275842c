import { MessageSquare, TriangleAlert, Workflow as WorkflowIcon } from "lucide-preact";
import type { Workflow } from "../protocol";
import { call, link, local } from "../state/connection";
import { chatLink } from "../state/ui";
import { workflows } from "../state/workflows";
import { Button, DrawerButton, Empty, NeedsApp } from "./controls";
import { WorkCard } from "./Work";

export function Workflows() {
  const all = workflows.value;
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
      ) : all.length === 0 ? (
        <Empty icon={WorkflowIcon} title="No workflows">
          <p>When an agent starts one in any chat, its progress shows here.</p>
        </Empty>
      ) : (
        <div class="scroller">
          <div class="workflows column">
            <Group title="Running" members={all.filter(({ state }) => state === "running")} />
            <Group title="Ended" members={all.filter(({ state }) => state !== "running")} />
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
  const { sessionId, subagentSessionId, chatName, state, args, duplicateOf } = workflow;
  const twins = workflows.value.filter((other) => other !== workflow && duplicateOf?.includes(other.subagentSessionId));
  const aside = state === "running" && (
    <Button look="outline small" onClick={() => call("_acpmux/workflow_stop", { sessionId, subagentSessionId })}>
      Stop
    </Button>
  );
  return (
    <WorkCard work={workflow} kind="workflow" aside={aside}>
      <p class="origin">
        <a href={chatLink(sessionId)}>
          <MessageSquare />
          <span class="clip">{chatName}</span>
        </a>
        {args != null && <code class="grow clip muted">{JSON.stringify(args)}</code>}
      </p>
      {twins.length > 0 && (
        <p class="callout warning" data-testid="duplicate">
          <TriangleAlert />
          <span>
            Duplicate: also running with the same arguments in {[...new Set(twins.map((twin) => twin.chatName))].join(", ")}.
          </span>
        </p>
      )}
    </WorkCard>
  );
}
