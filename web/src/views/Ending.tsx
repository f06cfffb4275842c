// The dialogs that stop or delete a chat, or its whole tree.
import { TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import type { Summary } from "../protocol";
import { writtenOf } from "../state/comments";
import { call } from "../state/connection";
import { draftOf } from "../state/drafts";
import { purge } from "../state/saved";
import { teamOf } from "../state/teams";
import { go, route } from "../state/ui";
import { Checkbox } from "./controls";
import { Form } from "./Form";

const namedHelpers = 8;

function namesOf(team: Summary[]) {
  const names = team.slice(0, namedHelpers).map(({ name }) => name);
  return names.join(", ") + (team.length > namedHelpers ? ` and ${team.length - namedHelpers} more` : "");
}

export const Stop = ({ chat }: { chat: Summary }) => (
  <Form
    title={`Stop ${chat.name}?`}
    action="Stop"
    look="primary danger"
    submit={() => call("_acpmux/kill", { sessionId: chat.sessionId })}
  >
    <p class="muted">This ends its agent. The next message resumes the conversation.</p>
    <EndsWorkflows chats={[chat]} />
  </Form>
);

export function StopTree({ chat }: { chat: Summary }) {
  const team = teamOf(chat);
  return (
    <Form
      title={`Stop ${chat.name} and its ${count(team.length, "helper")}?`}
      action="Stop all"
      look="primary danger"
      submit={() => call("_acpmux/kill", { sessionId: chat.sessionId, tree: true })}
    >
      <p class="muted">This ends its agent and those of {namesOf(team)}. Each goes on with your next message to it.</p>
      <EndsWorkflows chats={[chat, ...team]} />
    </Form>
  );
}

export function Delete({ chat }: { chat: Summary }) {
  const [tree, setTree] = useState(false);
  const team = teamOf(chat);
  const doomed = tree ? [chat, ...team] : [chat];
  const submit = async () => {
    const gone = await purge(chat.sessionId, tree);
    const open = route.value.get("chat") ?? "";
    const { text, attachments } = draftOf(open);
    // A draft and comments are shown only in their chat.
    if (gone.includes(open) && !text.value && attachments.value.length + writtenOf(open).length === 0) go("");
  };
  return (
    <Form title={`Delete ${chat.name}?`} action={tree ? "Delete all" : "Delete"} look="primary danger" submit={submit}>
      <p class="muted">This ends its agent and erases its transcript. It cannot be undone.</p>
      {team.length > 0 && (
        <Checkbox name="tree" label={`Also delete its ${count(team.length, "helper")}`} hint={namesOf(team)} onChange={setTree} />
      )}
      {doomed.some(({ worktree }) => worktree) && (
        <p class="muted">Work that has not landed is saved under a git ref, which is then shown.</p>
      )}
      <EndsWorkflows chats={doomed} />
    </Form>
  );
}

export function EndsWorkflows({ chats }: { chats: Summary[] }) {
  const running = chats.reduce((sum, { workflows = 0 }) => sum + workflows, 0);
  if (running === 0) return null;
  return (
    <p class="callout warning" data-testid="ends-workflows">
      <TriangleAlert />
      <span>It also ends {count(running, "running workflow")}.</span>
    </p>
  );
}
