import { ArrowUp, Bot, ListEnd, Paperclip, Pencil, Trash2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { QueuedPrompt } from "../protocol";
import { beginEdit, dropEdit, type Edit, editOf, rescueEdits, saveEdit, typeEdit } from "../state/edits";
import { editQueue, editWaiting, removeQueued } from "../state/queue";
import type { Transcript } from "../state/transcript";
import { report } from "../state/ui";
import { Button } from "./controls";
import { HeldMessages } from "./Holdup";
import { hasKeyboard, pressed } from "./keys";
import { visible } from "./visible";

export function Queue({ chat }: { chat: Transcript }) {
  const detail = chat.detail.value;
  const queue = detail?.queue ?? [];
  useEffect(() => detail && rescueEdits(chat.id, queue), [detail]);
  if (queue.length === 0) return null;
  const held = queue.filter((queued) => queued.held).length;
  const heldFor = queue.find((queued) => queued.heldFor)?.heldFor;
  const next = queue.find((queued) => !queued.held);
  const facts = [
    next && `${queue.length - held} queued${next.editing ? ", waiting for an edit" : ""}`,
    held > 0 && `${held} held${heldFor ? "" : ", since an earlier turn did not finish"}`,
  ];
  return (
    <section class="queue" aria-label="Queue">
      {heldFor && <HeldMessages chatId={chat.id} heldFor={heldFor} />}
      <header>
        <ListEnd />
        <span class="grow">{facts.filter(Boolean).join(" · ")}</span>
        {held > 0 && !heldFor && (
          <Button look="outline small" onClick={() => editQueue(chat.id, "resume")}>
            Resume
          </Button>
        )}
      </header>
      <ol>
        {queue.map((queued, index) => {
          const edit = editOf(queued.promptId);
          return (
            <li key={queued.promptId} data-testid="queued" data-held={queued.held}>
              {edit ? (
                <Editor edit={edit} queued={queued} />
              ) : (
                <Item chatId={chat.id} queued={queued} index={index} mixed={Boolean(next)} />
              )}
            </li>
          );
        })}
      </ol>
    </section>
  );
}

interface ItemProps {
  chatId: string;
  queued: QueuedPrompt;
  index: number;
  /** Whether some of the queue is not held. */
  mixed: boolean;
}

function Item({ chatId, queued: { promptId, prompt, attachments, fromAgent, held }, index, mixed }: ItemProps) {
  const moveUp = () => editWaiting(chatId, promptId, "move", { index: index - 1 });
  return (
    <>
      {fromAgent && <Bot role="img" aria-label="From an agent" />}
      {held && mixed && <span class="badge">Held</span>}
      <span class="grow words">
        {prompt.trim() && <span class="clip">{visible(prompt)}</span>}
        {attachments && (
          <span class="attached" title={attachments}>
            <Paperclip role="img" aria-label="Attached" />
            <span class="clip">{visible(attachments)}</span>
          </span>
        )}
      </span>
      {index > 0 && <Button icon={ArrowUp} label="Move up" look="small" onClick={moveUp} />}
      <Button look="small" onClick={() => editWaiting(chatId, promptId, "send_now")}>
        Send now
      </Button>
      <Button icon={Pencil} label="Edit" look="small" onClick={() => beginEdit(chatId, promptId)} />
      <Button icon={Trash2} label="Remove" look="small" onClick={() => removeQueued(chatId, promptId)} />
    </>
  );
}

function Editor({ edit, queued }: { edit: Edit; queued: QueuedPrompt }) {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    area.current?.focus();
    area.current?.setSelectionRange(edit.text.length, edit.text.length);
  }, []);
  const save = () => saveEdit({ ...edit, text: area.current?.value ?? edit.text });
  const key = (event: KeyboardEvent) => {
    if (pressed(event, "Escape")) dropEdit(edit);
    if (!pressed(event, "Enter") || event.shiftKey || !hasKeyboard()) return;
    event.preventDefault();
    save().catch(report);
  };
  return (
    <>
      <textarea
        ref={area}
        aria-label="Queued prompt"
        rows={2}
        value={edit.text}
        onInput={(event) => typeEdit(edit, event.currentTarget.value, queued)}
        onKeyDown={key}
      />
      <Button look="small" onClick={() => dropEdit(edit)}>
        Cancel
      </Button>
      <Button look="primary small" onClick={save}>
        Save
      </Button>
    </>
  );
}
