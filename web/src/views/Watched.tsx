import { Eye, EyeOff } from "lucide-preact";
import { useState } from "preact/hooks";
import { chatsById } from "../state/chats";
import { CallError, local } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { Button, NeedsApp } from "./controls";

export function Watched({ chat }: { chat: Transcript }) {
  const [running, setRunning] = useState(false);
  const paused = (chatsById.value.get(chat.id) ?? chat.detail.value)?.status === "closed";
  const takeOver = async (ifLive?: string) => {
    try {
      await chat.call("_acpmux/watch_take_over", { ifLive });
      await chat.refreshDetail();
    } catch (error) {
      if (!(error instanceof CallError) || error.data.reason !== "adopt.live") throw error;
      setRunning(true);
    }
  };
  return (
    <div class="card watched" data-testid="watched">
      <header>
        {paused ? <EyeOff /> : <Eye />}
        <span class="grow">
          {paused
            ? "The watch is paused. New turns come in once it goes on."
            : "This conversation runs elsewhere, and is read-only here."}
        </span>
        {paused && (
          <Button look="outline" onClick={() => chat.call("_acpmux/watch_resume").then(chat.refreshDetail)}>
            Go on watching
          </Button>
        )}
        <Button look="outline" disabled={!local.value} onClick={() => takeOver()}>
          Take over
        </Button>
      </header>
      {running && (
        <div class="if-live" role="alert" data-testid="if-live">
          <p>Claude Code still has this conversation open. Quit it and take over again, or choose:</p>
          <Button look="outline" onClick={() => takeOver("fork")}>
            Go on with a copy
          </Button>
          <span class="muted">The original goes its own way.</span>
          <Button look="outline" onClick={() => takeOver("open")}>
            Share it
          </Button>
          <span class="muted">Both add to it, and neither sees the other's turns.</span>
          <Button onClick={() => setRunning(false)}>Not now</Button>
        </div>
      )}
      {!local.value && <NeedsApp what="taking it over" />}
    </div>
  );
}
