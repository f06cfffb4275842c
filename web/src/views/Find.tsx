import { ChevronDown, ChevronUp, Search, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Match } from "../protocol";
import { online } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { reportIfOnline } from "../state/ui";
import { focusComposer } from "./Composer";
import { Button } from "./controls";
import { clearHighlights, highlight, scrollToRange } from "./highlight";
import { pressed } from "./keys";

const typingPause = 150;

interface Found {
  matches: Match[];
  total: number;
  at: number;
}

export function Find({ chat, focus, onClose }: { chat: Transcript; focus: number; onClose(): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [found, setFound] = useState<Found>();
  useLayoutEffect(() => input.current?.select(), [focus]);

  // The end of a turn may bring more matches.
  const turnEnded = chat.detail.value?.lastTurn?.endedAt;
  useEffect(() => {
    if (!text) return setFound(undefined);
    let wanted = true;
    const search = async () => {
      const answer = await chat.call("_acpmux/find", { text });
      const matches = answer.matches ?? [];
      const kept = matches.findIndex((match) => same(match, chat.match.value));
      if (wanted) setFound({ matches, total: answer.total, at: Math.max(kept, 0) });
    };
    const timer = setTimeout(() => search().catch(reportIfOnline), typingPause);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [text, turnEnded, online.value]);

  const wanted = found?.matches[found.at];
  useEffect(() => {
    if (!wanted) chat.endFind();
    else if (!same(wanted, chat.match.value)) chat.show(wanted).catch(reportIfOnline);
  }, [wanted]);
  useHighlights(chat);

  const step = (by: number) => {
    if (found && wanted) setFound({ ...found, at: (found.at + by + found.matches.length) % found.matches.length });
  };
  const close = () => {
    onClose();
    focusComposer();
  };
  const key = (event: KeyboardEvent) => {
    if (pressed(event, "Enter")) step(event.shiftKey ? -1 : 1);
    if (pressed(event, "Escape")) close();
  };
  return (
    <search class="find">
      <Search />
      <input
        ref={input}
        aria-label="Find"
        placeholder="Find in chat"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={key}
      />
      <output class="muted" data-testid="find-count">
        {found &&
          (wanted ? `${found.at + 1} of ${found.matches.length}${found.total > found.matches.length ? "+" : ""}` : "No matches")}
      </output>
      <Button icon={ChevronUp} label="Previous match" disabled={!wanted} onClick={() => step(-1)} />
      <Button icon={ChevronDown} label="Next match" disabled={!wanted} onClick={() => step(1)} />
      <Button icon={X} label="Close find" onClick={close} />
    </search>
  );
}

const same = (a: Match, b?: Match) => a.seq === b?.seq && a.nth === b.nth && a.text === b.text;

function useHighlights(chat: Transcript) {
  const match = chat.match.value;
  useEffect(() => {
    const rows = document.querySelector(".rows");
    if (!match || !rows) return;
    // By the next frame the row has unfolded.
    const frame = requestAnimationFrame(() => scrollToRange(highlight(rows, match)));
    const observer = new MutationObserver(() => highlight(rows, match));
    observer.observe(rows, { subtree: true, childList: true, characterData: true });
    return () => {
      cancelAnimationFrame(frame);
      observer.disconnect();
      clearHighlights();
    };
  }, [match]);
  useEffect(() => () => chat.endFind(), []);
}
