import { useState } from "preact/hooks";
import { capital, clock, cost, moment, short } from "../format";
import { budgetName, budgetUse, windowName } from "../limits";
import type { Budget, UsageRow, UsageWindow } from "../protocol";
import { chatLink, now, route, usageLink } from "../state/ui";
import { readUsage } from "../state/usage";
import { Button } from "./controls";
import { DayChart } from "./DayChart";
import { Bar, Gauge } from "./Gauge";
import { ReportView, Total, useReport } from "./Report";
import { visible, visibleText } from "./visible";

const week = { id: "7d", name: "7 days", days: 7 };
const periods = [
  { id: "today", name: "Today", days: 1 },
  week,
  { id: "30d", name: "30 days", days: 30 },
  { id: "all", name: "All time", days: undefined },
];

const firstRows = 10;
const moreRows = 100;
/** A reading that is older says when it was taken. */
const freshMs = 5 * 60_000;

export function Usage() {
  const period = periods.find(({ id }) => id === route.value.get("usage")) ?? week;
  const report = useReport(period, () => readUsage(period.days));
  const usage = report.answer.value;
  return (
    <ReportView title="Usage" report={report} periods={periods} chosen={period} link={usageLink}>
      {usage && (
        <>
          <Total usd={usage.totalUsd} partial={usage.partial} />
          {usage.days.length > 1 && <DayChart days={usage.days} />}
          <Allowances windows={usage.windows} daily={usage.dailyBudget} />
          <Ranking title="Dearest chats" noun="Chat" rows={usage.rows} />
          <Ranking title="By model" noun="Model" rows={usage.models} />
        </>
      )}
    </ReportView>
  );
}

const Allowances = ({ windows, daily }: { windows: UsageWindow[]; daily?: Budget }) => (
  <section aria-label="Limits">
    <h2>Limits</h2>
    <div class="gauges">
      {windows.map((window) => (
        <WindowGauge key={`${window.harness} ${window.window}`} {...window} />
      ))}
      {daily && (
        <Gauge
          name={budgetName(daily)}
          share={daily.spentUsd / daily.limitUsd}
          figure={budgetUse(daily)}
          note={daily.renewsAt ? `Renews ${moment(daily.renewsAt, now.value)}` : undefined}
        />
      )}
    </div>
    {windows.length === 0 && (
      <p class="muted">No agent has reported a 5-hour or weekly window. Claude Code does so on a subscription.</p>
    )}
  </section>
);

function WindowGauge({ harness, window, utilization, resetsAt, rejected, seenAt }: UsageWindow) {
  const name = visibleText(`${harness} · ${capital(windowName(window))}`);
  if (resetsAt ? resetsAt <= now.value : utilization === null && !rejected) {
    return <Gauge name={name} figure="Unknown" note="No agent has reported it since its last reset" />;
  }
  const used = utilization === null ? "Unknown" : `${Math.round(100 * utilization)}%`;
  const notes = [
    resetsAt && `Resets ${moment(resetsAt, now.value)}`,
    seenAt && now.value - seenAt > freshMs && `As of ${clock(seenAt, now.value)}`,
  ];
  return (
    <Gauge
      name={name}
      share={rejected ? 1 : (utilization ?? undefined)}
      figure={rejected ? "Limit reached" : used}
      note={notes.filter(Boolean).join(". ")}
    />
  );
}

const tokens = (n: number | null) => (n === null ? "Unknown" : short(n));

function Ranking({ title, noun, rows }: { title: string; noun: string; rows: UsageRow[] }) {
  const [shown, setShown] = useState(firstRows);
  if (rows.length === 0) return null;
  const most = rows[0]?.costUsd || 1;
  return (
    <section aria-label={title}>
      <table class="ranking">
        <caption>
          <h2>{title}</h2>
        </caption>
        <thead>
          <tr>
            <th>{noun}</th>
            <th class="wide-only">Tokens in</th>
            <th class="wide-only">Tokens out</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={row.sessionId ?? row.key}>
              <th scope="row">
                <Name row={row} />
                <Bar share={(row.costUsd ?? 0) / most} />
              </th>
              <td class="wide-only muted">{tokens(row.inputTokens)}</td>
              <td class="wide-only muted">{tokens(row.outputTokens)}</td>
              <td>{cost(row.costUsd, row.partial)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && <Button onClick={() => setShown(shown + moreRows)}>Show more</Button>}
    </section>
  );
}

const Name = ({ row: { key, sessionId, deleted } }: { row: UsageRow }) => (
  <span class="named">
    {sessionId && !deleted ? (
      <a class="clip" href={chatLink(sessionId)}>
        {visible(key)}
      </a>
    ) : (
      <span class="clip">{visible(key)}</span>
    )}
    {deleted && <span class="badge">Deleted</span>}
  </span>
);
