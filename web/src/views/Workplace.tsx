// Where a chat works: the fields that give it a worktree, and the dialogs that fork it into one or move it.
import { TriangleAlert } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { Fleet, Summary } from "../protocol";
import { hostOf } from "../state/absence";
import { chats, chatsById } from "../state/chats";
import { call } from "../state/connection";
import { enter } from "../state/maker";
import { report, route } from "../state/ui";
import { Checkbox } from "./controls";
import { Form } from "./Form";

const namedChats = 3;

/** A chat's folder, or for one in a worktree the same folder of the main checkout. */
export const homeFolderOf = ({ cwd, worktree }: Summary) =>
  worktree && within(cwd, worktree.path) ? worktree.repository + cwd.slice(worktree.path.length) : cwd;

const within = (inner: string, outer: string) => `${inner}/`.startsWith(`${outer}/`);

/** The chats that are not stopped and work in a folder of a repository, or above or below it. */
function sharersOf(host: string, typed: string) {
  const folder = typed.trim().replace(/\/+$/, "");
  // The home of the chat's machine is not known here.
  const asTyped = (cwd: string) => (folder.startsWith("~") ? cwd.replace(/^\/(root|(home|Users)\/[^/]+)/, "~") : cwd);
  return chats.value.filter(({ sessionId, status, baseCommit, cwd, worktree }) => {
    if (!folder || hostOf(sessionId) !== host || status === "closed" || !baseCommit) return false;
    return within(folder, asTyped(worktree?.path ?? cwd)) || (!worktree && folder !== "~" && within(asTyped(cwd), folder));
  });
}

/** The chats whose folders a new one is likely to want, the open one first. */
export function recentChats() {
  const open = chatsById.value.get(route.value.get("chat") ?? "");
  return [...(open ? [open] : []), ...chats.value];
}

export function HostField({ onChange }: { onChange(host: string): void }) {
  const [fleet, setFleet] = useState<Fleet>();
  useEffect(() => void call("_acpmux/fleet/hosts", {}).then(setFleet, report), []);
  if (!fleet?.hosts.length) return null;
  return (
    <label>
      Machine
      <select name="host" onChange={(event) => onChange(event.currentTarget.value)}>
        <option value="">{fleet.name} (this one)</option>
        {fleet.hosts.map(({ name, reachable }) => (
          <option key={name} value={name} disabled={!reachable}>
            {reachable ? name : `${name} (unreachable)`}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TeamFieldsProps {
  host: string;
  folder: string;
  worktree?: boolean;
  lead?: boolean;
}

export function TeamFields({ host, folder, worktree: initial = false, lead }: TeamFieldsProps) {
  const [worktree, setWorktree] = useState(initial);
  // The chat that this dialog makes is listed before the dialog closes.
  const [before] = useState(() => new Set(chats.value.map(({ sessionId }) => sessionId)));
  const sharers = worktree ? [] : sharersOf(host, folder).flatMap(({ sessionId, name }) => (before.has(sessionId) ? name : []));
  const rest = sharers.length - namedChats;
  return (
    <>
      <div class="pair">
        <Checkbox
          name="worktree"
          label="Own worktree"
          hint="On a branch, to land later"
          initial={initial}
          onChange={setWorktree}
        />
        <Checkbox name="lead" label="Lead" hint="Can start helpers" initial={lead} />
      </div>
      {worktree && (
        <label>
          Base
          <input name="base" placeholder="What is checked out" autocomplete="off" autocapitalize="off" />
        </label>
      )}
      {sharers.length > 0 && (
        <p class="callout warning" role="status" data-testid="shared-checkout">
          <TriangleAlert />
          <span>
            {sharers.slice(0, namedChats).join(", ")}
            {rest > 0 && ` and ${rest} more`} {sharers.length === 1 ? "works" : "work"} in this checkout too. A worktree keeps
            their changes apart.
          </span>
        </p>
      )}
    </>
  );
}

export function Fork({ chat }: { chat: Summary }) {
  const submit = async ({ name, worktree, base, lead }: Record<string, string>) => {
    const acpmux = { name, worktree: Boolean(worktree), base };
    const fork = await call("session/fork", { sessionId: chat.sessionId, _meta: { acpmux } });
    if (lead || chat.lead) await call("_acpmux/set_lead", { sessionId: fork.sessionId, lead: Boolean(lead) }).catch(report);
    enter(fork);
  };
  return (
    <Form title={`Fork ${chat.name}`} action="Fork" submit={submit}>
      <label>
        Name
        <input name="name" placeholder={`${chat.name.split("/").pop()}-fork`} autocomplete="off" autocapitalize="off" />
      </label>
      <TeamFields host={hostOf(chat.sessionId)} folder={chat.cwd} worktree lead={chat.lead} />
    </Form>
  );
}

export const Move = ({ chat }: { chat: Summary }) => (
  <Form
    title={`Move ${chat.name}`}
    action="Move"
    submit={({ cwd = "" }) => call("_acpmux/set_cwd", { sessionId: chat.sessionId, cwd })}
  >
    <label>
      Folder
      <input name="cwd" required defaultValue={homeFolderOf(chat)} autocomplete="off" autocapitalize="off" />
      <span class="hint">The conversation goes on there. No file is moved.</span>
    </label>
  </Form>
);
