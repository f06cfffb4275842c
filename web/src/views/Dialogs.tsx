import { useEffect, useState } from "preact/hooks";
import type { Fleet, HarnessList, Summary } from "../protocol";
import { hostOf } from "../state/absence";
import { chats, chatsById } from "../state/chats";
import { policies } from "../state/choices";
import { call } from "../state/connection";
import { ChatMaker, enter } from "../state/maker";
import { dialog, report, route } from "../state/ui";
import { Options } from "./controls";
import { Delete, Stop, StopTree } from "./Ending";
import { Form } from "./Form";
import { Land } from "./Land";
import { NotificationsDialog } from "./Notifications";
import { RaiseBudget, readBudget, Spending, SpendingFields } from "./Spending";
import { Fork, homeFolderOf, Move, TeamFields } from "./Workplace";

export function Dialogs() {
  const open = dialog.value;
  if (!open) return null;
  if (!("chat" in open)) return open.kind === "new" ? <NewChat /> : <NotificationsDialog />;
  const View = {
    rename: Rename,
    fork: Fork,
    move: Move,
    land: Land,
    stop: Stop,
    stopTree: StopTree,
    delete: Delete,
    spending: Spending,
    raise: RaiseBudget,
  }[open.kind];
  return <View chat={chatsById.value.get(open.chat.sessionId) ?? open.chat} />;
}

function NewChat() {
  const [fleet, setFleet] = useState<Fleet>({ name: "", connected: false, hosts: [] });
  useEffect(() => void call("_acpmux/fleet/hosts", {}).then(setFleet, report), []);
  const [recent] = useState(() => {
    const open = chatsById.value.get(route.value.get("chat") ?? "");
    return [...(open ? [open] : []), ...chats.value];
  });
  const [host, setHost] = useState("");
  const { harnesses = {}, defaultHarness: usual } = useHarnesses(host);
  const [typed, setTyped] = useState<string>();
  const [maker] = useState(() => new ChatMaker());
  const folders = [...new Set(recent.filter((chat) => hostOf(chat.sessionId) === host).map(homeFolderOf))].slice(0, 20);
  const others = Object.keys(harnesses).filter((id) => id !== usual);
  const create = async ({ cwd = "", budget = "", worktree, lead, ...options }: Record<string, string>) => {
    const team = { worktree: Boolean(worktree), lead: Boolean(lead) };
    const opened = await maker.make(cwd, { ...options, ...team, budgetUsd: readBudget(budget) });
    if (opened) enter(opened);
  };
  return (
    <Form title="New chat" action="Create" submit={create} cancel={() => maker.cancel()}>
      {fleet.hosts.length > 0 && (
        <label>
          Machine
          <select
            name="host"
            onChange={(event) => {
              setHost(event.currentTarget.value);
              setTyped(undefined);
            }}
          >
            <option value="">{fleet.name} (this one)</option>
            {fleet.hosts.map(({ name, reachable }) => (
              <option key={name} value={name} disabled={!reachable}>
                {reachable ? name : `${name} (unreachable)`}
              </option>
            ))}
          </select>
        </label>
      )}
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
      <label>
        Name
        <input name="name" placeholder="The folder's name" autocomplete="off" autocapitalize="off" />
      </label>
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
      <TeamFields host={host} folder={typed ?? folders[0] ?? ""} />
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
