// The words of a draft that can be completed: a /command at its start, and an @file anywhere.
import { CompleteCommand, CompleteFile } from "../protocol";

export interface Mention {
  kind: typeof CompleteCommand | typeof CompleteFile;
  /** What stands between its sign and the caret. */
  query: string;
  start: number;
  end: number;
}

/** The daemon takes a query of 1,024 bytes. */
const maxQuery = 300;

export function mentionAt(text: string, caret: number): Mention | undefined {
  const before = text.slice(Math.max(caret - 2 * maxQuery, 0), caret);
  const command = caret <= maxQuery ? /^\/([^\s/]*)$/.exec(before) : null;
  const found = command ?? /(?<=^|[\s(])@(?:([^\s"]*)|"([^"\n\t]*))$/.exec(before);
  const query = found?.[1] ?? found?.[2] ?? "";
  if (!found || query.length > maxQuery) return undefined;
  const rest = found[2] === undefined ? /^[\w./-]*/ : /^([^"\s]*")?/;
  const end = caret + (rest.exec(text.slice(caret))?.[0].length ?? 0);
  return { kind: command ? CompleteCommand : CompleteFile, query, start: caret - found[0].length, end };
}

/** Puts a name in a mention's place. After a folder the caret stays in the mention, so that its files are offered next. */
export function completed(text: string, { kind, start, end }: Mention, name: string) {
  const quote = kind === CompleteFile && /\s/.test(name) ? '"' : "";
  const head = `${text.slice(0, start)}${kind === CompleteFile ? "@" : "/"}${quote}${name}`;
  const tail = text.slice(end);
  if (name.endsWith("/")) return { text: head + quote + tail, caret: head.length };
  return { text: `${head}${quote} ${tail.replace(/^ /, "")}`, caret: head.length + quote.length + 1 };
}
