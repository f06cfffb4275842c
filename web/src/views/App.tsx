import { useSignalEffect } from "@preact/signals";
import { CircleAlert, KeyRound, MessagesSquare, Plus, X } from "lucide-preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { chats, chatsById, listed, waits } from "../state/chats";
import { link } from "../state/connection";
import { entries } from "../state/teams";
import { awayLink, chatLink, dialog, drawer, go, route, toast, usageLink, workflowsLink } from "../state/ui";
import { Away } from "./Away";
import { Chat } from "./Chat";
import { Button, Empty } from "./controls";
import { Dialogs } from "./Dialogs";
import { guardGestures } from "./gestures";
import { useKeys } from "./keys";
import { Sidebar } from "./Sidebar";
import { Usage } from "./Usage";
import { Workflows } from "./Workflows";

const views = { workflows: Workflows, usage: Usage, away: Away };

function step(by: number) {
  const at = entries.value.findIndex(({ chat }) => chat.sessionId === route.value.get("chat"));
  const next = entries.value.at(at < 0 ? 0 : (at + by) % entries.value.length);
  if (next) go(chatLink(next.chat.sessionId));
}

export function App() {
  useLayoutEffect(guardGestures, []);
  useKeys({
    "Alt+KeyN": () => (dialog.value = { kind: "new" }),
    "Alt+KeyW": () => go(workflowsLink),
    "Alt+KeyU": () => go(usageLink()),
    "Alt+KeyA": () => go(awayLink()),
    "Alt+ArrowDown": () => step(1),
    "Alt+ArrowUp": () => step(-1),
  });
  useSignalEffect(() => {
    const waiting = chats.value.filter(waits).length;
    const name = chatsById.value.get(route.value.get("chat") ?? "")?.name;
    document.title = `${waiting ? `(${waiting}) ` : ""}${name ? `${name} · ` : ""}acpmux`;
  });
  if (link.value === "refused") return <Refused />;
  const chatId = route.value.get("chat");
  const View = Object.entries(views).find(([name]) => route.value.has(name))?.[1];
  return (
    <div class="app" data-testid="app" data-link={link.value} data-drawer={drawer.value} data-home={!chatId && !View}>
      <Sidebar />
      <button type="button" class="scrim" aria-label="Hide chats" onClick={() => (drawer.value = false)} />
      <main>
        {link.value === "offline" && (
          <p class="offline" role="status" data-testid="offline">
            Reconnecting to the daemon. What you send waits until it is back.
          </p>
        )}
        {chatId ? <Chat key={chatId} id={chatId} /> : View ? <View /> : <Home />}
      </main>
      <Dialogs />
      <Toast />
    </div>
  );
}

const Home = () =>
  listed.value && (
    <Empty icon={MessagesSquare} title={chatsById.value.size > 0 ? "Pick a chat" : "No chats yet"}>
      <p>A chat keeps its agent alive when you close this page.</p>
      <Button icon={Plus} look="primary" onClick={() => (dialog.value = { kind: "new" })}>
        Start a chat
      </Button>
      <Button onClick={() => (dialog.value = { kind: "adopt" })}>Adopt a conversation of Claude Code's</Button>
    </Empty>
  );

const Refused = () => (
  <main class="alone" data-testid="refused">
    <Empty icon={KeyRound} title="This page needs a new link">
      <p>
        Its token is missing, wrong or was rotated. Run <code>acpmux-actors web</code> to open it again.
      </p>
    </Empty>
  </main>
);

function Toast() {
  const shown = toast.value;
  const dismiss = () => (toast.value = undefined);
  useEffect(() => {
    const timer = setTimeout(dismiss, 10_000);
    return () => clearTimeout(timer);
  }, [shown]);
  if (!shown) return null;
  const { text, action } = shown;
  const act = async () => {
    dismiss();
    await action?.run();
  };
  return (
    <div class="toast" role={action ? "status" : "alert"} data-testid="toast">
      {!action && <CircleAlert />}
      <span>{text}</span>
      {action && (
        <Button look="outline small" onClick={act}>
          {action.label}
        </Button>
      )}
      <Button icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}
