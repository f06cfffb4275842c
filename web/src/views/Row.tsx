import { useComputed } from "@preact/signals";
import { Brain, Circle, CircleAlert, CircleCheck, CircleDot, Code, ScrollText, TriangleAlert } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Row } from "../protocol";
import { useAbandoned } from "../state/rewinds";
import { isCut, type Transcript } from "../state/transcript";
import { Button } from "./controls";
import { Fold, type Reveal } from "./Fold";
import { Markdown } from "./Markdown";
import { PermissionCard } from "./Permission";
import { Pictures } from "./Picture";
import { Pieces, TooLarge } from "./Pieces";
import { PromptView } from "./Prompt";
import { hasBody, ToolBody, ToolRow } from "./Tool";
import { visible } from "./visible";
import { WorkRow } from "./Work";

interface RowProps {
  row: Row;
  chat: Transcript;
}

/** Whether a row is drawn from a text that was unwrapped or parsed. */
const hasRaw = ({ prompt, tool, permission, markdown }: Row) =>
  Boolean(prompt?.parts?.length || tool || markdown || (permission && !permission.request.questions));

export function RowView({ row, chat, speaker }: RowProps & { speaker?: string }) {
  const found = useComputed(() => (chat.match.value?.seq === row.seq ? chat.match.value : undefined)).value;
  const abandoned = useAbandoned(chat, row);
  const [raw, setRaw] = useState(false);
  // Find counts what is drawn.
  useLayoutEffect(() => found && setRaw(false), [found]);
  return (
    <div
      class="row"
      data-testid="row"
      data-seq={row.seq}
      data-kind={row.kind}
      data-subagent={row.subagent}
      data-abandoned={abandoned}
      data-found={Boolean(found)}
    >
      {speaker && (
        <p class="speaker" data-chrome>
          {visible(speaker)}
        </p>
      )}
      <Content row={row} chat={chat} reveal={raw || found} isRaw={raw} />
      {row.images && <Pictures chatId={chat.id} images={row.images} />}
      {row.cut && !raw && <TooLarge chat={chat} row={row} />}
      {hasRaw(row) && <Button icon={Code} label="Raw" look="small raw-switch" pressed={raw} onClick={() => setRaw(!raw)} />}
    </div>
  );
}

function Content({ row, chat, reveal, isRaw }: RowProps & { reveal: Reveal; isRaw: boolean }) {
  const raw = isRaw && <Pieces chat={chat} row={row} raw />;
  const loadWhole = isCut(row) && !row.cut ? () => chat.whole(row.seq) : undefined;
  const toolProps = { reveal, raw, folder: chat.detail.peek()?.cwd, loadWhole };
  switch (row.kind) {
    case "prompt":
      return raw || (row.prompt && <PromptView prompt={row.prompt} at={row.at} chat={chat} />);
    case "reply":
      return raw || <Markdown nodes={row.markdown} text={row.text} />;
    case "thought":
      return (
        <Fold icon={Brain} title={<span data-chrome>Thinking</span>} reveal={reveal}>
          {raw || <Markdown nodes={row.markdown} text={row.text} />}
        </Fold>
      );
    case "tool":
      return row.tool && <ToolRow tool={row.tool} chatId={chat.id} {...toolProps} />;
    case "plan":
      return <Plan steps={row.plan ?? []} />;
    case "subagent":
      return (
        <WorkRow row={row} chat={chat}>
          {row.tool && (hasBody(row.tool) || isRaw) && (
            <Fold
              icon={ScrollText}
              title={<span data-chrome>{row.tool.result ? "Input and result" : "Input"}</span>}
              reveal={reveal}
            >
              <ToolBody tool={row.tool} chatId={chat.id} {...toolProps} />
            </Fold>
          )}
        </WorkRow>
      );
    case "permission":
      return row.permission && <PermissionCard permission={row.permission} chat={chat} {...toolProps} />;
    case "warning":
    case "failure":
      return (
        <p class={`callout ${row.kind}`}>
          {row.kind === "warning" ? <TriangleAlert /> : <CircleAlert />}
          <span>{visible(row.text)}</span>
        </p>
      );
    default:
      return <p class="notice">{visible(row.text)}</p>;
  }
}

const Plan = ({ steps }: { steps: NonNullable<Row["plan"]> }) => (
  <ol class="card plan" aria-label="Plan">
    {steps.map(({ content, status }) => {
      const Mark = status === "completed" ? CircleCheck : status === "in_progress" ? CircleDot : Circle;
      return (
        <li key={content} data-status={status}>
          <Mark role="img" aria-label={status.replace("_", " ")} />
          <span>{visible(content)}</span>
        </li>
      );
    })}
  </ol>
);
