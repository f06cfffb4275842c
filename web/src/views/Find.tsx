import { ChevronDown, ChevronUp, Search, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Found as Answer, Match } from "../protocol";
import { coalesce } from "../state/coalesce";
import type { Transcript } from "../state/transcript";
import { reportIfOnline } from "../state/ui";
import { focusComposer } from "./Composer";
import { Button } from "./controls";
import { clearHighlights, highlight, scrollToRange } from "./highlight";
import { pressed } from "./keys";

const typingPause = 150;
const restFactor = 4;

interface Found {
  matches: Match[];
  total: number;
  at: number;
}

export function Find({ chat, focus, onClose }: { chat: Transcript; focus: number; onClose(): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [found, setFound] = useState<Found>();
  const [steps, setSteps] = useState(0);
  useLayoutEffect(() => input.current?.select(), [focus]);
  useEffect(
    () => (text ? keepSearching(chat, text, (answer) => setFound((was) => placed(answer, was))) : setFound(undefined)),
    [text],
  );

  const wanted = found?.matches[found.at];
  // A new count of the same match leaves the view alone, and a step always brings the match back.
  useEffect(() => {
    if (wanted) chat.show(wanted).catch(reportIfOnline);
    else chat.endFind();
  }, [wanted?.seq, wanted?.nth, wanted?.text, steps]);
  useHighlights(chat);

  const step = (by: number) => {
    setFound((was) => (was?.matches.length ? { ...was, at: (was.at + by + was.matches.length) % was.matches.length } : was));
    setSteps((taken) => taken + 1);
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
        data-repeats
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={key}
      />
      <output class="muted" data-testid="find-count">
        {found &&
          (wanted ? `${found.at + 1} of ${found.matches.length}${found.total > found.matches.length ? "+" : ""}` : "No matches")}
      </output>
      <Button icon={ChevronUp} label="Previous match" repeats disabled={!wanted} onClick={() => step(-1)} />
      <Button icon={ChevronDown} label="Next match" repeats disabled={!wanted} onClick={() => step(1)} />
      <Button icon={X} label="Close find" onClick={close} />
    </search>
  );
}

/** Stays at the match that it was at, or goes to the first after it. */
function placed(answer: Answer, was?: Found): Found {
  const matches = answer.matches ?? [];
  const { seq = 0, nth = 0, text = "" } = was?.matches[was.at] ?? {};
  const at = matches.findIndex(
    (match) => match.text.toLowerCase() === text.toLowerCase() && (match.seq - seq || match.nth - nth) >= 0,
  );
  return { matches, total: answer.total, at: Math.max(at, 0) };
}

/** Searches anew as the chat changes, until the returned function is called. A search reads the whole log, so it then rests. */
function keepSearching(chat: Transcript, text: string, take: (answer: Answer) => void) {
  let wanted = true;
  let rest = typingPause;
  const search = coalesce(async () => {
    await new Promise((resolve) => setTimeout(resolve, rest));
    if (!wanted) return;
    const began = performance.now();
    const answer = await chat.call("_acpmux/find", { text }).catch(reportIfOnline);
    rest = Math.max(restFactor * (performance.now() - began), typingPause);
    if (answer && wanted) take(answer);
  });
  const stop = chat.revision.subscribe(search);
  return () => {
    wanted = false;
    stop();
  };
}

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
