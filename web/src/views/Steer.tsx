import { Clock, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { capital } from "../format";
import { editWaiting, withdraw, withdrawing } from "../state/queue";
import type { Transcript } from "../state/transcript";
import { focusComposer } from "./Composer";
import { Button } from "./controls";

export function Unread({ promptId, chat }: { promptId: string; chat: Transcript }) {
  const [pressed, setPressed] = useState(false);
  const detail = chat.detail.value;
  // The row comes ahead of the detail, and may be that of a steer which was hurried from the start.
  const steer = detail?.steers?.find((unread) => unread.promptId === promptId);
  const hurried = pressed || steer?.hurried;
  const asked = promptId in withdrawing.value;
  const sendNow = async () => {
    setPressed(true);
    try {
      await editWaiting(chat.id, promptId, "send_now");
      chat.detail.value = await chat.call("_acpmux/info");
    } finally {
      setPressed(false);
    }
  };
  const takeBack = () => {
    const row = chat.rows.value.findLast(({ prompt }) => prompt?.promptId === promptId);
    // The fraction orders the steers of one millisecond.
    return withdraw(chat.id, promptId, row && row.at + (row.seq % 1000) / 1000).then(focusComposer);
  };
  return (
    <>
      {steer?.waits && !hurried && (
        <p class="waits" role="status" data-testid="waits" data-chrome>
          {capital(steer.waits)}.
        </p>
      )}
      <div class="steer" data-testid="steer" data-chrome>
        <span role="img" aria-label="Not read yet" title={asked ? "Taking it back" : hurried ? "Sending now" : "Not read yet"}>
          <Clock />
        </span>
        {steer && !hurried && (
          <Button look="small" disabled={asked} onClick={sendNow}>
            Send now
          </Button>
        )}
        {detail?.withdraws && <Button icon={X} label="Take back" look="small" disabled={asked} onClick={takeBack} />}
      </div>
    </>
  );
}
