import { ChevronRight, MessageSquare, Trash2 } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { capital, exactly } from "../format";
import {
  type Comment,
  commentsOf,
  dropComment,
  isWritten,
  keepComment,
  placeOf,
  sendComments,
  whereabouts,
} from "../state/comments";
import { chatLink, go, offer } from "../state/ui";
import { fitToText, Unkept } from "./Composer";
import { Button } from "./controls";
import { pressed } from "./keys";
import type { Review } from "./review";
import { visible, visibleName } from "./visible";

function discard(comments: Comment[]) {
  comments.forEach(dropComment);
  const written = comments.filter(isWritten);
  if (written.length > 0) offer(`Removed ${exactly(written.length, "comment")}`, "Undo", () => written.forEach(keepComment));
}

/** A comment is always open to edits, and has nothing to save. Away from its line, it quotes that. */
export function CommentBox({ review, comment, listed }: { review: Review; comment: Comment; listed?: boolean }) {
  const area = useRef<HTMLTextAreaElement>(null);
  const { line, outdated } = whereabouts(comment, review.changes);
  const asked = !listed && review.focus.value === comment.id;
  useLayoutEffect(() => fitToText(area.current), [comment.text]);
  // An element that is moved, as when its line does, loses the focus.
  const typing = document.activeElement === area.current;
  useLayoutEffect(() => {
    if (typing && document.activeElement === document.body) area.current?.focus({ preventScroll: true });
  });
  useLayoutEffect(() => {
    if (!asked) return;
    area.current?.focus();
    review.focus.value = "";
  }, [asked]);
  const leave = () => {
    const box = area.current?.closest(".comment");
    if (listed) box?.closest(".comments")?.querySelector("button")?.focus();
    else box?.previousElementSibling?.querySelector("button")?.focus();
  };
  const key = (event: KeyboardEvent) => {
    if (!pressed(event, "Escape") && !(pressed(event, "Enter") && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    leave();
    if (!isWritten(comment)) dropComment(comment);
  };
  const remove = () => {
    leave();
    discard([comment]);
  };
  const show = () => {
    review.show(comment.path);
    // The file is drawn first, or the list would scroll back to its top.
    requestAnimationFrame(() => (review.focus.value = comment.id));
  };
  return (
    <div class="comment" data-testid="comment">
      <header>
        {listed && review.changes.byPath.value.has(comment.path) ? (
          <button type="button" class="clip" onClick={show}>
            {visibleName(comment.path)}, {placeOf(line)}
          </button>
        ) : (
          <span class="clip">{listed ? `${visibleName(comment.path)}, ${placeOf(line)}` : capital(placeOf(line))}</span>
        )}
        {outdated && <span class="badge">Outdated</span>}
        <span class="grow" />
        <Button icon={Trash2} label="Remove comment" look="small" onClick={remove} />
      </header>
      {(listed || outdated) && <code class="clip">{visible(line.text.slice(0, 300).trim())}</code>}
      <textarea
        ref={area}
        rows={1}
        aria-label={`Comment on ${placeOf(line)} of ${visibleName(comment.path)}`}
        placeholder="Tell the agent what to change here…"
        value={comment.text}
        onInput={(event) => keepComment({ ...comment, text: event.currentTarget.value })}
        onKeyDown={key}
      />
    </div>
  );
}

/** All of a chat's comments, and the button that sends them. */
export function Comments({ review }: { review: Review }) {
  const { changes } = review;
  const [open, setOpen] = useState(false);
  const all = commentsOf(changes.chatId);
  const paths = [...new Set(all.map(({ path }) => path))];
  // Their files are kept current out of sight too, so that the prompt gives the lines as they are now.
  useLayoutEffect(() => {
    const stops = paths.map((path) => changes.want(path));
    return () => {
      for (const stop of stops) stop();
    };
  }, [JSON.stringify(paths)]);
  if (all.length === 0) {
    return review.files.value.length > 0 && <p class="comments invitation">Press a line's number to comment on it.</p>;
  }
  const written = all.filter(isWritten).length;
  const send = () => {
    sendComments(changes);
    go(chatLink(changes.chatId));
  };
  return (
    <section class="comments" aria-label="Comments" data-testid="comments">
      <Unkept />
      <header>
        <button type="button" class="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <MessageSquare />
          {exactly(written, "comment")}
          <ChevronRight class="chevron" />
        </button>
        <span class="grow" />
        <Button onClick={() => discard(all)}>Discard</Button>
        <Button look="primary" disabled={written === 0} onClick={send}>
          <span>
            Send<span class="wide-only"> to the agent</span>
          </span>
        </Button>
      </header>
      {open && (
        <div class="listed">
          {all.map((comment) => (
            <CommentBox key={comment.id} review={review} comment={comment} listed />
          ))}
        </div>
      )}
    </section>
  );
}
