import { TriangleAlert } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { count } from "../format";
import type { Fleet, HarnessList, Summary } from "../protocol";
import { hostOf } from "../state/absence";
import { chats, chatsById } from "../state/chats";
import { policies } from "../state/choices";
import { call } from "../state/connection";
import { draftOf } from "../state/drafts";
import { ChatMaker } from "../state/maker";
import { chatLink, dialog, go, report, route } from "../state/ui";
import { Options } from "./controls";
import { Form } from "./Form";
import { NotificationsDialog } from "./Notifications";
import { RaiseBudget, readBudget, Spending, SpendingFields } from "./Spending";

export function Dialogs() {
  const open = dialog.value;
  if (!open) return null;
  if (!("chat" in open)) return open.kind === "new" ? <NewChat /> : <NotificationsDialog />;
  const View = { rename: Rename, stop: Stop, delete: Delete, spending: Spending, raise: RaiseBudget }[open.kind];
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
  const [maker] = useState(() => new ChatMaker());
  const folders = [...new Set(recent.filter((chat) => hostOf(chat.sessionId) === host).map((chat) => chat.cwd))].slice(0, 20);
  const others = Object.keys(harnesses).filter((id) => id !== usual);
  const create = async ({ cwd = "", budget = "", ...options }: Record<string, string>) => {
    const sessionId = await maker.make(cwd, { ...options, budgetUsd: readBudget(budget) });
    if (sessionId) go(chatLink(sessionId));
  };
  return (
    <Form title="New chat" action="Create" submit={create} cancel={() => maker.cancel()}>
      {fleet.hosts.length > 0 && (
        <label>
          Machine
          <select name="host" onChange={(event) => setHost(event.currentTarget.value)}>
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

const Stop = ({ chat }: { chat: Summary }) => (
  <Form
    title={`Stop ${chat.name}?`}
    action="Stop"
    look="primary danger"
    submit={() => call("_acpmux/kill", { sessionId: chat.sessionId })}
  >
    <p class="muted">This ends its agent. The next message resumes the conversation.</p>
    <EndsWorkflows chat={chat} />
  </Form>
);

function Delete({ chat }: { chat: Summary }) {
  const { sessionId, name } = chat;
  const purge = async () => {
    await call("_acpmux/kill", { sessionId, purge: true });
    const { text, attachments } = draftOf(sessionId);
    // A draft is shown only in its chat.
    if (route.value.get("chat") === sessionId && !text.value && attachments.value.length === 0) go("");
  };
  return (
    <Form title={`Delete ${name}?`} action="Delete" look="primary danger" submit={purge}>
      <p class="muted">This ends its agent and erases its transcript. It cannot be undone.</p>
      <EndsWorkflows chat={chat} />
    </Form>
  );
}

const EndsWorkflows = ({ chat: { workflows = 0 } }: { chat: Summary }) =>
  workflows > 0 && (
    <p class="callout warning" data-testid="ends-workflows">
      <TriangleAlert />
      <span>It also ends {count(workflows, "running workflow")}.</span>
    </p>
  );
