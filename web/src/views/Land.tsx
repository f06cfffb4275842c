import { CircleAlert, CircleCheck, LoaderCircle, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { exactly } from "../format";
import { LandCheckFailed, type Landed, type Summary } from "../protocol";
import { hostOf } from "../state/absence";
import type { Changes } from "../state/changes";
import { local } from "../state/connection";
import { isUnderWay, type Landing, land, landings, type Refusal, setLanding } from "../state/landing";
import { send } from "../state/outbox";
import { hint, load } from "../state/storage";
import { chatLink, go } from "../state/ui";
import { Button, Checkbox, NeedsApp } from "./controls";
import { Form } from "./Form";
import { visible, visibleName } from "./visible";

export function Land({ chat }: { chat: Summary }) {
  const { base = "", repository } = chat.worktree ?? {};
  const memory = `land:${hostOf(chat.sessionId)}:${repository}`;
  const last = load<{ squash: boolean; check: string }>("localStorage", memory);
  const submit = async ({ squash, check = "" }: Record<string, string>) => {
    const options = { squash: Boolean(squash), check };
    hint(memory, options);
    void land(chat, options);
  };
  return (
    <Form title={`Land ${chat.name}${base && ` on ${visibleName(base)}`}`} action="Land" submit={submit}>
      <p class="muted">
        This commits what is left and tries the merge elsewhere. Only if that succeeds do the branch and your checkout of it move
        on.
      </p>
      {local.value ? (
        <label>
          Check
          <input name="check" defaultValue={last?.check} placeholder="None" autocomplete="off" autocapitalize="off" />
          <span class="hint">A shell command that must succeed on the merged files, such as make test.</span>
        </label>
      ) : (
        <NeedsApp what="a check before landing" />
      )}
      <Checkbox name="squash" initial={last?.squash} label="Squash into one commit" />
    </Form>
  );
}

const landedWords = ({ base, commit, files, unsigned }: Landed) =>
  files === 0
    ? `There was nothing to land on ${base}.`
    : `Landed ${exactly(files, "file")} on ${base}, now at ${commit.slice(0, 7)}${unsigned ? "; unsigned, since git could not sign" : ""}.`;

function standingOf({ check, landed, refusal }: Landing) {
  if (landed) return { Icon: CircleCheck, status: "completed", words: landedWords(landed) };
  if (refusal) return { Icon: CircleAlert, status: "failed", words: refusal.words };
  const words = `Landing${check ? `, with the check ${check}` : ""}… Closing this page cancels it.`;
  return { Icon: LoaderCircle, status: "running", words };
}

export function LandingCard({ chat: { sessionId }, changes }: { chat: Summary; changes: Changes }) {
  const landing = landings.value[sessionId];
  useEffect(() => {
    if (landing && !isUnderWay(landing)) void changes.refresh();
  }, [landing]);
  if (!landing) return null;
  const { Icon, status, words } = standingOf(landing);
  const underWay = isUnderWay(landing);
  return (
    <section class="landing" role="status" data-testid="landing" data-status={status}>
      <header>
        <Icon class={underWay ? "spin" : ""} />
        <p class="grow">{visible(words)}</p>
        {!underWay && <Button icon={X} label="Dismiss" look="small" onClick={() => setLanding(sessionId)} />}
      </header>
      {landing.refusal && <Obstacles chatId={sessionId} refusal={landing.refusal} />}
    </section>
  );
}

function Obstacles({ chatId, refusal }: { chatId: string; refusal: Refusal }) {
  const { words, reason, files = [], more, output, prompt } = refusal;
  const log = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [output]);
  const handOver = (text: string) => {
    send(chatId, { text, attachments: [] }, false);
    setLanding(chatId);
    go(chatLink(chatId));
  };
  const names = [...files.map(visibleName), ...(more ? [`and ${exactly(more, "more file")}`] : [])];
  return (
    <>
      {files.some((file) => !words.includes(file)) && reason !== LandCheckFailed && <pre>{names.join("\n")}</pre>}
      {output && <pre ref={log}>{visible(output)}</pre>}
      {prompt && (
        <Button look="primary small" onClick={() => handOver(prompt)}>
          Hand it to the agent
        </Button>
      )}
    </>
  );
}
