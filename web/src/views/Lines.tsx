import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { exactly } from "../format";
import type { ChangedLine, Hunk } from "../protocol";
import { beginComment, type Comment, commentsOf, lineOf, numberOf, placeOf, type Spot } from "../state/comments";
import { CommentBox } from "./Comments";
import { Button } from "./controls";
import { roam } from "./keys";
import type { Review } from "./review";
import { visible } from "./visible";

/** A long file is drawn so many lines at a time, and a long line up to so many characters. */
const pageLines = 400;
const maxLineLength = 2000;

interface LinesProps {
  review: Review;
  path: string;
  hunks: Hunk[];
  cut?: boolean;
}

const spotsOf = (hunks: Hunk[]) =>
  hunks.flatMap(({ heading = "", lines }) =>
    lines.map((line, at) => ({
      line,
      above: lines[at - 1]?.text,
      heading: at === 0 && numberOf(line) > 1 ? heading : undefined,
    })),
  );

export function Lines({ review, path, hunks, cut }: LinesProps) {
  const { chatId } = review.changes;
  const spots = useMemo(() => spotsOf(hunks), [hunks]);
  const element = useHeldLine({ review, path, hunks }, spots);
  const comments = commentsOf(chatId).filter((comment) => comment.path === path);
  const commented = useMemo(
    () => comments.map((comment) => lineOf(comment, hunks)),
    [hunks, String(comments.map(({ id }) => id))],
  );
  const box = (comment: Comment) => <CommentBox key={comment.id} review={review} comment={comment} />;
  const boxesOn = (line?: ChangedLine) => comments.filter((_, at) => commented[at] === line).map(box);

  const lastCommented = spots.findLastIndex(({ line }) => commented.includes(line));
  const reach = Math.max(review.reach.value.get(path) ?? pageLines, Math.ceil((lastCommented + 1) / pageLines) * pageLines);
  const shown = spots.slice(0, reach);
  const digits = String(shown.reduce((most, { line }) => Math.max(most, line.old ?? 0, line.new ?? 0), 100)).length;
  // The lines are not drawn anew with each letter of a comment.
  const rows = useMemo(() => {
    const crlf = spots.every(({ line }) => line.text.endsWith("\r") || line.cut || line.noNewline);
    return shown.map(({ line, above, heading }, at) => {
      const comment = () => {
        const begun = commentsOf(chatId).find((other) => other.path === path && lineOf(other, hunks) === line);
        review.focus.value = begun?.id ?? beginComment({ chatId, path, line, above }, hunks);
      };
      const gap = heading !== undefined && (
        <p key={`before ${at}`} class="gap clip">
          ⋯ {visible(heading)}
        </p>
      );
      return [gap, <Line key={at} line={line} crlf={crlf} first={at === 0} onComment={comment} />].filter(Boolean);
    });
  }, [spots, reach]);
  const showMore = () => (review.reach.value = new Map(review.reach.value).set(path, reach + 2 * pageLines));
  return (
    <div class="lines" ref={element} style={{ "--digits": digits }}>
      {[...boxesOn(undefined), ...shown.flatMap(({ line }, at) => [...(rows[at] ?? []), ...boxesOn(line)])]}
      {spots.length > reach ? (
        <p class="remark">
          {cut ? "The file goes on." : exactly(spots.length - reach, "more line")}
          <Button look="outline small" onClick={showMore}>
            Show more
          </Button>
        </p>
      ) : (
        cut && (
          <p class="remark">
            <span>
              The rest is too long for the page. <code>acpmux-actors diff</code> prints all of it.
            </span>
          </p>
        )
      )}
    </div>
  );
}

/** Keeps the line at the top of the view where it is, when a new version of its file has more or fewer above it. */
function useHeldLine({ review: { place }, path, hunks }: LinesProps, spots: Spot[]) {
  const element = useRef<HTMLDivElement>(null);
  const drawn = useRef(spots);
  const rows = () => [...(element.current?.querySelectorAll<HTMLElement>(".line") ?? [])];
  const held = useMemo(() => {
    if (place.key !== path || place.into <= 0) return undefined;
    const top = element.current?.closest(".scroller")?.scrollTop ?? 0;
    const at = rows().findIndex((row) => row.offsetTop >= top);
    const spot = drawn.current[at];
    return spot && { spot, top: topInFile(rows()[at]) };
  }, [spots]);
  useLayoutEffect(() => {
    drawn.current = spots;
    const line = held && lineOf(held.spot, hunks);
    const row = rows()[spots.findIndex((spot) => spot.line === line)];
    if (held && row) place.jumpTo(path, Math.max(place.into + topInFile(row) - held.top, 0));
  }, [spots]);
  return element;
}

const topInFile = (row?: HTMLElement) => (row?.offsetTop ?? 0) - (row?.closest("section")?.offsetTop ?? 0);

interface LineProps {
  line: ChangedLine;
  /** Where all lines end in a carriage return, marking each would tell nothing. */
  crlf: boolean;
  first: boolean;
  onComment(): void;
}

/** The stylesheet draws the numbers and the sign, so that a selection takes in only code. */
const Line = ({ line, crlf, first, onComment }: LineProps) => (
  <div class="line" data-sign={!line.old ? "+" : !line.new ? "−" : " "}>
    <button
      type="button"
      aria-label={`Comment on ${placeOf(line)}`}
      data-old={line.old}
      data-new={line.new}
      tabIndex={first ? 0 : -1}
      onKeyDown={(event) => roam(event, ".line > button", ".files")}
      onClick={onComment}
    />
    <code>
      {visible((crlf ? line.text.replace(/\r$/, "") : line.text).slice(0, maxLineLength))}
      {(line.cut || line.text.length > maxLineLength) && <small>… the line goes on</small>}
      {line.noNewline && <small>no newline at the end</small>}
    </code>
  </div>
);
