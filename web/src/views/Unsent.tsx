import { X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Changes } from "../state/changes";
import { commentsOf, dropComment, pointsOf } from "../state/comments";
import { online } from "../state/connection";
import { draftOf, forgetDraft } from "../state/drafts";
import { rescueEdits } from "../state/edits";
import { inFlight, type Unsent as Message, takeBack, tried, unsentOf } from "../state/outbox";
import { report } from "../state/ui";
import { Attachments } from "./Attachments";
import { focusComposer } from "./Composer";
import { Button } from "./controls";

export const Unsent = ({ chatId }: { chatId: string }) =>
  unsentOf(chatId).map((message) => <UnsentMessage key={message.promptId} message={message} />);

function UnsentMessage({ message }: { message: Message }) {
  const { sessionId, promptId, text, attachments } = message;
  const back = () => {
    if (tried.get(promptId)) report("This message may have arrived already. Look at the chat before you send it again.");
    takeBack(message);
    focusComposer();
  };
  return (
    <div class="said unsent" data-testid="unsent">
      <span class="muted">{online.value ? "Sending…" : "Not sent yet"}</span>
      <Button icon={X} label="Take back" look="small" disabled={inFlight.value.includes(promptId)} onClick={back} />
      <div class="parts">
        {text.trim() && <div class="bubble">{text}</div>}
        <Attachments chatId={sessionId} attachments={attachments} />
      </div>
    </div>
  );
}

/** The draft of a chat that has no composer any more, and the comments on its changes. */
export function KeptDraft({ changes }: { changes: Changes }) {
  const { chatId } = changes;
  const { text: typed, attachments } = draftOf(chatId);
  const text = [typed.value, ...pointsOf(changes)].filter(Boolean).join("\n\n");
  const discard = () => {
    forgetDraft(chatId);
    commentsOf(chatId).forEach(dropComment);
  };
  useEffect(() => rescueEdits(chatId), [chatId]);
  if (!text && attachments.value.length === 0) return null;
  return (
    <section class="card kept-draft" aria-label="Your draft" data-testid="kept-draft">
      <header>
        <strong class="grow clip">Your draft</strong>
        {text && navigator.clipboard && (
          <Button look="outline small" onClick={() => navigator.clipboard.writeText(text)}>
            Copy
          </Button>
        )}
        <Button look="outline small" onClick={discard}>
          Discard
        </Button>
      </header>
      {text && <p class="plain">{text}</p>}
      <Attachments chatId={chatId} attachments={attachments.value} />
    </section>
  );
}
