import type { FileDiff } from "../protocol";
import { visible } from "./visible";

/** The stylesheet draws the line numbers, so that neither Find nor a selection takes them in. */
export function Diff({ diff: { path, note, lines, numbers = [] } }: { diff: FileDiff }) {
  const columns = (["old", "new"] as const)
    .map((side) => ({ side, last: numbers.findLast((line) => line[side])?.[side] }))
    .filter(({ last }) => last);
  const place = (at: number) =>
    columns.map(({ side, last }) => String(numbers[at]?.[side] ?? "").padStart(String(last).length)).join(" ");
  return (
    <figure class="diff" data-testid="diff">
      <figcaption>
        <span>{visible(path)}</span>
        {note && <small>{visible(note)}</small>}
      </figcaption>
      <pre>
        {lines?.map((line, at) => (
          <div data-sign={line[0]} data-place={place(at) || undefined}>
            <Line line={line} />
          </div>
        ))}
      </pre>
    </figure>
  );
}

function Line({ line }: { line: string }) {
  if (line === "@@") return <span data-chrome>⋯</span>;
  if (line[0] === "@") return <span>{line}</span>;
  return (
    <span>
      <code>{line[0]}</code>
      {visible(line.slice(1))}
    </span>
  );
}
