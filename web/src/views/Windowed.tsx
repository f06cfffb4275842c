import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useMemo, useReducer, useRef } from "preact/hooks";

/** So much is drawn beyond each edge of the view. */
const marginPx = 600;

/** Where a list is scrolled to, as an item and how far into it. It outlives the list's elements, and changes of its items. */
export class Place {
  key = "";
  index = 0;
  into = 0;
  readonly heights = new Map<string, number>();
  redraw = () => {};

  jumpTo(key: string, into = 0) {
    Object.assign(this, { key, index: 0, into });
    this.redraw();
  }
}

interface WindowedProps<T> {
  items: T[];
  place: Place;
  keyOf(item: T): string;
  /** The height of an item that has not been drawn yet. */
  estimate(item: T): number;
  /** Draws one element. */
  children(item: T): ComponentChildren;
  /** Hears which item is at the top. */
  onReach?(key: string): void;
}

/** A list of which only the part in view is drawn. Its items may differ in height, and change it. */
export function Windowed<T>({ items, place, keyOf, estimate, children, onReach }: WindowedProps<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((n) => n + 1, 0);
  const keys = useMemo(() => items.map(keyOf), [items]);

  const tops = [0];
  for (const [at, item] of items.entries()) tops.push((tops[at] ?? 0) + (place.heights.get(keyOf(item)) ?? estimate(item)));
  const topOf = (index: number) => tops[index] ?? 0;
  const indexAt = (y: number) =>
    Math.max(
      Math.min(
        tops.findLastIndex((top) => top <= y),
        items.length - 1,
      ),
      0,
    );

  const found = keys.indexOf(place.key);
  place.index = found >= 0 ? found : Math.max(Math.min(place.index, items.length - 1), 0);
  if (found < 0) Object.assign(place, { key: keys[place.index] ?? "", into: 0 });
  const lastView = topOf(items.length) - innerHeight;
  const rangeAt = (y: number) => [indexAt(Math.min(y, lastView) - marginPx), indexAt(y + innerHeight + marginPx) + 1] as const;
  const [from, to] = rangeAt(topOf(place.index) + place.into);

  /** The position that the view was last known to have. A scroll to any other is the person's. */
  const known = useRef({ scrollTop: 0, wanted: 0 });
  const drawn = () => [...(content.current?.children ?? [])] as HTMLElement[];

  const settle = () => {
    const view = scroller.current;
    if (!view?.offsetHeight) return;
    let resized = false;
    for (const [at, element] of drawn().entries()) {
      const key = keys[from + at] ?? "";
      resized ||= place.heights.get(key) !== element.offsetHeight;
      place.heights.set(key, element.offsetHeight);
    }
    const anchor = drawn()[place.index - from];
    const wanted = anchor ? anchor.offsetTop + Math.min(place.into, anchor.offsetHeight) : 0;
    if (wanted !== known.current.wanted) {
      // A scroll that has not been heard of yet is kept, unless it came of the list's getting shorter.
      const atEnd = view.scrollHeight - view.clientHeight - view.scrollTop < 1;
      const unheard = atEnd ? 0 : view.scrollTop - known.current.scrollTop;
      view.scrollTop = wanted + unheard;
      known.current = { scrollTop: view.scrollTop - unheard, wanted };
    }
    if (resized) redraw();
  };
  const scrolled = () => {
    const y = scroller.current?.scrollTop ?? 0;
    if (y === known.current.scrollTop) return;
    // What is still loading has no true height, so the item after it is the one that stays still.
    const top = indexAt(y);
    const loading = y > topOf(top) && top + 1 < items.length && drawn()[top - from]?.querySelector("[aria-busy=true]");
    const index = loading ? top + 1 : top;
    Object.assign(place, { key: keys[index] ?? "", index, into: y - topOf(index) });
    known.current = { scrollTop: y, wanted: y };
    onReach?.(place.key);
    if (String(rangeAt(y)) !== String([from, to])) redraw();
  };
  useLayoutEffect(() => {
    place.redraw = redraw;
    settle();
    onReach?.(place.key);
    const observer = new ResizeObserver(settle);
    for (const element of [scroller.current, ...drawn()]) if (element) observer.observe(element);
    return () => observer.disconnect();
  });
  return (
    <div class="scroller windowed" ref={scroller} tabIndex={-1} onScroll={scrolled}>
      <div
        ref={content}
        style={{ paddingTop: `${topOf(from)}px`, paddingBottom: `${Math.max(topOf(items.length) - topOf(to), 0)}px` }}
      >
        {items.slice(from, to).map((item) => (
          <Fragment key={keyOf(item)}>{children(item)}</Fragment>
        ))}
      </div>
    </div>
  );
}
