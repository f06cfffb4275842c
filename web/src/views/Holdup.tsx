// What keeps a chat from working, and the ways on.
import { CirclePause, FolderX, Hourglass, type LucideIcon, Repeat, Wallet } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { isSpent, moment } from "../format";
import { budgetName, budgetUse, cutOffWords, resetOf, waitWords } from "../limits";
import { type Budget, HeldForLoop, HeldForStop, type Limit, type Summary } from "../protocol";
import { chatsById } from "../state/chats";
import { call } from "../state/connection";
import { editQueue } from "../state/queue";
import type { Transcript } from "../state/transcript";
import { dialog, now } from "../state/ui";
import { Button } from "./controls";
import { visibleName } from "./visible";

export async function goOn(sessionId: string, now = false) {
  if (!(await call("_acpmux/resume", { sessionId, now })).resumed) throw new Error("There is nothing to go on with.");
}

export const goOnLabel = (limit?: Limit) => (resetOf(limit, now.value) ? "Go on at the reset" : "Go on");

export function Holdup({ chat }: { chat: Summary }) {
  const { sessionId, waitsFor, turn, budget, cutOff, limit } = chat;
  const tryNow = (
    <Button look="outline small" onClick={() => goOn(sessionId, true)}>
      Try now
    </Button>
  );
  if (waitsFor) {
    return (
      <Card key="wait" icon={CirclePause} tone="paused" words={waitWords(chat, now.value)}>
        {tryNow}
        <Button look="outline small" onClick={() => call("session/cancel", { sessionId })}>
          Cancel
        </Button>
      </Card>
    );
  }
  if (turn) return null;
  if (budget && isSpent(budget)) return <Exhausted chat={chat} budget={budget} />;
  if (!cutOff) return null;
  return (
    <Card key="cutOff" icon={Hourglass} tone="stuck" words={cutOffWords(chat, now.value)}>
      {resetOf(limit, now.value) && tryNow}
      <Button look="primary small" onClick={() => goOn(sessionId)}>
        {goOnLabel(limit)}
      </Button>
    </Card>
  );
}

function Exhausted({ chat, budget }: { chat: Summary; budget: Budget }) {
  const { renewsAt } = budget;
  const remedy = renewsAt
    ? `It renews ${moment(renewsAt, now.value)}. To go on sooner, raise dailyBudgetUsd in the config.`
    : "Messages are refused until it is raised.";
  return (
    <Card icon={Wallet} tone="stuck" words={`${budgetName(budget)} is spent: an estimated ${budgetUse(budget)}. ${remedy}`}>
      {!renewsAt && <RaiseButton chat={chat} look="primary small" />}
    </Card>
  );
}

export const RaiseButton = ({ chat, look }: { chat: Summary; look: string }) => (
  <Button look={look} onClick={() => (dialog.value = { kind: "raise", chat })}>
    Raise the budget
  </Button>
);

const holds = new Map([
  [HeldForStop, { icon: CirclePause, words: "You stopped this chat, so messages from agents wait here and do not wake it." }],
  [HeldForLoop, { icon: Repeat, words: "Agents kept answering one another with no word from you, so their messages wait here." }],
]);

export function HeldMessages({ chatId, heldFor }: { chatId: string; heldFor: string }) {
  const { icon, words } = holds.get(heldFor) ?? { icon: CirclePause, words: "Messages from agents wait here for you." };
  return (
    <Card icon={icon} tone="stuck" words={words}>
      <Button look="primary small" onClick={() => editQueue(chatId, "resume")}>
        Let them through
      </Button>
    </Card>
  );
}

export function FolderGone({ chat }: { chat: Transcript }) {
  const detail = chat.detail.value;
  const cwd = chatsById.value.get(chat.id)?.cwd;
  useEffect(() => {
    if (detail && cwd && cwd !== detail.cwd) void chat.refreshDetail();
  }, [cwd]);
  if (!detail?.folderGone) return null;
  return (
    <Card icon={FolderX} tone="stuck" words={`This chat's folder, ${visibleName(detail.cwd)}, is gone.`}>
      <Button look="primary small" onClick={() => (dialog.value = { kind: "move", chat: detail })}>
        Move the chat
      </Button>
    </Card>
  );
}

interface CardProps {
  icon: LucideIcon;
  tone: string;
  words: string;
  children: ComponentChildren;
}

export const Card = ({ icon: Icon, tone, words, children }: CardProps) => (
  <section class="holdup" aria-label="Held up" data-testid="holdup" data-status={tone}>
    <p>
      <Icon />
      <span>{words}</span>
    </p>
    {children && <footer>{children}</footer>}
  </section>
);
