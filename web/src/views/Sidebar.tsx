import { useComputed, useSignal } from "@preact/signals";
import { BrushCleaning, ChartColumn, ChevronRight, CloudOff, Coffee, Import, SquarePen, Workflow } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { age, clock, count, hasFailed, isHeldUp, isSpent, standing } from "../format";
import { resetOf, spending } from "../limits";
import type { Summary } from "../protocol";
import { activeAt, archived, chats, listed, relist, scope, unreachable, waits } from "../state/chats";
import { link, local } from "../state/connection";
import { wanted as sought } from "../state/search";
import { type Entry, entries, folded, leadOf, listedTeamOf, toggleFolded } from "../state/teams";
import { awayLink, chatLink, dialog, drawer, now, route, usageLink, workflowsLink } from "../state/ui";
import { workflows } from "../state/workflows";
import { ChatMenu, MenuButton, menuChat } from "./ChatMenu";
import { ConflictFlag } from "./Conflicts";
import { Button, Dot } from "./controls";
import { NotificationsButton } from "./Notifications";
import { SavedWork } from "./Saved";
import { Hits, SearchField, searchKey } from "./Search";
import { ScopePicker, Tags } from "./Tidying";
import { visibleText } from "./visible";

const pageChats = 200;
/** A search lists so few chats that its hits are in view. */
const namedChats = 5;
const maxIndents = 4;
const closeDrawer = () => (drawer.value = false);

export function Sidebar() {
  const limit = useSignal(pageChats);
  const named = useSignal(namedChats);
  const list = useRef<HTMLDivElement>(null);
  const wanted = sought.value.toLowerCase();
  const fitting = wanted ? fit([...chats.value, ...archived.value], wanted) : entries.value;
  const open = route.value.get("chat");
  // The open chat is listed however far down it is.
  const reach = wanted ? 0 : fitting.findIndex(({ chat }) => chat.sessionId === open) + 1;
  const most = wanted ? named : limit;
  const shown = fitting.slice(0, Math.max(most.value, reach));
  const running = workflows.value.filter((workflow) => workflow.state === "running");
  useLayoutEffect(() => {
    if (!wanted) list.current?.querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest" });
  }, [open, wanted, listed.value, drawer.value]);
  useLayoutEffect(() => {
    named.value = namedChats;
    if (wanted) list.current?.scrollTo(0, 0);
  }, [wanted]);
  return (
    <nav class="sidebar" aria-label="Chats" onKeyDown={searchKey}>
      <header class="bar">
        <img src="icon.svg" alt="" width="22" height="22" />
        <strong class="grow">acpmux</strong>
        <NotificationsButton />
        <Button icon={Import} label="Adopt a conversation" onClick={() => (dialog.value = { kind: "adopt" })} />
        <Button icon={SquarePen} label="New chat" onClick={() => (dialog.value = { kind: "new" })} />
      </header>
      <SearchField first={shown[0]?.chat} />
      {!wanted && <ScopePicker />}
      <div class="chats" ref={list}>
        <Group title="Waiting for you" members={shown.filter(({ waiting }) => waiting)} />
        <Group title="Chats" members={shown.filter(({ waiting }) => !waiting)} />
        {fitting.length > shown.length && <Button onClick={() => (most.value = shown.length + pageChats)}>Show more</Button>}
        {wanted ? (
          <Hits />
        ) : (
          listed.value &&
          shown.length === 0 && (
            <p class="group">
              {scope.value || archived.value.length > 0 ? "No chats to show." : "Your chats will be listed here."}
            </p>
          )
        )}
      </div>
      <SavedWork />
      <footer>
        {unreachable.value.length > 0 && (
          <p class="unreachable" data-testid="unreachable">
            <CloudOff />
            <span class="grow">Cannot reach {unreachable.value.join(", ")}</span>
            <Button look="small" onClick={relist}>
              Retry
            </Button>
          </p>
        )}
        <a href={awayLink()} onClick={closeDrawer} aria-current={route.value.has("away") && "page"}>
          <Coffee />
          While you were away
        </a>
        <a href={usageLink()} onClick={closeDrawer} aria-current={route.value.has("usage") && "page"}>
          <ChartColumn />
          Usage
        </a>
        <a href={workflowsLink} onClick={closeDrawer} aria-current={route.value.has("workflows") && "page"}>
          <Workflow />
          <span class="grow">Workflows</span>
          {running.length > 0 && (
            <span class="badge" data-status={running.some((workflow) => workflow.duplicateOf) ? "waiting" : "running"}>
              {running.length} running
            </span>
          )}
        </a>
        <p class="link" data-testid="rights">
          <Dot status={link.value === "online" ? "ready" : "closed"} />
          <span class="grow">
            {link.value !== "online" ? "Connecting…" : local.value ? "Connected" : "Connected with web rights"}
          </span>
          <Button icon={BrushCleaning} label="Delete old chats" look="small" onClick={() => (dialog.value = { kind: "prune" })} />
        </p>
      </footer>
      <ChatMenu />
    </nav>
  );
}

/** The chats that fit a filter, the best first: by the name itself, its start, a part of it, and then a tag. */
function fit(all: Summary[], wanted: string): Entry[] {
  const ranked = all.map((chat) => {
    const name = chat.name.toLowerCase();
    const own = name.slice(name.indexOf("/") + 1);
    const fits = [
      name === wanted,
      own === wanted,
      own.startsWith(wanted),
      name.includes(wanted),
      Boolean(chat.tags?.some((tag) => tag.toLowerCase() === wanted)),
    ];
    return { chat, rank: fits.indexOf(true) };
  });
  return ranked
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ chat }) => ({ chat, depth: 0 }));
}

function Group({ title, members }: { title: string; members: Entry[] }) {
  if (members.length === 0) return null;
  return (
    <>
      <h2 class="group">{title}</h2>
      <ul>
        {members.map((entry) => (
          <Item key={entry.chat.sessionId} {...entry} />
        ))}
      </ul>
    </>
  );
}

function Item({ chat, depth, foldable }: Entry) {
  const minute = useComputed(() => Math.floor(now.value / 20_000) * 20_000);
  const stands = standing(chat);
  const heldUp = isHeldUp(chat);
  const failed = hasFailed(chat);
  const lead = chat.leadId ? leadOf(chat) : undefined;
  // A helper's row says whose it is already.
  const signature = `${lead?.name}: `;
  const prompt = lead && chat.lastPrompt.startsWith(signature) ? chat.lastPrompt.slice(signature.length) : chat.lastPrompt;
  const chosen = useComputed(() => menuChat.value === chat.sessionId);
  const { name, tone } = failed ? { name: "Failed", tone: "failed" } : stands;
  const reset = !isSpent(chat.budget) && resetOf(chat.limit, minute.value);
  const spent = spending(chat);
  const until = reset ? ` until ${clock(reset, minute.value)}` : "";
  return (
    <li
      class="chat-item"
      style={{ "--depth": Math.min(depth, maxIndents) }}
      data-depth={depth}
      data-menu={chosen.value}
      data-testid="chat"
      data-name={chat.name}
      data-status={chat.status}
      data-unread={chat.unread}
    >
      <a
        href={chatLink(chat.sessionId)}
        aria-current={route.value.get("chat") === chat.sessionId && "page"}
        onClick={closeDrawer}
      >
        <span role="img" aria-label={name} title={name}>
          <Dot status={tone} />
        </span>
        <span class="title">
          <span class="name clip">{chat.name}</span>
          {chat.workflows && (
            <span class="runs" role="img" aria-label={count(chat.workflows, "running workflow")} data-testid="runs">
              <Workflow />
              {chat.workflows}
            </span>
          )}
          <ConflictFlag chat={chat} />
          {chat.archived && <span class="badge">Archived</span>}
        </span>
        {chat.unread ? <span class="unread">Unread</span> : <time>{age(minute.value - activeAt(chat))}</time>}
        <span class="under">
          <span class="line grow clip" data-tone={heldUp && !failed ? tone : undefined}>
            {depth === 0 && lead && `For ${lead.name} · `}
            {heldUp && !failed ? name + until : visibleText(prompt) || "No prompt yet"}
          </span>
          {spent && (
            <span class="cost" title="Estimated cost">
              {spent}
            </span>
          )}
        </span>
        <Tags chat={chat} />
      </a>
      <MenuButton chat={chat} />
      {foldable && <Helpers lead={chat} />}
    </li>
  );
}

function Helpers({ lead }: { lead: Summary }) {
  const { sessionId } = lead;
  const team = listedTeamOf(lead);
  const waiting = team.filter(waits).length;
  const open = !folded.value.includes(sessionId);
  const working = team.filter((chat) => standing(chat).tone === "running").length;
  const conflicted = team.filter((chat) => chat.conflicts?.length).length;
  const facts = [
    count(team.length, "helper"),
    waiting && `${waiting} waiting`,
    working && `${working} working`,
    !open && conflicted && `${conflicted} in conflict`,
  ];
  return (
    <button type="button" class="helpers" aria-expanded={open} onClick={() => toggleFolded(sessionId)}>
      <ChevronRight />
      <span class="clip">{facts.filter(Boolean).join(" · ")}</span>
    </button>
  );
}
