import { useEffect, useState } from "preact/hooks";
import type { HarnessList, Summary } from "../protocol";
import { hostOf } from "../state/absence";
import { chatsById } from "../state/chats";
import { policies } from "../state/choices";
import { call } from "../state/connection";
import { ChatMaker, enter } from "../state/maker";
import { dialog, report } from "../state/ui";
import { Adopt } from "./Adopt";
import { Options } from "./controls";
import { Delete, Stop, StopTree } from "./Ending";
import { Form } from "./Form";
import { Land } from "./Land";
import { Export, HandOff } from "./Leaving";
import { NotificationsDialog } from "./Notifications";
import { Prune } from "./Prune";
import { RaiseBudget, readBudget, Spending, SpendingFields } from "./Spending";
import { EditTags, readTags, TagsField } from "./Tidying";
import { Fork, HostField, homeFolderOf, Move, recentChats, TeamFields } from "./Workplace";

export function Dialogs() {
  const open = dialog.value;
  if (!open) return null;
  if (!("chat" in open)) {
    const View = { new: NewChat, adopt: Adopt, prune: Prune, notifications: NotificationsDialog }[open.kind];
    return <View />;
  }
  const View = {
    rename: Rename,
    tags: EditTags,
    fork: Fork,
    move: Move,
    land: Land,
    export: Export,
    handOff: HandOff,
    stop: Stop,
    stopTree: StopTree,
    delete: Delete,
    spending: Spending,
    raise: RaiseBudget,
  }[open.kind];
  return <View chat={chatsById.value.get(open.chat.sessionId) ?? open.chat} />;
}

function NewChat() {
  const [recent] = useState(recentChats);
  const [host, setHost] = useState("");
  const { harnesses = {}, defaultHarness: usual, defaults } = useHarnesses(host);
  const [typed, setTyped] = useState<string>();
  const [maker] = useState(() => new ChatMaker());
  const folders = [...new Set(recent.filter((chat) => hostOf(chat.sessionId) === host).map(homeFolderOf))].slice(0, 20);
  const others = Object.keys(harnesses).filter((id) => id !== usual);
  const create = async ({ cwd = "", budget = "", tags = "", worktree, lead, ...options }: Record<string, string>) => {
    const team = { worktree: Boolean(worktree), lead: Boolean(lead) };
    const opened = await maker.make(cwd, { ...options, ...team, tags: readTags(tags), budgetUsd: readBudget(budget) });
    if (!opened) return;
    // The config's agentTools outranks the request.
    if (defaults?.lead && !lead) await call("_acpmux/set_lead", { sessionId: opened.sessionId, lead: false }).catch(report);
    enter(opened);
  };
  return (
    <Form title="New chat" action="Create" submit={create} cancel={() => maker.cancel()}>
      <HostField
        onChange={(chosen) => {
          setHost(chosen);
          setTyped(undefined);
        }}
      />
      <label>
        Folder
        <input
          key={host}
          name="cwd"
          required
          list="folders"
          defaultValue={folders[0]}
          onInput={(event) => setTyped(event.currentTarget.value)}
          placeholder="~/project"
          autocapitalize="off"
        />
      </label>
      <datalist id="folders">
        <Options choices={folders.map((value) => ({ value, name: value }))} />
      </datalist>
      <div class="pair">
        <label>
          Name
          <input name="name" placeholder="The folder's name" autocomplete="off" autocapitalize="off" />
        </label>
        <TagsField label="Tags" />
      </div>
      <div class="pair">
        <label>
          Agent
          <select key={host} name="harness">
            <option value="">{usual || "Default"}</option>
            <Options choices={others.map((value) => ({ value, name: value }))} />
          </select>
        </label>
        <label>
          Policy
          <select name="policy">
            <option value="">Default</option>
            <Options choices={policies()} />
          </select>
        </label>
      </div>
      <TeamFields host={host} folder={typed ?? folders[0] ?? ""} lead={defaults?.lead} />
      <SpendingFields />
    </Form>
  );
}

function useHarnesses(host: string): Partial<HarnessList> {
  const [byHost, setByHost] = useState(new Map<string, HarnessList>());
  useEffect(() => {
    call("_acpmux/harnesses", { host }).then((list) => setByHost((known) => new Map(known).set(host, list)), report);
  }, [host]);
  return byHost.get(host) ?? {};
}

const Rename = ({ chat: { sessionId, name } }: { chat: Summary }) => (
  <Form title="Rename chat" action="Rename" submit={({ newName = "" }) => call("_acpmux/rename", { sessionId, newName })}>
    <label>
      Name
      <input name="newName" required defaultValue={name.split("/").pop()} onFocus={(event) => event.currentTarget.select()} />
    </label>
  </Form>
);
