import { File, Folder } from "lucide-preact";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { CompleteCommand, type Completion, type Completions as Found } from "../protocol";
import { coalesce } from "../state/coalesce";
import { call, online } from "../state/connection";
import { draftOf } from "../state/drafts";
import { completed, type Mention, mentionAt } from "../state/mention";
import { explain } from "../state/ui";
import { visible } from "./visible";

interface Offer extends Found {
  to: Mention;
  failure?: string;
}

const listId = "completions";
const sameWord = (a?: Mention, b?: Mention) => a?.kind === b?.kind && a?.start === b?.start;

/** Asks the daemon about the latest mention, one request at a time. Until it answers, the last offer for that word stands. */
function useOffer(sessionId: string, mention?: Mention) {
  const [offer, setOffer] = useState<Offer>();
  const latest = useRef(mention);
  latest.current = mention;
  const ask = useMemo(
    () =>
      coalesce(async () => {
        const to = latest.current;
        if (!to) return setOffer(undefined);
        const found = await call("_acpmux/complete", { sessionId, kind: to.kind, query: to.query }).catch((error) => ({
          items: [],
          failure: explain(error),
        }));
        setOffer({ ...found, to });
      }),
    [sessionId],
  );
  useLayoutEffect(() => void ask(), [mention?.kind, mention?.start, mention?.query, online.value]);
  return mention && sameWord(offer?.to, mention) ? offer : undefined;
}

/** Completes what is typed in the composer's field. */
export function useCompletions(chatId: string, area: RefObject<HTMLTextAreaElement | null>) {
  const { text } = draftOf(chatId);
  const [caret, setCaret] = useState<number>();
  const [dismissed, setDismissed] = useState<Mention>();
  const [chosen, setChosen] = useState<string>();
  const [awaited, setAwaited] = useState<string>();
  const typed = caret === undefined ? undefined : mentionAt(text.value, Math.min(caret, text.value.length));
  const mention = sameWord(typed, dismissed) ? undefined : typed;
  const offer = useOffer(chatId, mention);
  const items = offer?.items ?? [];
  const current = offer?.to.query === mention?.query;
  const active = Math.max(
    items.findIndex(({ name }) => name === chosen),
    0,
  );

  const follow = () => {
    const field = area.current;
    setCaret(field?.matches(":focus") && field.selectionStart === field.selectionEnd ? field.selectionEnd : undefined);
  };
  const accept = (item?: Completion) => {
    if (!mention || !item || !area.current) return;
    const next = completed(text.value, mention, item.name);
    area.current.value = text.value = next.text;
    area.current.setSelectionRange(next.caret, next.caret);
    follow();
  };
  useLayoutEffect(() => {
    if (!typed) setDismissed(undefined);
    setChosen(undefined);
  }, [typed?.query]);
  useLayoutEffect(() => {
    if (awaited === undefined || (mention && !current)) return;
    setAwaited(undefined);
    if (awaited === mention?.query) accept(items[active]);
  });

  /** Says whether the key was the list's. */
  const takesKey = (event: KeyboardEvent) => {
    if (!mention || items.length === 0 || event.isComposing) return false;
    if (event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false;
    // A key that outruns the daemon must not take a match of fewer letters.
    const acceptActive = () => (current ? accept(items[active]) : setAwaited(mention.query));
    const step = (by: number) => setChosen(items.at((active + by) % items.length)?.name);
    const typedInFull = chosen === undefined && items.some(({ name }) => name === mention.query);
    const act = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      Tab: acceptActive,
      Enter: typedInFull ? undefined : acceptActive,
      Escape: () => setDismissed(mention),
    }[event.key];
    if (!act) return false;
    event.preventDefault();
    event.stopPropagation();
    act();
    return true;
  };
  const open = items.length > 0;
  return {
    follow,
    takesKey,
    field: {
      "aria-autocomplete": "list" as const,
      "aria-controls": open ? listId : undefined,
      "aria-activedescendant": open ? `${listId}-${active}` : undefined,
      onFocus: follow,
      onBlur: () => setCaret(undefined),
      onKeyUp: follow,
      onClick: follow,
    },
    list: offer && <List offer={offer} active={active} onPick={accept} />,
  };
}

function List({ offer, active, onPick }: { offer: Offer; active: number; onPick(item: Completion): void }) {
  const commands = offer.to.kind === CompleteCommand;
  const items = offer.items ?? [];
  const remark = offer.failure ?? (offer.partial && "This folder is too large to be searched whole.");
  useEffect(() => document.getElementById(`${listId}-${active}`)?.scrollIntoView({ block: "nearest" }), [active, offer]);
  if (items.length === 0 && !remark) return null;
  return (
    <div class="completions" data-testid="completions">
      <div id={listId} role="listbox" tabIndex={-1} aria-label={commands ? "Commands" : "Files"} onMouseDown={keepFocus}>
        {items.map((item, i) => (
          <button
            type="button"
            key={item.name}
            id={`${listId}-${i}`}
            role="option"
            tabIndex={-1}
            aria-selected={i === active}
            onClick={() => onPick(item)}
          >
            {commands ? <Command {...item} /> : <Path path={item.name} />}
          </button>
        ))}
      </div>
      {remark && <p role="status">{remark}</p>}
    </div>
  );
}

const keepFocus = (event: Event) => event.preventDefault();

const Command = ({ name, hint, description }: Completion) => (
  <>
    <strong class="clip">/{visible(name)}</strong>
    {hint && <code class="muted clip">{visible(hint)}</code>}
    <span class="muted clip grow">{visible(description)}</span>
  </>
);

function Path({ path }: { path: string }) {
  const baseAt = path.lastIndexOf("/", path.length - 2) + 1;
  return (
    <>
      {path.endsWith("/") ? <Folder /> : <File />}
      <strong class="clip">{visible(path.slice(baseAt))}</strong>
      <span class="muted clip grow">{visible(path.slice(0, baseAt))}</span>
    </>
  );
}
