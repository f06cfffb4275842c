import { ChevronRight, FileDiff, FileMinus, FilePlus, FileSymlink } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { capital } from "../format";
import { type ChangedFile, FileAdded, FileDeleted, FileRenamed } from "../protocol";
import { hasLines } from "../state/changes";
import { Button } from "./controls";
import { Lines } from "./Lines";
import type { Review } from "./review";
import { visibleName } from "./visible";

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
  if (hunks) return <Lines review={review} path={file.path} hunks={hunks} cut={cut} />;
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
