import { useSignal } from "@preact/signals";
import { MessageSquareOff, PanelRight, Search } from "lucide-preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { statusNames } from "../format";
import { chatsById } from "../state/chats";
import { Transcript } from "../state/transcript";
import { inspecting } from "../state/ui";
import { Composer } from "./Composer";
import { Button, DrawerButton, Empty } from "./controls";
import { Find } from "./Find";
import { Inspector } from "./Inspector";
import { useKeys } from "./keys";
import { Queue } from "./Queue";
import { Rows } from "./Rows";
import { Watched } from "./Watched";

export function Chat({ id }: { id: string }) {
  const chat = useMemo(() => new Transcript(id), [id]);
  useLayoutEffect(() => chat.open(), [chat]);
  /** Counts the requests for Find, each of which focuses it. Zero is closed. */
  const finding = useSignal(0);

  const inspect = () => (inspecting.value = !inspecting.value);
  useKeys({ "Mod+KeyF": () => finding.value++, "Alt+KeyI": inspect });

  const detail = chat.detail.value;
  const summary = chatsById.value.get(id) ?? detail;
  const failure = chat.failure.value;
  return (
    <div class="chat">
      <section class="conversation" aria-label="Chat">
        <header class="bar">
          <DrawerButton />
          <h1 class="clip">{summary?.name}</h1>
          {summary && (
            <span class="badge" role="status" data-testid="status" data-status={summary.status}>
              {summary.watching ? "Watching" : statusNames[summary.status]}
            </span>
          )}
          <span class="grow clip muted wide-only" title={summary?.cwd}>
            {summary && `${summary.harness} · ${summary.cwd.split("/").pop() || "/"}`}
          </span>
          <span class="grow narrow-only" />
          <Button icon={Search} label="Find in chat" pressed={finding.value > 0} onClick={() => finding.value++} />
          <Button icon={PanelRight} label="Inspector" pressed={inspecting.value} onClick={inspect} />
        </header>
        {finding.value > 0 && <Find chat={chat} focus={finding.value} onClose={() => (finding.value = 0)} />}
        {failure ? (
          <Empty icon={MessageSquareOff} title="This chat cannot be opened">
            <p>{failure}</p>
            <Button look="outline" onClick={() => chat.follow()}>
              Try again
            </Button>
          </Empty>
        ) : (
          <>
            <Rows chat={chat} />
            <div class="dock">
              <div class="column">
                {detail?.fault && <p class="callout failure">{detail.fault}</p>}
                <Queue chat={chat} />
                {summary?.watching ? <Watched chat={chat} /> : <Composer chat={chat} />}
              </div>
            </div>
          </>
        )}
      </section>
      {inspecting.value && detail && <Inspector detail={detail} />}
    </div>
  );
}
