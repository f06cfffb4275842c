import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Transcript } from "../state/transcript";

const nearEnd = 40;

/** Sticks to the end while the person is there, and otherwise holds their place as rows come above. */
export function useScrolling(chat: Transcript) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [away, setAway] = useState(false);
  const anchor = chat.pinned.value ? null : firstInView(scroller.current);
  const anchorTop = anchor?.getBoundingClientRect().top ?? 0;

  const stick = () => {
    const view = scroller.current;
    if (!view || !chat.pinned.value) return;
    view.scrollTop = view.scrollHeight;
    lastTop.current = view.scrollTop;
  };
  const measure = () => {
    const view = scroller.current;
    if (!view) return;
    const gap = view.scrollHeight - view.scrollTop - view.clientHeight;
    const atEnd = gap < nearEnd && !chat.hasNewer.value;
    if (view.scrollTop < lastTop.current && gap > 2) chat.pinned.value = false;
    else if (atEnd && !chat.match.value) chat.pinned.value = true;
    lastTop.current = view.scrollTop;
    setAway(!atEnd && !chat.pinned.value);
  };
  /** A row that is opened grows downwards, and stays under the pointer. */
  const holdStill = ({ target }: Event) => {
    if (target instanceof Element && target.closest(".fold button")) chat.pinned.value = false;
  };
  useLayoutEffect(() => {
    if (anchor?.isConnected) scroller.current?.scrollBy(0, anchor.getBoundingClientRect().top - anchorTop);
    stick();
  });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      stick();
      measure();
    });
    for (const element of [scroller.current, content.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => chat.match.subscribe((match) => match || measure()), []);
  return { away, content, scroller: { ref: scroller, onScroll: measure, onClickCapture: holdStill } };
}

function firstInView(view: Element | null) {
  const top = view?.getBoundingClientRect().top ?? 0;
  return [...(view?.querySelectorAll("[data-seq]") ?? [])].find((row) => row.getBoundingClientRect().bottom > top);
}
