import { useComputed } from "@preact/signals";
import { Brain, Circle, CircleAlert, CircleCheck, CircleDot, TriangleAlert } from "lucide-preact";
import type { Row } from "../protocol";
import { isCut, type Transcript } from "../state/transcript";
import { Fold } from "./Fold";
import { Markdown } from "./Markdown";
import { PermissionCard } from "./Permission";
import { Pieces } from "./Pieces";
import { PromptView } from "./Prompt";
import { ToolRow } from "./Tool";
import { WorkCard } from "./Work";

interface RowProps {
  row: Row;
  chat: Transcript;
}

export function RowView({ row, chat, speaker }: RowProps & { speaker?: string }) {
  const found = useComputed(() => chat.match.value?.seq === row.seq).value;
  return (
    <div class="row" data-testid="row" data-seq={row.seq} data-kind={row.kind} data-subagent={row.subagent} data-found={found}>
      {speaker && (
        <p class="speaker" data-chrome>
          {speaker}
        </p>
      )}
      <Content row={row} chat={chat} found={found} />
      {row.cut && <Pieces chat={chat} seq={row.seq} />}
    </div>
  );
}

function Content({ row, chat, found }: RowProps & { found: boolean }) {
  const loadWhole = isCut(row) && !row.cut ? () => chat.whole(row.seq) : undefined;
  const toolProps = { reveal: found, folder: chat.detail.peek()?.cwd, loadWhole };
  switch (row.kind) {
    case "prompt":
      return row.prompt && <PromptView prompt={row.prompt} at={row.at} chat={chat} />;
    case "reply":
      return <Markdown nodes={row.markdown} text={row.text} />;
    case "thought":
      return (
        <Fold icon={Brain} title={<span data-chrome>Thinking</span>} reveal={found}>
          <Markdown nodes={row.markdown} text={row.text} />
        </Fold>
      );
    case "tool":
      return row.tool && <ToolRow tool={row.tool} {...toolProps} />;
    case "plan":
      return <Plan steps={row.plan ?? []} />;
    case "subagent":
      return row.work && <WorkCard work={row.work} kind={row.work.kind} />;
    case "permission":
      return row.permission && <PermissionCard permission={row.permission} chat={chat} {...toolProps} />;
    case "warning":
    case "failure":
      return (
        <p class={`callout ${row.kind}`}>
          {row.kind === "warning" ? <TriangleAlert /> : <CircleAlert />}
          <span>{row.text}</span>
        </p>
      );
    default:
      return <p class="notice">{row.text}</p>;
  }
}

const Plan = ({ steps }: { steps: NonNullable<Row["plan"]> }) => (
  <ol class="card plan" aria-label="Plan">
    {steps.map(({ content, status }) => {
      const Mark = status === "completed" ? CircleCheck : status === "in_progress" ? CircleDot : Circle;
      return (
        <li key={content} data-status={status}>
          <Mark role="img" aria-label={status.replace("_", " ")} />
          <span>{content}</span>
        </li>
      );
    })}
  </ol>
);
