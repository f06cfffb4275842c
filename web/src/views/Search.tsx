// The sidebar's field, and the rows of all chats that hold its text.
import { useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { Search, TriangleAlert, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import { age, exactly } from "../format";
import type { Hit, Summary } from "../protocol";
import { chatsById } from "../state/chats";
import { answer, answered, hasMore, hitLink, search, searchFurther, type, typed, wanted } from "../state/search";
import { chatLink, drawer, go, now, route } from "../state/ui";
import { focusComposer } from "./Composer";
import { Button } from "./controls";
import { pressed, roam, useKeys } from "./keys";
import { visible } from "./visible";

const fieldId = "search";
const results = ".chats li > a";
/** So many characters are shown ahead of a match, so that it stays within its two lines. */
const lead = 24;
const namedGaps = 3;

const fromField = (event: KeyboardEvent) => event.target instanceof HTMLInputElement;

function leave() {
  type("");
  drawer.value = false;
  focusComposer();
}

/** The results stay, for the next hit. */
function open(hit: Hit) {
  drawer.value = false;
  go(hitLink(hit));
}

/** Takes the keys of the field and of its results. */
export function searchKey(event: KeyboardEvent) {
  const field = document.getElementById(fieldId);
  const all = [...document.querySelectorAll<HTMLElement>(results)];
  const at = all.indexOf(event.target as HTMLElement);
  if (event.isComposing || event.altKey || event.ctrlKey || event.metaKey || (at < 0 && !fromField(event))) return;
  if (event.key === "Escape") {
    event.preventDefault();
    leave();
  } else if (at < 0) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    (all.find((result) => result.matches(".hit[aria-current=true]")) ?? all[0])?.focus();
  } else if (at === 0 && event.key === "ArrowUp") {
    event.preventDefault();
    field?.focus();
  } else if (/^(\S|Backspace|Process)$/u.test(event.key)) field?.focus();
  else roam(event, results, ".chats");
}

/** `first` is the chat whose name fits best, which Enter prefers to any hit. */
export function SearchField({ first }: { first?: Summary }) {
  const input = useRef<HTMLInputElement>(null);
  /** The text on which Enter was pressed. It may outrun the daemon, and must not take a hit of fewer letters. */
  const entered = useSignal("");
  useKeys({
    "Mod+KeyK": () => {
      if (!input.current?.checkVisibility()) drawer.value = true;
      // The field must have the focus before the next key, which is sooner than the page is drawn again.
      input.current?.closest(".app")?.setAttribute("data-drawer", String(drawer.value));
      if (input.current?.matches(":focus")) void search();
      input.current?.select();
    },
  });
  useSignalEffect(() => {
    if (!entered.value || !answered.value) return;
    const hit = entered.value === wanted.value && answer.value?.matches?.[0];
    if (hit || !answer.value?.progress) entered.value = "";
    if (hit) open(hit);
  });
  const key = (event: KeyboardEvent) => {
    if (!pressed(event, "Enter")) return;
    event.preventDefault();
    if (!first) {
      entered.value = wanted.value;
      return;
    }
    go(chatLink(first.sessionId));
    leave();
  };
  const clear = () => {
    type("");
    input.current?.focus();
  };
  return (
    <search class="filter" aria-label="All chats">
      <Search />
      <input
        id={fieldId}
        ref={input}
        aria-label="Search all chats"
        aria-keyshortcuts="Control+K Meta+K"
        placeholder="Search all chats"
        autocomplete="off"
        autocapitalize="off"
        enterkeyhint="search"
        spellcheck={false}
        value={typed.value}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={key}
        onFocus={search}
        onBlur={() => (entered.value = "")}
      />
      {typed.value && <Button icon={X} label="Clear the search" look="small" onClick={clear} />}
    </search>
  );
}

export function Hits() {
  const found = answer.value;
  const { matches, total = 0, progress, unreachable, outdated, damaged, failure } = found ?? {};
  const counted = total > 0 ? exactly(total, "hit") : "No hits";
  return (
    <section class="hits" aria-label="Hits" aria-busy={!answered.value} data-testid="hits">
      <h2 class="group">
        <span class="grow">In what was said</span>
        <span role="status">{!found ? "Searching…" : !failure && `${counted}${progress ? " so far" : ""}`}</span>
      </h2>
      {progress && (
        <label class="remark">
          Reading the chats once
          <progress value={progress.done} max={progress.total} />
        </label>
      )}
      <LeftOut why="Out of reach" names={unreachable} />
      <LeftOut why="On an older release" names={outdated} />
      <LeftOut why="Damaged" names={damaged?.map(({ name }) => name)} />
      {failure && (
        <p class="callout failure" role="alert">
          {failure}
        </p>
      )}
      <ul>
        {matches?.map((hit) => (
          <Item key={`${hit.sessionId} ${hit.seq}`} hit={hit} />
        ))}
      </ul>
      {found && hasMore(found) && <Button onClick={searchFurther}>Show more hits</Button>}
    </section>
  );
}

const LeftOut = ({ why, names }: { why: string; names?: string[] }) =>
  names && (
    <p class="remark unreachable" data-testid="not-searched" title={names.join(", ")}>
      <TriangleAlert />
      <span>
        {why}, so hits may be missing: {names.slice(0, namedGaps).join(", ")}
        {names.length > namedGaps && ` and ${names.length - namedGaps} more`}
      </span>
    </p>
  );

function Item({ hit }: { hit: Hit }) {
  const minute = useComputed(() => Math.floor(now.value / 20_000) * 20_000);
  const { name, archived } = chatsById.value.get(hit.sessionId) ?? hit;
  const before = [...hit.before];
  const current = route.value.get("chat") === hit.sessionId && route.value.get("row") === `${hit.seq}`;
  // The link may be the present one, which a browser does not follow again.
  const click = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(hit);
  };
  return (
    <li>
      <a class="hit" href={hitLink(hit)} aria-current={current} data-testid="hit" onClick={click}>
        <span class="title">
          <span class="name clip">{name}</span>
          {archived && <span class="badge">Archived</span>}
          <time title={new Date(hit.at).toLocaleString()}>{age(minute.value - hit.at)}</time>
        </span>
        <span class="snippet">
          {before.length > lead && "…"}
          {visible(before.slice(-lead).join(""))}
          <mark>{visible(hit.text)}</mark>
          {visible(hit.after)}
        </span>
      </a>
    </li>
  );
}
