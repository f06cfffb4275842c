import { ArrowDown, MessageSquare } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { activityName, duration } from "../format";
import type { Row } from "../protocol";
import { asLastSeen } from "../state/absence";
import { chatsById } from "../state/chats";
import { online } from "../state/connection";
import { unsentOf } from "../state/outbox";
import type { Transcript } from "../state/transcript";
import { now, reportIfOnline } from "../state/ui";
import { Button, Dot, Empty } from "./controls";
import { PermissionCard } from "./Permission";
import { RowView } from "./Row";
import { useScrolling } from "./scrolling";
import { Unsent } from "./Unsent";

export function Rows({ chat }: { chat: Transcript }) {
  const absent = Boolean(chat.absence.value);
  const rows = useMemo(() => (absent ? chat.rows.value.map(asLastSeen) : chat.rows.value), [chat.rows.value, absent]);
  const { scroller, content, away } = useScrolling(chat);
  const unsent = unsentOf(chat.id);
  return (
    <div class="transcript" data-absent={absent}>
      <div class="scroller" {...scroller}>
        <div class="rows column" ref={content} role="log" aria-label="Transcript" aria-live="off" data-testid="transcript">
          {chat.hasOlder.value && !absent && (
            <More key="older" label="Show older" edge={rows[0]?.seq} load={() => chat.older()} />
          )}
          {rows.map((row, at) => (
            <RowView key={row.seq} row={row} chat={chat} speaker={speakerOf(rows, at)} />
          ))}
          {chat.hasNewer.value && !absent && (
            <More key="newer" label="Show newer" edge={rows.at(-1)?.seq} load={() => chat.newer()} />
          )}
          <OutOfSight chat={chat} />
          <Unsent chatId={chat.id} />
          <Activity chat={chat} />
        </div>
      </div>
      {chat.detail.value && !absent && rows.length + unsent.length === 0 && (
        <Empty icon={MessageSquare} title="Nothing said yet">
          <p>The agent keeps working if you leave.</p>
        </Empty>
      )}
      {away && <Button icon={ArrowDown} label="Jump to latest" look="outline jump" onClick={() => chat.toEnd()} />}
    </div>
  );
}

/** Names a subagent above its row, unless the rows before already say whose it is. */
function speakerOf(rows: Row[], at: number) {
  const id = rows[at]?.subagent;
  if (!id || id === rows[at - 1]?.subagent) return undefined;
  // The call that starts a subagent may stand between its card and its rows.
  const cards = rows.slice(Math.max(at - 2, 0), at).filter((row) => row.work);
  if (id === cards.at(-1)?.work?.id) return undefined;
  const work = rows.find((row) => row.work?.id === id)?.work;
  return work?.name || work?.task || "Subagent";
}

/** Loads the next page when it comes into view. */
function More({ label, edge, load }: { label: string; edge?: number; load(): Promise<void> }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && load().catch(reportIfOnline), {
      root: element.current?.closest(".scroller"),
      rootMargin: "400px",
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [edge, online.value]);
  return (
    <div class="more-rows" ref={element}>
      <Button look="small" onClick={load}>
        {label}
      </Button>
    </div>
  );
}

/** Offers the requests whose rows are older than those loaded. */
function OutOfSight({ chat }: { chat: Transcript }) {
  const [asked, setAsked] = useState<Row[]>([]);
  const shown = new Set(chat.rows.value.map((row) => row.permission?.permissionId));
  const pending = (chat.hasOlder.value && !chat.hasNewer.value && chat.detail.value?.pending) || [];
  const hidden = pending.map(({ permissionId }) => permissionId).filter((id) => !shown.has(id));
  useEffect(() => {
    if (hidden.length > 0)
      chat.call("_acpmux/transcript", { pending: true }).then(({ rows }) => setAsked(rows ?? []), reportIfOnline);
  }, [String(hidden), online.value]);
  return asked.map(
    ({ permission }) =>
      permission &&
      hidden.includes(permission.permissionId) && (
        <div class="row" key={permission.permissionId}>
          <PermissionCard chat={chat} permission={permission} folder={chat.detail.peek()?.cwd} />
        </div>
      ),
  );
}

function Activity({ chat }: { chat: Transcript }) {
  const detail = chat.detail.value;
  const listed = chatsById.value.get(chat.id);
  if ((listed ?? detail)?.waitsFor) return null;
  if (detail?.status !== "running" || !detail.turn || chat.hasNewer.value || !online.value) return null;
  return (
    <p class="activity" data-testid="working">
      <Dot status="running" />
      {activityName(listed?.activity)} · {duration(now.value - detail.turn.startedAt)}
    </p>
  );
}
