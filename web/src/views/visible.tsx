// What a person reads must be what is there. internal/base/visible does the same for the terminal and for Find.
import type { ComponentChildren } from "preact";

const shapeless = /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;
/** A character with the shapeless ones that belong to it: a keycap, a region's flag, or a selector and a joiner. */
const shaped = /[0-9#*]\uFE0F\u20E3|\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}|\P{ASCII}(?:\uFE0E|\uFE0F)?\p{Join_Control}?/u;
const either = new RegExp(`(${shapeless.source})|${shaped.source}`, "gu");

/** Past so many, marks are plain text, since an element for each would stall the page. */
const maxStyled = 500;

function mark(character: string) {
  const code = character.codePointAt(0) ?? 0;
  return code < 0x20 ? String.fromCodePoint(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
}

/** Text with a mark in the place of each control, direction mark and other character that has no shape. */
export const visibleText = (text: string) =>
  text.replaceAll("\r\n", "\n").replace(either, (found, hidden?: string) => (hidden ? mark(hidden) : found));

/** The same for a name, in which a new line or a tab is marked too. */
export const visibleName = (name: string) => visibleText(name.replace(/[\t\n\r]/g, mark));

/** The same as {@link visibleText}, with marks that stand out. */
export function visible(text = ""): ComponentChildren {
  if (!shapeless.test(text)) return text;
  const source = text.replaceAll("\r\n", "\n");
  const pieces: ComponentChildren[] = [];
  let taken = 0;
  for (const { index, 1: hidden } of source.matchAll(either)) {
    if (!hidden) continue;
    pieces.push(source.slice(taken, index), <code class="shapeless">{mark(hidden)}</code>);
    taken = index + hidden.length;
    if (pieces.length >= 2 * maxStyled) break;
  }
  return [...pieces, visibleText(source.slice(taken))];
}
