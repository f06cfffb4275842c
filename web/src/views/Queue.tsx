import { ArrowUp, Bot, Image, ListEnd, Pencil, Trash2 } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { QueuedPrompt } from "../protocol";
import { restoreDraft } from "../state/drafts";
import { editQueue, queuedText } from "../state/queue";
import type { Transcript } from "../state/transcript";
import { report } from "../state/ui";
import { Button } from "./controls";
import { hasKeyboard, pressed } from "./keys";

const gone = "This prompt no longer waits.";

export function Queue({ chat }: { chat: Transcript }) {
  const queue = chat.detail.value?.queue ?? [];
  if (queue.length === 0) return null;
  const held = queue.some((queued) => queued.held);
  return (
    <section class="queue" aria-label="Queue">
      <header>
        <ListEnd />
        <span class="grow">
          {queue.length} queued{held && ", held because the last turn did not finish"}
        </span>
        {held && (
          <Button look="outline small" onClick={() => editQueue(chat.id, "resume")}>
            Resume
          </Button>
        )}
      </header>
      <ol>
        {queue.map((queued, index) => (
          <Item key={queued.promptId} chat={chat} queued={queued} index={index} />
        ))}
      </ol>
    </section>
  );
}

function Item({ chat, queued, index }: { chat: Transcript; queued: QueuedPrompt; index: number }) {
  const { promptId } = queued;
  const [original, setOriginal] = useState<string>();
  const edit = async (op: string, params: object = {}) => {
    if (!(await editQueue(chat.id, op, { promptId, ...params })).ok) throw new Error(gone);
  };
  const remove = async () => {
    if (!(await chat.call("_acpmux/queue_remove", { promptId })).removed) throw new Error(gone);
  };
  return (
    <li data-testid="queued" data-held={queued.held}>
      {original === undefined ? (
        <>
          {queued.fromAgent && <Bot role="img" aria-label="From an agent" />}
          {Boolean(queued.images?.length) && <Image role="img" aria-label="Has images" />}
          <span class="grow clip">{queued.prompt}</span>
          {index > 0 && <Button icon={ArrowUp} label="Move up" look="small" onClick={() => edit("move", { index: index - 1 })} />}
          <Button look="small" onClick={() => edit("send_now")}>
            Send now
          </Button>
          <Button icon={Pencil} label="Edit" look="small" onClick={() => queuedText(chat.id, promptId).then(setOriginal)} />
          <Button icon={Trash2} label="Remove" look="small" onClick={remove} />
        </>
      ) : (
        <Editor
          chatId={chat.id}
          original={original}
          update={(text) => edit("update", { text })}
          onClose={() => setOriginal(undefined)}
        />
      )}
    </li>
  );
}

interface EditorProps {
  chatId: string;
  original: string;
  update(text: string): Promise<void>;
  onClose(): void;
}

function Editor({ chatId, original, update, onClose }: EditorProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  const unsaved = useRef(original);
  useLayoutEffect(() => {
    area.current?.focus();
    area.current?.setSelectionRange(original.length, original.length);
    // If the prompt starts while it is being edited, the new words go to the composer.
    return () => {
      if (unsaved.current !== original) restoreDraft(chatId, [{ type: "text", text: unsaved.current }]);
    };
  }, []);
  const close = () => {
    unsaved.current = original;
    onClose();
  };
  const save = () => update(unsaved.current).then(close);
  const key = (event: KeyboardEvent) => {
    if (pressed(event, "Escape")) close();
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
        defaultValue={original}
        onInput={(event) => (unsaved.current = event.currentTarget.value)}
        onKeyDown={key}
      />
      <Button look="small" onClick={close}>
        Cancel
      </Button>
      <Button look="primary small" onClick={save}>
        Save
      </Button>
    </>
  );
}
