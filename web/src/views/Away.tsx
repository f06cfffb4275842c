import { Coffee } from "lucide-preact";
import { age, capital, clock, cost, count, isSpent } from "../format";
import { AlertLoop, type AwayChat, AwayHeld } from "../protocol";
import { leftAt } from "../state/away";
import { chatsById } from "../state/chats";
import { call } from "../state/connection";
import { editQueue } from "../state/queue";
import { awayLink, chatLink, explain, now, route } from "../state/ui";
import { midnight } from "../state/usage";
import { Button, Dot, Empty } from "./controls";
import { goOn, goOnLabel, RaiseButton } from "./Holdup";
import { ReportView, Total, useReport } from "./Report";
import { visible } from "./visible";

const hoursAgo = (hours: number) => () => Date.now() - hours * 3_600_000;

const sinceLeft = { id: "left", name: "Since you left", since: () => leftAt.peek() };
const day = { id: "24h", name: "24 hours", since: hoursAgo(24) };
const spans = [
  { id: "1h", name: "1 hour", since: hoursAgo(1) },
  { id: "today", name: "Today", since: () => midnight(0).getTime() },
  day,
  { id: "7d", name: "7 days", since: hoursAgo(7 * 24) },
];

const lists = [
  { list: "waiting", title: "Waiting for you", tone: "waiting" },
  { list: "paused", title: "Paused", tone: "paused" },
  { list: "stalled", title: "Stalled", tone: "stuck" },
  { list: "failed", title: "Failed", tone: "failed" },
  { list: "finished", title: "Finished", tone: "completed" },
] as const;

const canGoOn = (chat: AwayChat) => (Boolean(chat.cutOff) || chat.event === AwayHeld) && !isSpent(chat.budget);
const wasStopped = ({ sessionId }: AwayChat) => chatsById.value.get(sessionId)?.status === "closed";

export function Away() {
  const periods = leftAt.value ? [sinceLeft, ...spans] : spans;
  const period = periods.find(({ id }) => id === route.value.get("away")) ?? day;
  const report = useReport(`${period.id} ${leftAt.value}`, () => call("_acpmux/away", { since: period.since() }));
  const away = report.answer.value;
  const all = lists.flatMap(({ list }) => away?.[list] ?? []);
  const resumable = all.filter((chat) => canGoOn(chat) && !wasStopped(chat));
  const goOnWithAll = async () => {
    const failure = ({ name, sessionId }: AwayChat) =>
      call("_acpmux/resume", { sessionId }).then(
        () => [],
        (error) => `${name}: ${explain(error)}`,
      );
    const [first, ...others] = (await Promise.all(resumable.map(failure))).flat();
    await report.refresh();
    if (first) throw new Error(others.length > 0 ? `${first} (${others.length} more could not go on)` : first);
  };
  return (
    <ReportView title="While you were away" report={report} periods={periods} chosen={period} link={awayLink}>
      {away && (
        <>
          <header>
            <Total usd={away.totalUsd} partial={away.partial}>
              , since {clock(away.since, now.value)}
            </Total>
            {resumable.length > 1 && (
              <Button look="primary" onClick={goOnWithAll}>
                Go on with all {resumable.length}
              </Button>
            )}
          </header>
          {away.working > 0 && (
            <p class="at-work" data-testid="at-work">
              <Dot status="running" />
              {count(away.working, "chat")} still at work
            </p>
          )}
          {lists.map(
            ({ list, title, tone }) =>
              away[list].length > 0 && (
                <section key={list} aria-label={title}>
                  <h2>
                    {title} <span class="muted">{away[list].length}</span>
                  </h2>
                  <ul class="news">
                    {away[list].map((chat) => (
                      <Item key={chat.sessionId} chat={chat} tone={tone} refresh={report.refresh} />
                    ))}
                  </ul>
                </section>
              ),
          )}
          {away.omitted && <p class="muted">The lists leave out {count(away.omitted, "older chat")}.</p>}
          {all.length === 0 && (
            <Empty icon={Coffee} title="Nothing to catch up on">
              <p>No chat waits for you, and none finished or failed in this time.</p>
            </Empty>
          )}
        </>
      )}
    </ReportView>
  );
}

function Item({ chat, tone, refresh }: { chat: AwayChat; tone: string; refresh(): Promise<void> }) {
  const { sessionId, name, text, at, costUsd, costPartial, unread, limit } = chat;
  const listed = chatsById.value.get(sessionId);
  const ago = age(now.value - at);
  const facts = [ago === "now" ? "Just now" : `${ago} ago`, costUsd !== undefined && cost(costUsd, costPartial)];
  return (
    <li data-name={name}>
      <Dot status={tone} />
      <div>
        <p class="named">
          <a class="clip" href={chatLink(sessionId)}>
            {visible(name)}
          </a>
          {unread && (
            <span class="badge" data-status="running">
              Unread
            </span>
          )}
        </p>
        <p class="words">{visible(capital(text.replace(/^(finished|failed): /, "")))}</p>
        <p class="facts">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {canGoOn(chat) && (
        <Button look="outline small" onClick={() => goOn(sessionId).finally(refresh)}>
          {goOnLabel(limit)}
        </Button>
      )}
      {chat.event === AlertLoop && (
        <Button look="outline small" onClick={() => editQueue(sessionId, "resume").finally(refresh)}>
          Let them through
        </Button>
      )}
      {listed?.budget?.exhausted && !listed.budget.renewsAt && <RaiseButton chat={listed} look="outline small" />}
    </li>
  );
}
