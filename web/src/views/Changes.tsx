import { useComputed } from "@preact/signals";
import { ChevronsDownUp, ChevronsUpDown, CircleAlert, FileDiff, GitMerge, RefreshCw, Search, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { capital, exactly } from "../format";
import type { ChangedFile, Summary } from "../protocol";
import { waits } from "../state/chats";
import { writtenOf } from "../state/comments";
import { isUnderWay, landings } from "../state/landing";
import { chatLink, dialog } from "../state/ui";
import { ChangedFileView, Diffstat, estimateHeight, FileIcon } from "./ChangedFile";
import { Comments } from "./Comments";
import { Conflicts } from "./Conflicts";
import { Button, Empty } from "./controls";
import { pressed, roam, useKeys } from "./keys";
import { LandingCard } from "./Land";
import type { Review } from "./review";
import { visibleName } from "./visible";
import { Windowed } from "./Windowed";

const indexRowPx = 28;
const pathOf = ({ path }: ChangedFile) => path;

/** It counts the comments that are not sent yet, of which the chat shows nothing else. */
export function ChangesButton({ chatId, ...props }: { chatId: string; pressed: boolean; onClick(): void }) {
  const unsent = writtenOf(chatId).length;
  return (
    <Button
      icon={FileDiff}
      label={unsent ? `Changes, with ${exactly(unsent, "unsent comment")}` : "Changes"}
      look="worded"
      {...props}
    >
      <span class="wide-only">Changes</span>
      {unsent > 0 && (
        <span class="badge" data-status="running" data-testid="unsent-comments">
          {unsent}
        </span>
      )}
    </Button>
  );
}

export function ChangesView({ review, chat, note }: { review: Review; chat: Summary; note: ComponentChildren }) {
  const { changes } = review;
  useLayoutEffect(() => changes.open(), [changes]);
  const listing = changes.listing.value;
  const failure = changes.failure.value;
  const files = review.files.value;
  const inConflict = new Set(chat.conflicts?.flatMap((conflict) => conflict.files));
  const element = useRef<HTMLDivElement>(null);
  // The keys that scroll work at once.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) element.current?.querySelector<HTMLElement>(".files > .scroller")?.focus();
  }, [!listing]);
  return (
    <div class="changes" ref={element} data-testid="changes" data-kept>
      {listing && <Toolbar review={review} chat={chat} />}
      <div class="notes">
        {note}
        {listing && failure && !note && (
          <p class="callout failure" role="alert">
            <CircleAlert />
            <span>This list may be out of date. {capital(failure)}</span>
          </p>
        )}
        {listing?.more && (
          <p class="callout warning">
            <TriangleAlert />
            <span>
              This leaves out {exactly(listing.more, "more file")}. <code>acpmux-actors diff</code> prints all.
            </span>
          </p>
        )}
        {listing?.unseen && (
          <p class="callout warning" data-testid="unseen">
            <TriangleAlert />
            <span>
              This leaves out the files in {listing.unseen.map(visibleName).join(", ")}, since git ignores them or they have a
              repository of their own.
            </span>
          </p>
        )}
        {waits(chat) && (
          <p class="callout warning">
            <TriangleAlert />
            <a href={chatLink(chat.sessionId)}>The agent waits for you in the chat.</a>
          </p>
        )}
        <LandingCard chat={chat} changes={changes} />
        <Conflicts chat={chat} />
      </div>
      {files.length > 0 ? (
        <div class="files">
          <Index review={review} inConflict={inConflict} />
          <Windowed
            items={files}
            place={review.place}
            keyOf={pathOf}
            estimate={(file) => estimateHeight(file, review.allFolded)}
            onReach={(path) => (review.current.value = path)}
          >
            {(file) => <ChangedFileView review={review} file={file} inConflict={inConflict.has(file.path)} />}
          </Windowed>
        </div>
      ) : listing ? (
        <Empty
          icon={FileDiff}
          title={listing.files.length > 0 ? "No file fits" : listing.unseen ? "No changes elsewhere" : "No changes"}
        >
          {listing.files.length === 0 && !listing.unseen && (
            <p>
              {chat.worktree?.base ? "Nothing is left to land on" : "Nothing differs from"} {baseOf(chat)}.
            </p>
          )}
        </Empty>
      ) : failure ? (
        <Empty icon={FileDiff} title="The changes cannot be shown">
          <p>{capital(failure)}</p>
          <Button look="outline" onClick={changes.refresh}>
            Try again
          </Button>
        </Empty>
      ) : (
        <p class="empty muted">Comparing…</p>
      )}
      <Comments review={review} />
    </div>
  );
}

const baseOf = ({ worktree, baseCommit }: Summary) =>
  visibleName(worktree?.base ?? "") || (baseCommit ? "where the chat began" : "the last commit");

function Toolbar({ review, chat }: { review: Review; chat: Summary }) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "Mod+KeyF": () => input.current?.select() });
  const all = review.changes.listing.value?.files ?? [];
  const files = review.files.value;
  const sum = (side: "added" | "deleted") => files.reduce((lines, file) => lines + file[side], 0);
  const totals = useMemo(() => ({ added: sum("added"), deleted: sum("deleted") }), [files]);
  return (
    <header class="toolbar">
      <label class="filter">
        <Search />
        <input
          ref={input}
          aria-label="Filter files"
          placeholder="Filter files"
          autocapitalize="off"
          value={review.filter.value}
          onInput={(event) => review.setFilter(event.currentTarget.value)}
          onKeyDown={(event) => pressed(event, "Escape") && review.setFilter("")}
        />
      </label>
      <p class="grow clip muted" role="status" data-testid="totals">
        {files.length < all.length && `${files.length.toLocaleString("en")} of `}
        {exactly(all.length, "file")} <Diffstat {...totals} /> against {baseOf(chat)}
      </p>
      <Button
        icon={review.allFolded ? ChevronsUpDown : ChevronsDownUp}
        label={review.allFolded ? "Unfold all files" : "Fold all files"}
        repeats
        onClick={() => review.toggleAll()}
      />
      <Button icon={RefreshCw} label="Refresh" onClick={review.changes.refresh} />
      {chat.worktree && (
        <Button
          icon={GitMerge}
          look="outline"
          disabled={isUnderWay(landings.value[chat.sessionId])}
          onClick={() => (dialog.value = { kind: "land", chat })}
        >
          Land
        </Button>
      )}
    </header>
  );
}

/** The list of files beside the changes. It follows the one that is being read. */
function Index({ review, inConflict }: { review: Review; inConflict: Set<string> }) {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(
    () =>
      review.current.subscribe((path) => {
        const rows = [...(element.current?.querySelectorAll("button") ?? [])];
        const row = rows.find(({ value }) => value === path);
        if (row) row.scrollIntoView({ block: "nearest" });
        else review.placeInIndex.jumpTo(path);
      }),
    [review],
  );
  return (
    <nav class="index" aria-label="Changed files" ref={element}>
      <Windowed items={review.files.value} place={review.placeInIndex} keyOf={pathOf} estimate={() => indexRowPx}>
        {(file) => <IndexRow review={review} file={file} inConflict={inConflict.has(file.path)} />}
      </Windowed>
    </nav>
  );
}

function IndexRow({ review, file, inConflict }: { review: Review; file: ChangedFile; inConflict: boolean }) {
  const { path } = file;
  const current = useComputed(() => review.current.value === path).value;
  const cut = path.lastIndexOf("/");
  return (
    <button
      type="button"
      value={path}
      title={visibleName(path)}
      aria-current={current}
      tabIndex={current ? 0 : -1}
      onKeyDown={(event) => roam(event, "button", ".index")}
      onClick={() => review.show(path)}
    >
      <FileIcon file={file} />
      <span class="name clip">{visibleName(path.slice(cut + 1))}</span>
      <span class="grow clip muted">{visibleName(path.slice(0, Math.max(cut, 0)))}</span>
      {inConflict && <TriangleAlert class="flag" role="img" aria-label="Would conflict" />}
    </button>
  );
}
