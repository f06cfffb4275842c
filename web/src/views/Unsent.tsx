import { X } from "lucide-preact";
import { useEffect } from "preact/hooks";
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

/** The draft of a chat that has no composer any more. */
export function KeptDraft({ chatId }: { chatId: string }) {
  const { text, attachments } = draftOf(chatId);
  useEffect(() => rescueEdits(chatId), [chatId]);
  if (!text.value && attachments.value.length === 0) return null;
  return (
    <section class="card kept-draft" aria-label="Your draft" data-testid="kept-draft">
      <header>
        <strong class="grow clip">Your draft</strong>
        {text.value && navigator.clipboard && (
          <Button look="outline small" onClick={() => navigator.clipboard.writeText(text.value)}>
            Copy
          </Button>
        )}
        <Button look="outline small" onClick={() => forgetDraft(chatId)}>
          Discard
        </Button>
      </header>
      {text.value && <p class="plain">{text.value}</p>}
      <Attachments chatId={chatId} attachments={attachments.value} />
    </section>
  );
}
