import { useComputed } from "@preact/signals";
import type { Row } from "../protocol";
import type { Transcript } from "./transcript";

const marksOf = new WeakMap<Row[], Row[]>();

/** Whether a rewind left the row behind. Its mark is a later row, which says from what time on. */
export function useAbandoned(chat: Transcript, { seq, at }: Row) {
  return useComputed(() => {
    const rows = chat.rows.value;
    const marks = marksOf.get(rows) ?? rows.filter((row) => row.since);
    marksOf.set(rows, marks);
    return marks.some(({ seq: end, since = Infinity }) => seq < end && at >= since);
  }).value;
}
