import { Clock, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { editQueue, withdraw, withdrawing } from "../state/queue";
import type { Transcript } from "../state/transcript";
import { focusComposer } from "./Composer";
import { Button } from "./controls";

export function Unread({ promptId, chat }: { promptId: string; chat: Transcript }) {
  const [hurried, setHurried] = useState(false);
  const asked = promptId in withdrawing.value;
  const sendNow = async () => {
    if (!(await editQueue(chat.id, "send_now", { promptId })).ok) throw new Error("The message could not be sent now.");
    setHurried(true);
  };
  const takeBack = () => withdraw(chat.id, promptId).then(focusComposer);
  return (
    <div class="steer" data-testid="steer" data-chrome>
      <span role="img" aria-label="Not read yet" title={asked ? "Taking it back" : "Not read yet"}>
        <Clock />
      </span>
      {!hurried && (
        <Button look="small" disabled={asked} onClick={sendNow}>
          Send now
        </Button>
      )}
      {chat.detail.value?.withdraws && <Button icon={X} label="Take back" look="small" disabled={asked} onClick={takeBack} />}
    </div>
  );
}
