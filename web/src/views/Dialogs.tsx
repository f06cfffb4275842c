import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Fleet, HarnessList, Summary } from "../protocol";
import { chats, chatsById } from "../state/chats";
import { policies } from "../state/choices";
import { call } from "../state/connection";
import { chatLink, dialog, explain, go, report, route } from "../state/ui";
import { Button, Options } from "./controls";

export function Dialogs() {
  const open = dialog.value;
  if (!open) return null;
  if (open.kind === "new") return <NewChat />;
  return open.kind === "rename" ? <Rename chat={open.chat} /> : <Delete chat={open.chat} />;
}

interface FormProps {
  title: string;
  action: string;
  look?: string;
  submit(fields: Record<string, string>): Promise<unknown>;
  children: ComponentChildren;
}

function Form({ title, action, look = "primary", submit, children }: FormProps) {
  const element = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = () => element.current?.close();
  const send = (form: HTMLFormElement) => {
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    setBusy(true);
    submit(Object.fromEntries(fields))
      .then(close, (error) => (element.current ? setFailure(explain(error)) : report(error)))
      .finally(() => setBusy(false));
  };
  return (
    <dialog ref={element} aria-label={title} onClose={() => (dialog.value = undefined)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send(event.currentTarget);
        }}
      >
        <h2>{title}</h2>
        {children}
        {failure && (
          <p class="callout failure" role="alert">
            {failure}
          </p>
        )}
        <footer>
          <Button look="outline" onClick={close}>
            Cancel
          </Button>
          <button type="submit" class={`button ${look}`} disabled={busy}>
            {action}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

const hostOf = ({ sessionId }: Summary) => sessionId.slice(0, Math.max(sessionId.indexOf("/"), 0));

function NewChat() {
  const [harnesses, setHarnesses] = useState<Partial<HarnessList>>({});
  useEffect(() => void call("_acpmux/harnesses", {}).then(setHarnesses, report), []);
  const [fleet, setFleet] = useState<Fleet>({ name: "", connected: false, hosts: [] });
  useEffect(() => void call("_acpmux/fleet/hosts", {}).then(setFleet, report), []);
  const [recent] = useState(() => {
    const open = chatsById.value.get(route.value.get("chat") ?? "");
    return [...(open ? [open] : []), ...chats.value];
  });
  const [host, setHost] = useState("");
  const folders = [...new Set(recent.filter((chat) => hostOf(chat) === host).map((chat) => chat.cwd))].slice(0, 20);
  // Another machine's harnesses are not listed here, but its chats show those in use.
  const usual = host ? undefined : harnesses.defaultHarness;
  const used = recent.filter((chat) => host && hostOf(chat) === host).map((chat) => chat.harness);
  const others = [...new Set([...used, ...Object.keys(harnesses.harnesses ?? {})])].filter((id) => id !== usual);
  const create = async ({ cwd = "", ...acpmux }: Record<string, string>) => {
    const { sessionId } = await call("session/new", { cwd, mcpServers: [], _meta: { acpmux } });
    go(chatLink(sessionId));
  };
  return (
    <Form title="New chat" action="Create" submit={create}>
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
          placeholder="/path/to/project"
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
          <select name="harness">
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
    </Form>
  );
}

const Rename = ({ chat: { sessionId, name } }: { chat: Summary }) => (
  <Form title="Rename chat" action="Rename" submit={({ newName = "" }) => call("_acpmux/rename", { sessionId, newName })}>
    <label>
      Name
      <input name="newName" required defaultValue={name.split("/").pop()} onFocus={(event) => event.currentTarget.select()} />
    </label>
  </Form>
);

function Delete({ chat: { sessionId, name } }: { chat: Summary }) {
  const purge = async () => {
    await call("_acpmux/kill", { sessionId, purge: true });
    if (route.value.get("chat") === sessionId) go("");
  };
  return (
    <Form title={`Delete ${name}?`} action="Delete" look="primary danger" submit={purge}>
      <p class="muted">This ends its agent and erases its transcript. It cannot be undone.</p>
    </Form>
  );
}
