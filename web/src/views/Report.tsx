// What the Usage and Away views share.
import { CircleAlert, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { cost } from "../format";
import { Report } from "../state/report";
import { Button, DrawerButton } from "./controls";

/** Keeps a report current. Another `question` starts a new one. */
export function useReport<T>(question: unknown, ask: () => Promise<T>) {
  const report = useMemo(() => new Report(ask), [question]);
  useLayoutEffect(() => report.open(), [report]);
  return report;
}

interface Period {
  id: string;
  name: string;
}

interface ReportViewProps {
  title: string;
  report: Report<{ unreachable?: string[]; outdated?: string[] }>;
  periods: Period[];
  chosen: Period;
  link(id: string): string;
  children: ComponentChildren;
}

export function ReportView({ title, report, periods, chosen, link, children }: ReportViewProps) {
  const { unreachable, outdated } = report.answer.value ?? {};
  return (
    <>
      <header class="bar">
        <DrawerButton />
        <h1>{title}</h1>
      </header>
      <div class="scroller steady">
        <div class="report column">
          <nav class="periods" aria-label="Period">
            {periods.map(({ id, name }) => (
              <a key={id} href={link(id)} aria-current={id === chosen.id}>
                {name}
              </a>
            ))}
          </nav>
          {report.failure.value && (
            <p class="callout failure" role="alert">
              <CircleAlert />
              <span class="grow">{report.failure.value}</span>
              <Button look="outline small" onClick={report.refresh}>
                Try again
              </Button>
            </p>
          )}
          {unreachable && <LeftOut why="Out of reach" hosts={unreachable} />}
          {outdated && <LeftOut why="On an older release" hosts={outdated} />}
          {children}
        </div>
      </div>
    </>
  );
}

function LeftOut({ why, hosts }: { why: string; hosts: string[] }) {
  return (
    <p class="callout warning" data-testid="out-of-reach">
      <TriangleAlert />
      <span>
        {why}, and left out here: {hosts.join(", ")}.
      </span>
    </p>
  );
}

export function Total({ usd, partial, children }: { usd: number | null; partial?: boolean; children?: ComponentChildren }) {
  return (
    <div class="sum" data-testid="total">
      <strong>{cost(usd, partial)}</strong>
      <p class="muted">
        {usd === null ? "The agents reported no cost" : "Estimated by the agents"}
        {children}. {usd !== null && (partial ? "More was spent, at a cost that is not known." : "It is not a bill.")}
      </p>
    </div>
  );
}
