import { useSignal } from "@preact/signals";
import { CloudOff, GitBranch, MessageSquareOff, PanelRight, Search, Users } from "lucide-preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { standing } from "../format";
import type { Summary } from "../protocol";
import type { Absence } from "../state/absence";
import type { Changes } from "../state/changes";
import { chatsById } from "../state/chats";
import { online } from "../state/connection";
import { matchIn } from "../state/search";
import { leadOf } from "../state/teams";
import { Transcript } from "../state/transcript";
import { changesLink, chatLink, go, inspecting, route, stay } from "../state/ui";
import { ChangesButton, ChangesView } from "./Changes";
import { Composer } from "./Composer";
import { Conflicts } from "./Conflicts";
import { Button, DrawerButton, Empty } from "./controls";
import { Find } from "./Find";
import { FolderGone, Holdup } from "./Holdup";
import { Inspector } from "./Inspector";
import { useKeys } from "./keys";
import { Queue } from "./Queue";
import { Rows } from "./Rows";
import { Review } from "./review";
import { CostButton } from "./Spending";
import { Archived, Tags } from "./Tidying";
import { KeptDraft } from "./Unsent";
import { visibleName } from "./visible";
import { Watched } from "./Watched";

export function Chat({ id }: { id: string }) {
  const chat = useMemo(() => new Transcript(id), [id]);
  useLayoutEffect(() => chat.open(), [chat]);
  const review = useMemo(() => new Review(id), [id]);
  /** Counts the requests for Find, each of which focuses it. Zero is closed. */
  const finding = useSignal(0);
  const hit = useMemo(() => matchIn(route.value), [route.value]);
  const finds = finding.value > 0 || Boolean(hit);
  const endFind = () => {
    finding.value = 0;
    if (hit) stay(chatLink(id));
  };

  const detail = chat.detail.value;
  const summary = chatsById.value.get(id) ?? detail;
  const failure = chat.failure.value;
  const absence = chat.absence.value;
  // The changes outlast an outage, or the rest of a comment would be typed into the composer.
  const reviewable = !absence || Boolean(absence.passing && summary);
  const reviewing = route.value.has("changes") && reviewable && !failure;

  const inspect = () => (inspecting.value = !inspecting.value);
  const toggleChanges = () => go(reviewing ? chatLink(id) : changesLink(id));
  useKeys({ "Mod+KeyF": () => reviewing || finding.value++, "Alt+KeyI": inspect, "Alt+KeyC": toggleChanges });
  return (
    <div class="chat">
      <section class="conversation" aria-label="Chat">
        <header class="bar">
          <DrawerButton />
          <h1 class="clip">{summary?.name}</h1>
          <Status summary={summary} absence={absence} />
          <span class="ties grow wide-only" data-testid="ties">
            {summary && (
              <>
                <span class="clip" title={summary.cwd}>
                  {summary.harness} · {(summary.worktree?.repository ?? summary.cwd).split("/").pop() || "/"}
                </span>
                <Ties chat={summary} />
              </>
            )}
          </span>
          <span class="grow narrow-only" />
          {summary && !absence && !summary.watching && <CostButton chat={summary} />}
          {summary && reviewable && <ChangesButton chatId={id} pressed={reviewing} onClick={toggleChanges} />}
          <Button
            icon={Search}
            label="Find in chat"
            disabled={reviewing}
            pressed={finds && !reviewing}
            onClick={() => finding.value++}
          />
          <Button icon={PanelRight} label="Inspector" pressed={inspecting.value} onClick={inspect} />
        </header>
        <p class="ties narrow-only">{summary && <Ties chat={summary} />}</p>
        {finds && !reviewing && <Find chat={chat} hit={hit} focus={finding.value} onClose={endFind} />}
        {failure ? (
          <Empty icon={MessageSquareOff} title="This chat cannot be opened">
            <p>{failure}</p>
            <Button look="outline" onClick={() => chat.follow()}>
              Try again
            </Button>
          </Empty>
        ) : reviewing ? (
          summary && <ChangesView review={review} chat={summary} note={absence && <Absent {...absence} />} />
        ) : (
          <>
            <Rows chat={chat} />
            <Dock chat={chat} summary={summary} changes={review.changes} />
          </>
        )}
      </section>
      {inspecting.value && detail && !absence && <Inspector detail={detail} />}
    </div>
  );
}

function Ties({ chat }: { chat: Summary }) {
  const { worktree } = chat;
  const lead = leadOf(chat);
  return (
    <>
      {worktree && (
        <span class="branch" title={worktree.base ? `Lands on ${worktree.base}` : undefined}>
          <GitBranch role="img" aria-label="Branch" />
          <span class="clip">{visibleName(worktree.branch)}</span>
        </span>
      )}
      {lead && (
        <a href={chatLink(lead.sessionId)} title="Its lead">
          <Users role="img" aria-label="Lead" />
          <span class="clip">{lead.name}</span>
        </a>
      )}
      <Tags chat={chat} />
    </>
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

const Absent = ({ passing, words }: Absence) => (
  <p class="callout warning" role="status" data-testid="absence">
    {passing ? <CloudOff /> : <MessageSquareOff />}
    <span>{words}</span>
  </p>
);

function Dock({ chat, summary, changes }: { chat: Transcript; summary?: Summary; changes: Changes }) {
  const absence = chat.absence.value;
  const fault = chat.detail.value?.fault;
  return (
    <div class="dock">
      <div class="column">
        {absence ? (
          <Absent {...absence} />
        ) : (
          <>
            {fault && <p class="callout failure">{fault}</p>}
            {summary && <Conflicts chat={summary} />}
            <FolderGone chat={chat} />
            {summary && <Holdup chat={summary} />}
            {summary?.archived && <Archived chat={summary} />}
            <Queue chat={chat} />
          </>
        )}
        {absence && !absence.passing ? (
          <KeptDraft changes={changes} />
        ) : summary?.watching ? (
          !absence && <Watched chat={chat} />
        ) : (
          <Composer chat={chat} />
        )}
      </div>
    </div>
  );
}
