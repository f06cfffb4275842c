import { online } from "../state/connection";
import { wordsOf } from "../state/drafts";
import { unsentOf } from "../state/outbox";

export const Unsent = ({ chatId }: { chatId: string }) =>
  unsentOf(chatId).map(({ promptId, prompt }) => (
    <div key={promptId} class="said unsent" data-testid="unsent">
      <span class="muted">{online.value ? "Sending…" : "Not sent yet"}</span>
      <div class="bubble">{wordsOf(prompt) || "Attachments"}</div>
    </div>
  ));
