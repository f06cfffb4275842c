import { batch, effect, signal } from "@preact/signals";
import type { Detail, Match, Methods, Transcript as Page, Row, RowsChanged } from "../protocol";
import { chatNamed, chatsById } from "./chats";
import { coalesce } from "./coalesce";
import { call, isOffline, on, online, whenOnline } from "./connection";
import { resumeWithdrawals } from "./queue";
import { explain, reportIfOnline } from "./ui";

const pageRows = 100;
const keptRows = 500;

/** The open chat: its detail, and an unbroken stretch of its rows that is kept current. */
export class Transcript {
  readonly rows = signal<Row[]>([]);
  readonly detail = signal<Detail>();
  readonly hasOlder = signal(false);
  readonly hasNewer = signal(false);
  readonly failure = signal("");
  /** The match that Find is at. */
  readonly match = signal<Match>();
  /** Whether the view sticks to the newest row. */
  readonly pinned = signal(true);

  /** Each page that is on its way collects the changes that may overtake it. */
  private readonly overtaking = new Set<RowsChanged[]>();
  /** Rises when the stretch is replaced, which outdates the pages asked for before. */
  private stretch = 0;
  private closed = false;
  private sought?: Match;

  constructor(readonly id: string) {}

  /** Follows the chat until the returned function is called. */
  open() {
    const stops = [
      on("_acpmux/rows_changed", (change) => change.sessionId === this.id && this.hear(change)),
      on("_acpmux/lagged", ({ sessionId }) => sessionId === this.id && this.follow()),
      whenOnline(() => void this.follow()),
      resumeWithdrawals(this.id),
      this.awaitSenders(),
      this.watchListing(),
    ];
    return () => {
      this.closed = true;
      for (const stop of stops) stop();
      this.call("_acpmux/detach").catch(() => {});
    };
  }

  call<M extends keyof Methods>(method: M, params?: Omit<Methods[M]["params"], "sessionId">) {
    return call(method, { sessionId: this.id, ...params } as Methods[M]["params"]);
  }

  readonly refreshDetail = coalesce(async () => {
    this.detail.value = await this.call("_acpmux/info").catch(() => this.detail.value);
  });

  async toEnd() {
    this.pinned.value = true;
    if (this.hasNewer.value) await this.replace({}).catch(reportIfOnline);
  }

  async older() {
    const first = this.rows.value[0];
    await this.read({ beforeSeq: first?.seq }, (page) => {
      if (this.rows.value[0]?.seq !== first?.seq) return;
      this.hasOlder.value = page.hasOlder;
      this.merge(page.rows);
    });
  }

  async newer() {
    const last = this.rows.value.at(-1);
    await this.read({ afterSeq: last?.seq }, (page) => {
      if (this.rows.value.at(-1)?.seq !== last?.seq) return;
      this.hasNewer.value = page.hasNewer;
      this.merge(page.rows);
    });
  }

  /** Reads one row again, uncut. */
  async whole(seq: number) {
    await this.read({ afterSeq: seq - 1, limit: 1, whole: true }, (page) => this.merge(page.rows));
  }

  async show(match: Match) {
    this.sought = match;
    this.pinned.value = false;
    if (!this.rows.value.some((row) => row.seq === match.seq)) await this.replace({ afterSeq: match.seq - 1 });
    const row = this.rows.value.find(({ seq }) => seq === match.seq);
    if (row && isCut(row)) await this.whole(match.seq);
    if (this.sought === match) this.match.value = match;
  }

  endFind() {
    this.sought = this.match.value = undefined;
  }

  /** Forgets old rows while the person watches new ones, so that a long turn does not slow the page. */
  private trim() {
    if (!this.pinned.value || this.rows.value.length <= keptRows + pageRows) return;
    this.rows.value = this.rows.value.slice(-keptRows);
    this.hasOlder.value = true;
  }

  async follow() {
    const { length, 0: first } = this.rows.value;
    const reading = first && !this.pinned.value;
    try {
      // Someone who has scrolled up keeps their place.
      await Promise.all([
        this.replace({ follow: true }),
        reading && this.replace({ afterSeq: first.seq - 1, limit: length + pageRows }),
      ]);
      this.failure.value = "";
    } catch (error) {
      if (!isOffline(error)) this.failure.value = explain(error);
    }
  }

  private replace(params: object) {
    this.stretch++;
    return this.read(params, (page) => {
      this.rows.value = page.rows ?? [];
      this.hasOlder.value = page.hasOlder;
      this.hasNewer.value = page.hasNewer;
      this.detail.value = page.session;
    });
  }

  private async read(params: object, take: (page: Page) => void) {
    const { stretch } = this;
    const changes: RowsChanged[] = [];
    this.overtaking.add(changes);
    const page = await this.call("_acpmux/transcript", { limit: pageRows, ...params }).finally(() =>
      this.overtaking.delete(changes),
    );
    if (stretch !== this.stretch || this.closed) return;
    batch(() => {
      take(page);
      for (const change of changes) if (change.lastSeq > page.lastSeq) this.apply(change);
    });
  }

  private hear(change: RowsChanged) {
    for (const changes of this.overtaking) changes.push(change);
    batch(() => {
      this.apply(change);
      this.trim();
    });
  }

  private apply({ rows, removed, detailChanged }: RowsChanged) {
    const from = this.hasOlder.value ? (this.rows.value[0]?.seq ?? 0) : 0;
    const to = this.hasNewer.value ? (this.rows.value.at(-1)?.seq ?? 0) : Number.POSITIVE_INFINITY;
    const within = rows?.filter(({ seq }) => seq >= from && seq <= to);
    this.merge(within, removed);
    if (detailChanged) void this.refreshDetail();
  }

  private merge(rows?: Row[] | null, removed: number[] = []) {
    if (!rows?.length && !removed.length) return;
    const bySeq = new Map([...this.rows.value, ...(rows ?? [])].map((row) => [row.seq, row]));
    for (const seq of removed) bySeq.delete(seq);
    this.rows.value = [...bySeq.values()].sort((a, b) => a.seq - b.seq);
  }

  /** A chat leaves the list when it is deleted or its machine is out of reach, and may come back. */
  private watchListing() {
    let was = chatsById.value.has(this.id);
    return chatsById.subscribe((chats) => {
      const is = chats.has(this.id);
      if (is !== was && (was || this.failure.value)) void this.follow();
      was = is;
    });
  }

  /** Reads a prompt again, once, when the chat that seems to have sent it is listed. */
  private awaitSenders() {
    const reread = new Set<number>();
    return effect(() => {
      if (!online.value) return;
      for (const { seq, prompt } of this.rows.value) {
        if (!prompt?.waitsOn || reread.has(seq) || !chatNamed(prompt.waitsOn)) continue;
        reread.add(seq);
        this.whole(seq).catch(reportIfOnline);
      }
    });
  }
}

export function isCut(row: Row) {
  const tool = row.tool ?? row.permission?.tool;
  return Boolean(tool?.result?.cut || tool?.diffs?.some((diff) => diff.cut));
}
