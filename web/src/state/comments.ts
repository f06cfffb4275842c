// Comments on changed lines. Each is kept as it is typed, until all of a chat's go to its agent as one prompt.
import type { ChangedLine, Hunk } from "../protocol";
import { newId } from "./attachments";
import { type Changes, hasLines } from "./changes";
import { shelf } from "./kept";
import { send } from "./outbox";

export interface Spot {
  line: ChangedLine;
  /** The text of the line before, which tells like lines apart once they have moved. */
  above?: string;
  /** Set if its file had others like it, so that the last of them to be left need not be this one. */
  twinned?: boolean;
}

export interface Comment extends Spot {
  id: string;
  chatId: string;
  path: string;
  text: string;
}

const maxQuoted = 500;

const comments = shelf<Comment>("comment");

export const numberOf = (line: ChangedLine) => line.new ?? line.old ?? 0;
export const placeOf = (line: ChangedLine) => `${line.new ? "line" : "removed line"} ${numberOf(line)}`;
export const isWritten = ({ text }: Comment) => text.trim() !== "";

export const commentsOf = (chatId: string) =>
  comments
    .all()
    .flatMap(([, comment]) => (comment.chatId === chatId ? comment : []))
    .sort((a, b) => a.path.localeCompare(b.path) || numberOf(a.line) - numberOf(b.line) || (a.line.new ?? 0) - (b.line.new ?? 0));

export const writtenOf = (chatId: string) => commentsOf(chatId).filter(isWritten);

export const keepComment = (comment: Comment) => comments.set(comment.id, comment);
export const dropComment = ({ id }: Comment) => comments.set(id, undefined);

/** Begins a comment in the place of any that was left empty, and returns its id. */
export function beginComment(about: Omit<Comment, "id" | "text">, hunks: Hunk[]) {
  for (const other of commentsOf(about.chatId)) if (!isWritten(other)) dropComment(other);
  const id = newId();
  keepComment({ ...about, twinned: likesOf(about, hunks).length > 1, id, text: "" });
  return id;
}

const likesOf = ({ line, above }: Spot, hunks: Hunk[]) =>
  hunks.flatMap(({ lines }) =>
    lines.flatMap((other, at) =>
      other.text === line.text && !other.new === !line.new ? { line: other, fits: lines[at - 1]?.text === above } : [],
    ),
  );

/** Finds a line in a file that may have changed since. */
export function lineOf(spot: Spot, hunks: Hunk[]) {
  const { line, twinned } = spot;
  const alike = likesOf(spot, hunks);
  const distance = (other: ChangedLine) => Math.abs(numberOf(other) - numberOf(line));
  const nearest = alike.sort((a, b) => distance(a.line) - distance(b.line));
  const inPlace = (other: ChangedLine) => other.old === line.old && (line.old || other.new === line.new);
  const only = !twinned && alike.length === 1;
  return (nearest.find(({ fits }) => fits) ?? nearest.find((other) => only || inPlace(other.line)))?.line;
}

/** The line at which a comment now stands. If that has changed or has left the changes, it is the one that it was written on. */
export function whereabouts(comment: Comment, changes: Changes) {
  const file = changes.byPath.value.get(comment.path);
  if (changes.listing.value && !(file && hasLines(file))) return { line: comment.line, outdated: true };
  const hunks = changes.readingOf(comment.path).value?.hunks;
  const found = hunks && lineOf(comment, hunks);
  return { line: found ?? comment.line, outdated: Boolean(hunks && !found) };
}

/** Each comment in words, with its place and its code. */
export const pointsOf = (changes: Changes) => writtenOf(changes.chatId).map((comment) => pointOf(comment, changes));

export function sendComments(changes: Changes) {
  const points = pointsOf(changes);
  if (points.length === 0) return;
  const opening = "Please address these comments on the changes. Paths start at the top of the repository.";
  send(changes.chatId, { text: [opening, ...points].join("\n\n"), attachments: [] }, false);
  commentsOf(changes.chatId).forEach(dropComment);
}

function pointOf(comment: Comment, changes: Changes) {
  const { line, outdated } = whereabouts(comment, changes);
  const path = /^[\p{L}\p{N}_./-]+$/u.test(comment.path) ? comment.path : JSON.stringify(comment.path);
  const notes = [!line.new && "numbered as before the changes", outdated && "no longer among the changes"]
    .filter(Boolean)
    .join("; ");
  const code = [...line.text.slice(0, 2 * maxQuoted + 1)];
  const quoted = code.slice(0, maxQuoted).join("").trimEnd() + (code.length > maxQuoted || line.cut ? "…" : "");
  return `${path}, ${placeOf(line)}${notes && ` (${notes})`}:\n> ${quoted}\n${comment.text.trim()}`;
}
