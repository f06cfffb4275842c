import { useState } from "preact/hooks";
import { cost, dollars } from "../format";
import type { Day } from "../state/usage";

const shortDate = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const longDate = new Intl.DateTimeFormat(undefined, { weekday: "short", month: "short", day: "numeric" });

/** Up to so many days each have a label. Of more, every seventh has. */
const labelledDays = 7;
const weeksPerLabel = (days: number) => Math.ceil(days / 42);

const words = ({ date, spend }: Day) =>
  `${longDate.format(date)}: ${spend ? cost(spend.costUsd, spend.partial) : "nothing spent"}`;

/** The least round amount that is no less than this one. */
function roundUp(usd: number) {
  const unit = 10 ** Math.floor(Math.log10(usd));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= usd) ?? 10);
}

/** To a screen reader it is a list of days. A pointer or the arrow keys read one out above the bars. */
export function DayChart({ days }: { days: Day[] }) {
  const last = days.length - 1;
  const [pointed, point] = useState(last);
  const at = Math.min(pointed, last);
  const top = roundUp(Math.max(0.02, ...days.map(({ spend }) => spend?.costUsd ?? 0)));
  const every = days.length <= labelledDays ? 1 : 7 * weeksPerLabel(days.length);
  const key = (event: KeyboardEvent) => {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    point(Math.max(0, Math.min(to, last)));
  };
  return (
    <section aria-label="By day">
      <header>
        <h2 class="grow">By day</h2>
        <output class="muted">{days[at] && words(days[at])}</output>
      </header>
      <div class="days" data-testid="days">
        <div class="scale" aria-hidden="true">
          {[top, top / 2, 0].map((usd) => (
            <span key={usd}>{dollars(usd).replace(/\.00$/, "")}</span>
          ))}
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys read the days out */}
        <ol tabIndex={0} aria-label="Estimated cost by day" onKeyDown={key}>
          {days.map((day, index) => (
            <li
              key={day.date.getTime()}
              aria-label={words(day)}
              aria-current={index === at}
              data-unknown={day.spend?.costUsd === null}
              onPointerEnter={() => point(index)}
            >
              {day.spend && <span class="amount" style={{ height: `${(100 * (day.spend.costUsd ?? top)) / top}%` }} />}
              {(last - index) % every === 0 && <time aria-hidden="true">{shortDate.format(day.date)}</time>}
            </li>
          ))}
        </ol>
      </div>
      {days.some(({ spend }) => spend?.costUsd === null) && <p class="legend">On a hatched day, the cost is not known.</p>}
    </section>
  );
}
