// The dialog that takes in one of Claude Code's own conversations.
import { Search } from "lucide-preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { age, exactly } from "../format";
import type { Conversation, ConversationList } from "../protocol";
import { hostOf } from "../state/absence";
import { CallError, call, local, whenOnline } from "../state/connection";
import { ChatMaker, enter } from "../state/maker";
import { chatLink, explain, go } from "../state/ui";
import { Button, NeedsApp, Radios } from "./controls";
import { Form } from "./Form";
import { visible, visibleName } from "./visible";
import { HostField, homeFolderOf, recentChats } from "./Workplace";

const title = "Adopt a conversation";
const listId = "conversations";
const maxListed = 10_000;
const pageRows = 100;

const watch = { value: "watch", name: "Watch", hint: "Follow it read-only, until you take it over" };
const ways = [{ value: "refuse", name: "Adopt", hint: "Go on with it here" }, watch];
const liveWays = [
  watch,
  { value: "fork", name: "Go on with a copy", hint: "The original goes its own way" },
  { value: "open", name: "Share it", hint: "Both add to it, and neither sees the other's turns" },
];

export const Adopt = () =>
  local.value ? (
    <Conversations />
  ) : (
    <Form title={title}>
      <NeedsApp what="adopting" />
    </Form>
  );

interface Listing extends Partial<ConversationList> {
  host: string;
  failure?: string;
}

const whyUnlisted = (error: unknown) =>
  error instanceof CallError && error.data.reason === "agent_spawn_failed"
    ? "Adopting needs Claude Code, and claude is not on this daemon's PATH. The demo never has it."
    : explain(error);

/** Lists a host's conversations, first those of the folder that a new chat there would get. Another `round` reads them again. */
function useListing(host: string, round: number) {
  const [listing, setListing] = useState<Listing>();
  useEffect(() => {
    const near = recentChats().find((chat) => hostOf(chat.sessionId) === host);
    let wanted = true;
    const stop = whenOnline(async () => {
      const asked = call("_acpmux/conversations", { host, cwd: near && homeFolderOf(near), limit: maxListed });
      const list = await asked.catch((error) => ({ failure: whyUnlisted(error) }));
      if (wanted) setListing({ ...list, host });
    });
    return () => {
      wanted = false;
      stop();
    };
  }, [host, round]);
  return listing?.host === host ? listing : undefined;
}

function fit(all: Conversation[], filter: string) {
  const words = filter.toLowerCase().split(/\s+/);
  return all.filter(({ firstWords, cwd, name = "", agentSessionId }) => {
    const text = `${firstWords} ${cwd} ${name}`.toLowerCase();
    return words.every((word) => text.includes(word) || agentSessionId.startsWith(word));
  });
}

function Conversations() {
  const [host, setHost] = useState("");
  const [round, setRound] = useState(0);
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(pageRows);
  const [picked, setPicked] = useState<string>();
  const [asked, setAsked] = useState("");
  const [maker] = useState(() => new ChatMaker());
  const listing = useListing(host, round);
  const fitting = fit(listing?.conversations ?? [], filter);
  const at = Math.max(
    fitting.findIndex(({ path }) => path === picked),
    0,
  );
  const chosen = fitting[at];
  const offered = chosen?.livePid ? liveWays : ways;
  const way = offered.find(({ value }) => value === asked)?.value ?? offered[0]?.value;
  const shown = fitting.slice(0, Math.max(limit, at + 1));
  useLayoutEffect(() => document.getElementById(`${listId}-${at}`)?.scrollIntoView({ block: "nearest" }), [at, filter]);

  const submit = async ({ name, cwd = "" }: Record<string, string>) => {
    if (!chosen) return;
    if (chosen.sessionId) return go(chatLink(chosen.sessionId));
    setPicked(chosen.path);
    const adopt = { agentSessionId: chosen.agentSessionId, ...(way === watch.value ? { watch: true } : { ifLive: way }) };
    try {
      const opened = await maker.make(cwd || chosen.cwd, { host, name, adopt });
      if (opened) enter(opened);
    } catch (error) {
      if (error instanceof CallError && error.data.reason === "adopt.live") setRound(round + 1);
      throw error;
    }
  };
  const key = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || event.isComposing) return;
    event.preventDefault();
    setPicked((fitting[at + by] ?? chosen)?.path);
  };
  const action = chosen?.sessionId ? "Open its chat" : way === watch.value ? "Watch" : "Adopt";
  return (
    <Form title={title} action={action} unready={!chosen} submit={submit} cancel={() => maker.cancel()}>
      <HostField onChange={setHost} />
      <label class="filter">
        <Search />
        <input
          role="combobox"
          aria-label="Filter conversations"
          aria-expanded="true"
          aria-controls={listId}
          aria-activedescendant={chosen && `${listId}-${at}`}
          placeholder="Filter by words, folder or id"
          autocomplete="off"
          autocapitalize="off"
          value={filter}
          onInput={(event) => {
            setFilter(event.currentTarget.value);
            setPicked(undefined);
          }}
          onKeyDown={key}
        />
      </label>
      <div class="conversations">
        <div id={listId} role="listbox" tabIndex={-1} aria-label="Claude Code's conversations">
          {shown.map((conversation, index) => (
            <button
              type="button"
              key={conversation.path}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === at}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => setPicked(conversation.path)}
            >
              <Described {...conversation} />
            </button>
          ))}
        </div>
        {fitting.length > shown.length && <Button onClick={() => setLimit(shown.length + pageRows)}>Show more</Button>}
        <p class="muted" role="status">
          {remarkOn(listing, fitting.length)}
        </p>
      </div>
      {chosen && !chosen.sessionId && (
        <>
          <Radios
            name="way"
            legend={chosen.livePid ? "Claude Code still has this conversation open" : "What to do with it"}
            choices={offered}
            value={way}
            onChange={setAsked}
          />
          <div class="pair">
            <label>
              Name
              <input name="name" placeholder="The folder's name" autocomplete="off" autocapitalize="off" />
            </label>
            <label>
              Folder
              <input name="cwd" placeholder="Its own" autocomplete="off" autocapitalize="off" />
            </label>
          </div>
        </>
      )}
    </Form>
  );
}

function remarkOn(listing: Listing | undefined, fitting: number) {
  if (!listing) return "Reading Claude Code's conversations…";
  const { failure, conversations, total = 0, configDir = "" } = listing;
  const listed = conversations?.length ?? 0;
  if (failure) return failure;
  if (total === 0) return `Claude Code has no conversations in ${visibleName(configDir)}.`;
  if (total > listed) return `Only the first ${exactly(listed, "conversation")} of ${total.toLocaleString("en")} are listed.`;
  return fitting === 0 ? "No conversation fits." : "";
}

const Described = ({ firstWords, cwd, updatedAt, livePid, name }: Conversation) => (
  <>
    <span class="words clip">{visible(firstWords) || "Nothing said"}</span>
    <time title={new Date(updatedAt).toLocaleString()}>{age(Date.now() - updatedAt)}</time>
    <span class="under">
      <span class="folder clip" title={visibleName(cwd)}>
        <bdi>{visibleName(cwd)}</bdi>
      </span>
      {name && <span class="badge clip">Chat {name}</span>}
      {Boolean(livePid) && (
        <span class="badge" data-status="running">
          Running
        </span>
      )}
    </span>
  </>
);
