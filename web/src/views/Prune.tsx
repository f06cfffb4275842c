// The dialog that lists the chats which have long been idle, and deletes them.
import { useEffect, useState } from "preact/hooks";
import { age, exactly } from "../format";
import { hostOf } from "../state/absence";
import { allChats, listed } from "../state/chats";
import { online } from "../state/connection";
import { prune, type Verdict } from "../state/pruning";
import { explain } from "../state/ui";
import { Options } from "./controls";
import { Form } from "./Form";
import { HostField } from "./Workplace";

const title = "Delete old chats";
const dayMs = 86_400_000;
const usualDays = "30";
const ages = [1, 7, 30, 90, 365].map((days) => ({ value: `${days}`, name: exactly(days, "day") }));

interface Preview {
  host: string;
  days: string;
  verdicts?: Verdict[];
  failure?: string;
}

function usePreview(host: string, days: string) {
  const [preview, setPreview] = useState<Preview>();
  useEffect(() => {
    if (!online.value || !listed.value) return;
    const outdated = new AbortController();
    const idleSince = Date.now() - Number(days) * dayMs;
    const old = allChats.value.filter(({ sessionId, updatedAt }) => hostOf(sessionId) === host && updatedAt <= idleSince);
    old.sort((a, b) => a.updatedAt - b.updatedAt);
    const take = (outcome: Partial<Preview>) => outdated.signal.aborted || setPreview({ host, days, ...outcome });
    prune(old, true, outdated.signal).then(
      (verdicts) => take({ verdicts }),
      (error) => take({ failure: explain(error) }),
    );
    return () => outdated.abort();
  }, [host, days, online.value, listed.value]);
  return preview?.host === host && preview.days === days ? preview : undefined;
}

const going = (verdicts: Verdict[] = []) => verdicts.flatMap(({ chat, spared }) => (spared ? [] : chat));

export function Prune() {
  const [host, setHost] = useState("");
  const [days, setDays] = useState(usualDays);
  const [done, setDone] = useState<Verdict[]>();
  const preview = usePreview(host, days);
  if (done) {
    return (
      <Form key="done" title={title}>
        <p role="status">Deleted {exactly(going(done).length, "chat")}.</p>
        <Verdicts verdicts={done.filter(({ spared }) => spared)} />
      </Form>
    );
  }
  const doomed = going(preview?.verdicts);
  const remark = !preview
    ? "Looking…"
    : (preview.failure ?? (preview.verdicts?.length === 0 && "No chat has been idle so long."));
  return (
    <Form
      title={title}
      action={doomed.length > 0 ? `Delete ${exactly(doomed.length, "chat")}` : "Delete"}
      look="primary danger"
      unready={doomed.length === 0}
      submit={() => prune(doomed, false).then(setDone)}
    >
      <HostField onChange={setHost} />
      <label>
        Idle for at least
        <select name="days" onChange={(event) => setDays(event.currentTarget.value)}>
          <Options choices={ages} initial={days} />
        </select>
      </label>
      <p class="muted" role="status">
        {remark || "This erases their transcripts, and cannot be undone."}
      </p>
      <Verdicts verdicts={preview?.verdicts ?? []} />
    </Form>
  );
}

const Verdicts = ({ verdicts }: { verdicts: Verdict[] }) =>
  verdicts.length > 0 && (
    <ul class="verdicts">
      {verdicts.map(({ chat: { sessionId, name, archived, updatedAt }, spared }) => (
        <li key={sessionId} data-spared={Boolean(spared)}>
          <span class="grow">
            <strong>{name}</strong> {spared && `stays: it ${spared}`}
          </span>
          {archived && <span class="badge">Archived</span>}
          <time>{age(Date.now() - updatedAt)}</time>
        </li>
      ))}
    </ul>
  );
