import { ChevronRight, FileDiff, FileMinus, FilePlus, FileSymlink } from "lucide-preact";
import { Fragment } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { capital, exactly } from "../format";
import { type ChangedFile, type ChangedLine, FileAdded, FileDeleted, FileRenamed, type Hunk } from "../protocol";
import { hasLines } from "../state/changes";
import { beginComment, type Comment, commentsOf, lineOf, numberOf, placeOf } from "../state/comments";
import { CommentBox } from "./Comments";
import { Button } from "./controls";
import { roam } from "./keys";
import type { Review } from "./review";
import { visible, visibleName } from "./visible";

/** A long file is drawn so many lines at a time, and a long line up to so many characters. */
const pageLines = 400;
const maxLineLength = 2000;

const headerPx = 37;
const linePx = 20;
/** A browser bounds the height of a page, so a file counts as no longer than this until it is drawn. */
const maxGuessedLines = 30;

const guessBody = (file: ChangedFile) => linePx * (hasLines(file) ? Math.min(file.added + file.deleted + 4, maxGuessedLines) : 2);
export const estimateHeight = (file: ChangedFile, folded: boolean) => headerPx + (folded ? 0 : guessBody(file));

const icons = new Map([
  [FileAdded, FilePlus],
  [FileDeleted, FileMinus],
  [FileRenamed, FileSymlink],
]);

export function FileIcon({ file: { status } }: { file: ChangedFile }) {
  const Icon = icons.get(status) ?? FileDiff;
  return <Icon data-change={status} role="img" aria-label={capital(status)} />;
}

export const Diffstat = ({ added, deleted }: { added: number; deleted: number }) => (
  <span class="diffstat">
    <ins>+{added.toLocaleString("en")}</ins> <del>−{deleted.toLocaleString("en")}</del>
  </span>
);

interface FileProps {
  review: Review;
  file: ChangedFile;
}

export function ChangedFileView({ review, file, inConflict }: FileProps & { inConflict: boolean }) {
  const { path, oldPath, oldMode, newMode } = file;
  const open = !review.isFolded(path);
  return (
    <section class="changed" aria-label={visibleName(path)} data-testid="file">
      <h2>
        <button type="button" aria-expanded={open} onClick={() => review.toggle(path)}>
          <ChevronRight class="chevron" />
          <FileIcon file={file} />
          <span class="path grow">
            {oldPath && <span class="muted">{visibleName(oldPath)} → </span>}
            {visibleName(path)}
          </span>
          {newMode && (
            <span class="badge" title="Mode">
              {oldMode} → {newMode}
            </span>
          )}
          {inConflict && (
            <span class="badge" data-status="stuck">
              Would conflict
            </span>
          )}
          {hasLines(file) && <Diffstat {...file} />}
        </button>
      </h2>
      {open && <Body review={review} file={file} />}
    </section>
  );
}

function withoutLines({ binary, status }: ChangedFile) {
  if (binary) return `Binary file, ${status}.`;
  if (status === FileRenamed) return "Renamed, with the same content.";
  return status === FileAdded || status === FileDeleted ? `Empty file, ${status}.` : "No line has changed.";
}

function Body({ review, file }: FileProps) {
  const { changes } = review;
  useLayoutEffect(() => changes.want(file.path), [changes]);
  const { hunks, cut, failure } = changes.readingOf(file.path).value ?? {};
  if (!hasLines(file)) return <p class="remark">{withoutLines(file)}</p>;
  if (hunks) return <Lines review={review} file={file} hunks={hunks} cut={cut} />;
  if (!failure) return <div aria-busy="true" style={{ height: `${guessBody(file)}px` }} />;
  return (
    <p class="remark" role="alert">
      {capital(failure)}
      <Button look="outline small" onClick={changes.refresh}>
        Try again
      </Button>
    </p>
  );
}

function Lines({ review, file: { path }, hunks, cut }: FileProps & { hunks: Hunk[]; cut?: boolean }) {
  const { chatId } = review.changes;
  const all = useMemo(
    () =>
      hunks.flatMap(({ heading = "", lines }) =>
        lines.map((line, at) => ({
          line,
          above: lines[at - 1]?.text,
          heading: at === 0 && numberOf(line) > 1 ? heading : undefined,
        })),
      ),
    [hunks],
  );
  const comments = commentsOf(chatId).filter((comment) => comment.path === path);
  const linesOfComments = useMemo(
    () => comments.map((comment) => lineOf(comment, hunks)),
    [hunks, String(comments.map(({ id }) => id))],
  );
  const on = (line?: ChangedLine) => comments.filter((_, at) => linesOfComments[at] === line);
  const box = (comment: Comment) => <CommentBox key={comment.id} review={review} comment={comment} />;

  const lastCommented = all.findLastIndex(({ line }) => linesOfComments.includes(line));
  const reach = Math.max(review.reach.value.get(path) ?? pageLines, Math.ceil((lastCommented + 1) / pageLines) * pageLines);
  const shown = all.slice(0, reach);
  const digits = String(shown.reduce((most, { line }) => Math.max(most, line.old ?? 0, line.new ?? 0), 100)).length;
  // A line that has not changed is not drawn anew with each letter of a comment.
  const rows = useMemo(
    () =>
      shown.map(({ line, above }, at) => {
        const comment = () => {
          const begun = commentsOf(chatId).find((other) => other.path === path && lineOf(other, hunks) === line);
          review.focus.value = begun?.id ?? beginComment({ chatId, path, line, above });
        };
        return <Line key="line" line={line} first={at === 0} onComment={comment} />;
      }),
    [all, reach],
  );
  return (
    <div class="lines" style={{ "--digits": digits }}>
      {on(undefined).map(box)}
      {shown.map(({ line, heading }, at) => (
        <Fragment key={at}>
          {heading !== undefined && <p class="gap clip">⋯ {visible(heading)}</p>}
          {rows[at]}
          {on(line).map(box)}
        </Fragment>
      ))}
      {all.length > reach ? (
        <p class="remark">
          {exactly(all.length - reach, "more line")}
          <Button
            look="outline small"
            onClick={() => (review.reach.value = new Map(review.reach.value).set(path, reach + 2 * pageLines))}
          >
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

/** The stylesheet draws the numbers and the sign, so that a selection takes in only code. */
const Line = ({ line, first, onComment }: { line: ChangedLine; first: boolean; onComment(): void }) => (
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
      {visible(line.text.slice(0, maxLineLength))}
      {(line.cut || line.text.length > maxLineLength) && <small>… the line goes on</small>}
      {line.noNewline && <small>no newline at the end</small>}
    </code>
  </div>
);
