// One menu serves every chat. It lies outside the list, so it stays as it is while rows move.
import { signal } from "@preact/signals";
import {
  Archive,
  ArchiveRestore,
  Download,
  Ellipsis,
  GitBranchPlus,
  GitFork,
  Pencil,
  Power,
  PowerOff,
  SquareTerminal,
  Tag,
  Trash2,
  Wallet,
} from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Summary } from "../protocol";
import { archive, chatsById } from "../state/chats";
import { call } from "../state/connection";
import { enter } from "../state/maker";
import { teamOf } from "../state/teams";
import { type ChatDialog, dialog } from "../state/ui";
import { Button } from "./controls";
import { putAway } from "./Tidying";

const margin = 4;

/** The id of the chat whose menu is open. */
export const menuChat = signal<string>();
let opener: HTMLElement | undefined;

export const MenuButton = ({ chat }: { chat: Summary }) => (
  <button
    type="button"
    class="button icon more"
    aria-label={`Actions for ${chat.name}`}
    aria-haspopup="true"
    onClick={(event) => {
      opener = event.currentTarget;
      menuChat.value = chat.sessionId;
    }}
  >
    <Ellipsis />
  </button>
);

export function ChatMenu() {
  const chat = chatsById.value.get(menuChat.value ?? "");
  useLayoutEffect(() => {
    if (!chat) menuChat.value = undefined;
  }, [!chat]);
  return chat ? <Menu key={chat.sessionId} chat={chat} /> : null;
}

function Menu({ chat }: { chat: Summary }) {
  const { sessionId } = chat;
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menu = element.current;
    if (!menu || !opener) return;
    const { bottom, right } = opener.getBoundingClientRect();
    menu.showPopover();
    menu.style.top = `${Math.max(Math.min(bottom + margin, innerHeight - menu.offsetHeight - margin), margin)}px`;
    menu.style.left = `${right - menu.offsetWidth}px`;
    menu.querySelector("button")?.focus();
  }, []);
  const closed = () => {
    if (element.current?.contains(document.activeElement)) opener?.focus();
    menuChat.value = undefined;
  };
  const choose = (run: () => unknown) => () => {
    closed();
    return run();
  };
  const ask = (kind: ChatDialog) => () => (dialog.value = { kind, chat });
  const fork = async () => enter(await call("session/fork", { sessionId }));
  const team = teamOf(chat);
  const stop = chat.workflows ? ask("stop") : () => call("_acpmux/kill", { sessionId });
  return (
    <div class="menu" ref={element} popover="auto" onBeforeToggle={(event) => event.newState === "closed" && closed()}>
      <h2 class="clip">{chat.name}</h2>
      <Button icon={Pencil} onClick={choose(ask("rename"))}>
        Rename
      </Button>
      <Button icon={Tag} onClick={choose(ask("tags"))}>
        Tags
      </Button>
      <Button icon={GitFork} onClick={choose(fork)}>
        Fork
      </Button>
      <Button icon={GitBranchPlus} onClick={choose(ask("fork"))}>
        Fork into a worktree
      </Button>
      {!chat.watching && (
        <Button icon={Wallet} onClick={choose(ask("spending"))}>
          Budget and limits
        </Button>
      )}
      <Button icon={Download} onClick={choose(ask("export"))}>
        Export
      </Button>
      {chat.family === "claude" && (
        <Button icon={SquareTerminal} onClick={choose(ask("handOff"))}>
          Hand off
        </Button>
      )}
      <Button icon={Power} disabled={chat.status === "closed"} onClick={choose(stop)}>
        Stop
      </Button>
      {team.length > 0 && (
        <Button
          icon={PowerOff}
          disabled={[chat, ...team].every(({ status }) => status === "closed")}
          onClick={choose(ask("stopTree"))}
        >
          Stop with its helpers
        </Button>
      )}
      {chat.archived ? (
        <Button icon={ArchiveRestore} onClick={choose(() => archive(sessionId, false))}>
          Unarchive
        </Button>
      ) : (
        <Button icon={Archive} onClick={choose(() => putAway(chat))}>
          Archive
        </Button>
      )}
      <Button icon={Trash2} look="danger" onClick={choose(ask("delete"))}>
        Delete
      </Button>
    </div>
  );
}
