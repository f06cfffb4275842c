import { useSignal } from "@preact/signals";
import { CloudOff, MessageSquareOff, PanelRight, Search } from "lucide-preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { standing } from "../format";
import type { Summary } from "../protocol";
import type { Absence } from "../state/absence";
import { chatsById } from "../state/chats";
import { online } from "../state/connection";
import { Transcript } from "../state/transcript";
import { inspecting } from "../state/ui";
import { Composer } from "./Composer";
import { Button, DrawerButton, Empty } from "./controls";
import { Find } from "./Find";
import { Holdup } from "./Holdup";
import { Inspector } from "./Inspector";
import { useKeys } from "./keys";
import { Queue } from "./Queue";
import { Rows } from "./Rows";
import { CostButton } from "./Spending";
import { KeptDraft } from "./Unsent";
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
  const absence = chat.absence.value;
  return (
    <div class="chat">
      <section class="conversation" aria-label="Chat">
        <header class="bar">
          <DrawerButton />
          <h1 class="clip">{summary?.name}</h1>
          <Status summary={summary} absence={absence} />
          <span class="grow clip muted wide-only" title={summary?.cwd}>
            {summary && `${summary.harness} · ${summary.cwd.split("/").pop() || "/"}`}
          </span>
          <span class="grow narrow-only" />
          {summary && !absence && !summary.watching && <CostButton chat={summary} />}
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
            <Dock chat={chat} summary={summary} />
          </>
        )}
      </section>
      {inspecting.value && detail && !absence && <Inspector detail={detail} />}
    </div>
  );
}

function Status({ summary, absence }: { summary?: Summary; absence?: Absence }) {
  const unknown = absence?.badge ?? (summary && !online.value ? "Not connected" : undefined);
  const shown = unknown ? { name: unknown, tone: "unknown" } : summary && standing(summary);
  if (!shown) return null;
  return (
    <span
      class="badge"
      role="status"
      data-testid="status"
      data-status={unknown ? "unknown" : summary?.status}
      data-tone={shown.tone}
    >
      {shown.name}
    </span>
  );
}

function Dock({ chat, summary }: { chat: Transcript; summary?: Summary }) {
  const absence = chat.absence.value;
  const fault = chat.detail.value?.fault;
  return (
    <div class="dock">
      <div class="column">
        {absence ? (
          <p class="callout warning" role="status" data-testid="absence">
            {absence.passing ? <CloudOff /> : <MessageSquareOff />}
            <span>{absence.words}</span>
          </p>
        ) : (
          <>
            {fault && <p class="callout failure">{fault}</p>}
            {summary && <Holdup chat={summary} />}
            <Queue chat={chat} />
          </>
        )}
        {absence && !absence.passing ? (
          <KeptDraft chatId={chat.id} />
        ) : summary?.watching ? (
          !absence && <Watched chat={chat} />
        ) : (
          <Composer chat={chat} />
        )}
      </div>
    </div>
  );
}
