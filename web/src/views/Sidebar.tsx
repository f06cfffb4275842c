import { useComputed, useSignal } from "@preact/signals";
import { CloudOff, Ellipsis, GitFork, Pencil, Power, Search, SquarePen, Trash2, Workflow } from "lucide-preact";
import { useId, useRef } from "preact/hooks";
import { age, statusNames } from "../format";
import type { Summary } from "../protocol";
import { activeAt, chats, listed, relist, unreachable, waits } from "../state/chats";
import { call, link, local } from "../state/connection";
import { chatLink, dialog, drawer, go, now, route, workflowsLink } from "../state/ui";
import { workflows } from "../state/workflows";
import { Button, Dot } from "./controls";
import { pressed, useKeys } from "./keys";

const pageChats = 200;
const closeDrawer = () => (drawer.value = false);

export function Sidebar() {
  const filter = useSignal("");
  const limit = useSignal(pageChats);
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "Mod+KeyK": () => input.current?.select() });
  const wanted = filter.value.toLowerCase();
  const fitting = chats.value.filter((chat) => `${chat.name} ${chat.lastPrompt}`.toLowerCase().includes(wanted));
  const shown = fitting.slice(0, limit.value);
  const running = workflows.value.filter((workflow) => workflow.state === "running");
  const openFirst = (event: KeyboardEvent) => {
    if (!pressed(event, "Enter") || !shown[0]) return;
    event.preventDefault();
    filter.value = "";
    go(chatLink(shown[0].sessionId));
  };
  return (
    <nav class="sidebar" aria-label="Chats">
      <header class="bar">
        <img src="icon.svg" alt="" width="22" height="22" />
        <strong class="grow">acpmux</strong>
        <Button icon={SquarePen} label="New chat" onClick={() => (dialog.value = { kind: "new" })} />
      </header>
      <label class="filter">
        <Search />
        <input
          ref={input}
          aria-label="Filter chats"
          placeholder="Filter chats"
          value={filter.value}
          onInput={(event) => (filter.value = event.currentTarget.value)}
          onKeyDown={openFirst}
        />
      </label>
      <div class="chats">
        <Group title="Waiting for you" members={shown.filter(waits)} />
        <Group title="Chats" members={shown.filter((chat) => !waits(chat))} />
        {fitting.length > shown.length && <Button onClick={() => (limit.value += pageChats)}>Show more</Button>}
        {listed.value && shown.length === 0 && (
          <p class="group">{wanted ? "No chat fits." : "Your chats will be listed here."}</p>
        )}
      </div>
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
          {link.value !== "online" ? "Connecting…" : local.value ? "Connected" : "Connected with web rights"}
        </p>
      </footer>
    </nav>
  );
}

function Group({ title, members }: { title: string; members: Summary[] }) {
  if (members.length === 0) return null;
  return (
    <>
      <h2 class="group">{title}</h2>
      <ul>
        {members.map((chat) => (
          <Item key={chat.sessionId} chat={chat} />
        ))}
      </ul>
    </>
  );
}

function Item({ chat }: { chat: Summary }) {
  const minute = useComputed(() => Math.floor(now.value / 20_000) * 20_000);
  const failed = Boolean(chat.fault) || (!chat.turn && chat.lastTurn?.status === "failed");
  return (
    <li class="chat-item" data-testid="chat" data-name={chat.name} data-status={chat.status} data-unread={chat.unread}>
      <a
        href={chatLink(chat.sessionId)}
        aria-current={route.value.get("chat") === chat.sessionId && "page"}
        onClick={closeDrawer}
      >
        <span role="img" aria-label={failed ? "Failed" : statusNames[chat.status]} title={statusNames[chat.status]}>
          <Dot status={failed ? "failed" : chat.status} />
        </span>
        <span class="name clip">{chat.name}</span>
        {chat.unread ? <span class="unread">Unread</span> : <time>{age(minute.value - activeAt(chat))}</time>}
        <span class="line clip">{chat.lastPrompt || "No prompt yet"}</span>
      </a>
      <Actions chat={chat} />
    </li>
  );
}

function Actions({ chat }: { chat: Summary }) {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const { sessionId } = chat;
  const place = (button: HTMLElement) => {
    const { bottom, right } = button.getBoundingClientRect();
    Object.assign(menu.current?.style ?? {}, { top: `${Math.min(bottom + 4, innerHeight - 160)}px`, left: `${right - 160}px` });
  };
  const choose = (run: () => unknown) => () => {
    menu.current?.hidePopover();
    return run();
  };
  const fork = async () => go(chatLink((await call("session/fork", { sessionId })).sessionId));
  return (
    <>
      <button
        type="button"
        class="button icon more"
        aria-label={`Actions for ${chat.name}`}
        popovertarget={id}
        onClick={(event) => place(event.currentTarget)}
      >
        <Ellipsis />
      </button>
      <div class="menu" id={id} ref={menu} popover="auto">
        <Button icon={Pencil} onClick={choose(() => (dialog.value = { kind: "rename", chat }))}>
          Rename
        </Button>
        <Button icon={GitFork} onClick={choose(fork)}>
          Fork
        </Button>
        <Button icon={Power} disabled={chat.status === "closed"} onClick={choose(() => call("_acpmux/kill", { sessionId }))}>
          Stop
        </Button>
        <Button icon={Trash2} look="danger" onClick={choose(() => (dialog.value = { kind: "delete", chat }))}>
          Delete
        </Button>
      </div>
    </>
  );
}
