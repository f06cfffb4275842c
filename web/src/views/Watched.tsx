import { Eye } from "lucide-preact";
import { local } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { Button, NeedsApp } from "./controls";

export const Watched = ({ chat }: { chat: Transcript }) => (
  <div class="card">
    <header>
      <Eye />
      <span class="grow">This conversation runs elsewhere, and is read-only here.</span>
      <Button
        look="outline"
        disabled={!local.value}
        onClick={() => chat.call("_acpmux/watch_take_over").then(chat.refreshDetail)}
      >
        Take over
      </Button>
    </header>
    {!local.value && <NeedsApp what="taking it over" />}
  </div>
);
