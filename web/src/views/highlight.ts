// Find marks its matches without changing the DOM. Text under data-chrome is the page's own, and never matches.
import type { Match } from "../protocol";

const maxPerRow = 2000;

/** Marks every match among the rows, and returns where the current one is. */
export function highlight(rows: Element, { seq, nth, text }: Match): Range | undefined {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const all = new Highlight();
  let current: Range | undefined;
  for (const row of rows.querySelectorAll<HTMLElement>("[data-seq]")) {
    const ranges = rangesIn(row, pattern);
    for (const range of ranges) all.add(range);
    if (Number(row.dataset.seq) === seq) current = ranges[nth] ?? ranges.at(-1) ?? startOf(row);
  }
  CSS.highlights.set("match", all);
  CSS.highlights.set("current-match", current ? new Highlight(current) : new Highlight());
  return current;
}

export const clearHighlights = () => CSS.highlights.clear();

/** Centres a range in each box that scrolls around it. */
export function scrollToRange(range?: Range) {
  for (let box = range?.startContainer.parentElement; range && box; box = box.parentElement) {
    if (getComputedStyle(box).overflowY !== "auto") continue;
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    box.scrollBy(inner.left - outer.left - outer.width / 2, inner.top - outer.top - outer.height / 2);
  }
}

function startOf(row: Element) {
  const range = new Range();
  range.selectNode(row);
  return range;
}

function rangesIn(row: Element, pattern: RegExp) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; start: number }[] = [];
  let text = "";
  let block: Element | null | undefined;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest("[data-chrome]")) continue;
    const inside = node.parentElement?.closest(":not(a, em, strong, del, code)");
    if (inside !== block || node.previousSibling?.nodeName === "BR") text += "\n";
    block = inside;
    pieces.push({ node, start: text.length });
    text += node.textContent;
  }
  const ranges: Range[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    const end = index + found.length;
    const first = pieces.findLast(({ start }) => start <= index);
    const last = pieces.findLast(({ start }) => start < end);
    if (!first || !last) continue;
    const range = new Range();
    range.setStart(first.node, index - first.start);
    range.setEnd(last.node, end - last.start);
    if (ranges.push(range) === maxPerRow) break;
  }
  return ranges;
}
