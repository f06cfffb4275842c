import { ChevronDown, ChevronUp, Search, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Found as Answer, Match } from "../protocol";
import { coalesce } from "../state/coalesce";
import type { Transcript } from "../state/transcript";
import { reportIfOnline } from "../state/ui";
import { focusComposer } from "./Composer";
import { Button } from "./controls";
import { clearHighlights, highlight, scrollToRange } from "./highlight";
import { hasKeyboard, pressed } from "./keys";

const typingPause = 150;
const restFactor = 4;

interface Found {
  matches: Match[];
  total: number;
  at: number;
  /** Set while the last of the matches is a search's hit that the daemon has not listed: not yet, or past its limit. */
  unlisted?: boolean;
}

interface FindProps {
  chat: Transcript;
  /** Where a search of all chats has led. Each new object goes there again. */
  hit?: Match;
  focus: number;
  onClose(): void;
}

export function Find({ chat, hit, focus, onClose }: FindProps) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [found, setFound] = useState<Found>();
  const [steps, setSteps] = useState(0);
  useLayoutEffect(() => {
    if (focus > 0) input.current?.select();
  }, [focus]);
  useLayoutEffect(() => {
    if (!hit) return;
    setText(hit.text);
    setFound({ matches: [hit], total: 1, at: 0, unlisted: true });
    setSteps((taken) => taken + 1);
    if (hasKeyboard()) input.current?.focus();
  }, [hit]);
  useEffect(() => {
    if (text) return keepSearching(chat, text, (answer) => setFound((was) => placed(answer, was)));
  }, [text, hit]);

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
        onInput={({ currentTarget: { value } }) => {
          setText(value);
          if (!value) setFound(undefined);
        }}
        onKeyDown={key}
      />
      <output class="muted" data-testid="find-count">
        {found && counted(found)}
      </output>
      <Button icon={ChevronUp} label="Previous match" repeats disabled={!wanted} onClick={() => step(-1)} />
      <Button icon={ChevronDown} label="Next match" repeats disabled={!wanted} onClick={() => step(1)} />
      <Button icon={X} label="Close find" onClick={close} />
    </search>
  );
}

function counted({ matches, total, at, unlisted }: Found) {
  const listed = matches.length - Number(Boolean(unlisted));
  if (at < listed) return `${at + 1} of ${listed}${total > listed ? "+" : ""}`;
  if (!unlisted) return "No matches";
  return listed > 0 ? `Past the first ${listed}` : "";
}

/** Stays at the match that it was at, or goes to the first after it. */
function placed(answer: Answer, was?: Found): Found {
  const matches = answer.matches ?? [];
  const { total } = answer;
  const stood = was?.matches[was.at];
  if (!stood || stood.text.toLowerCase() !== matches[0]?.text.toLowerCase()) return { matches, total, at: 0 };
  const at = matches.findIndex(({ seq, nth }) => (seq - stood.seq || nth - stood.nth) >= 0);
  if (at < 0 && total > matches.length) return { matches: [...matches, stood], total, at: matches.length, unlisted: true };
  return { matches, total, at: Math.max(at, 0) };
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
