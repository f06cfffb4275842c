import { batch, signal } from "@preact/signals";
import type { Detail, Match, Methods, Transcript as Page, Row, RowsChanged } from "../protocol";
import { type Absence, absenceOf } from "./absence";
import { chatsById } from "./chats";
import { coalesce } from "./coalesce";
import { CallError, call, isOffline, on } from "./connection";
import { resumeWithdrawals } from "./queue";
import { inSight, whenLive } from "./sight";
import { explain, reportIfOnline } from "./ui";

const pageRows = 100;
const keptRows = 500;
const outageRetryMs = 3000;

/** The open chat: its detail, and an unbroken stretch of its rows that is kept current. */
export class Transcript {
  readonly rows = signal<Row[]>([]);
  readonly detail = signal<Detail>();
  readonly hasOlder = signal(false);
  readonly hasNewer = signal(false);
  readonly failure = signal("");
  /** Set while the chat is gone or out of reach. Its rows are then as they were last seen. */
  readonly absence = signal<Absence>();
  /** Rises whenever rows may have changed, loaded or not. */
  readonly revision = signal(0);
  /** The match that Find is at. Each step gives a new object. */
  readonly match = signal<Match>();
  /** Whether the view sticks to the newest row. */
  readonly pinned = signal(true);

  /** Each page that is on its way collects the changes that may overtake it. */
  private readonly overtaking = new Set<RowsChanged[]>();
  /** Rises when the stretch is replaced, which outdates the pages asked for before. */
  private stretch = 0;
  private closed = false;
  private sought?: Match;
  /** Set once the first page has come. A match that is sought sooner waits for that, or the two pages would race. */
  private followed = false;
  private retry?: number;
  /** The rows that were read uncut. */
  private readonly uncut = new Set<number>();

  constructor(readonly id: string) {}

  /** Follows the chat until the returned function is called. */
  open() {
    const stops = [
      on("_acpmux/rows_changed", (change) => change.sessionId === this.id && this.hear(change)),
      on("_acpmux/lagged", ({ sessionId }) => sessionId === this.id && this.follow()),
      whenLive(() => void this.follow()),
      inSight.subscribe((is) => is || this.detach()),
      resumeWithdrawals(this.id),
      this.watchListing(),
    ];
    return () => {
      this.closed = true;
      clearTimeout(this.retry);
      for (const stop of stops) stop();
      this.detach();
    };
  }

  /** Whoever follows a chat counts as looking at it: it does not become unread, and nobody is notified. */
  private detach() {
    this.call("_acpmux/detach").catch(() => {});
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
    this.uncut.add(seq);
    await this.read({ afterSeq: seq - 1, limit: 1, whole: true }, (page) => this.merge(page.rows));
  }

  async show(match: Match) {
    this.sought = match;
    if (!this.followed) return;
    this.pinned.value = false;
    if (!this.rows.value.some((row) => row.seq === match.seq)) await this.replace({ afterSeq: match.seq - 1 });
    const row = this.rows.value.find(({ seq }) => seq === match.seq);
    if (row && isCut(row)) await this.whole(match.seq);
    if (this.sought === match) this.match.value = { ...match };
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
    clearTimeout(this.retry);
    if (!inSight.peek()) return;
    try {
      await (this.pinned.value || this.rows.value.length === 0 ? this.replace({ follow: true }) : this.reread());
      batch(() => {
        this.failure.value = "";
        this.absence.value = undefined;
        this.revision.value++;
      });
      this.followed = true;
      if (this.sought && !this.match.value) this.show(this.sought).catch(reportIfOnline);
    } catch (error) {
      if (!isOffline(error) && !this.closed) this.failed(error);
    }
  }

  private failed(error: unknown) {
    const detail = this.detail.value;
    const absence = absenceOf(error, this.id, Boolean(detail));
    batch(() => {
      this.absence.value = absence;
      this.failure.value = absence ? "" : explain(error);
      if (absence && detail) this.detail.value = { ...detail, turn: null, pending: [] };
    });
    clearTimeout(this.retry);
    if (error instanceof CallError && error.data.outage) this.retry = setTimeout(() => this.follow(), outageRetryMs);
  }

  /** Brings the stretch up to date where it is, a page at a time, so that someone who has scrolled up keeps their place. */
  private async reread() {
    const stretch = ++this.stretch;
    const last = this.rows.value.at(-1)?.seq ?? 0;
    let after = (this.rows.value[0]?.seq ?? 1) - 1;
    const hadNewer = this.hasNewer.value;
    this.hasNewer.value = true; // rows may have been missed, and new ones must not follow a gap
    try {
      await this.read({ follow: true, limit: 1 }, (page) => (this.detail.value = page.session));
    } catch (error) {
      if (stretch === this.stretch) this.hasNewer.value = hadNewer;
      throw error;
    }
    while (after < last && stretch === this.stretch && !this.closed) {
      await this.read({ afterSeq: after }, ({ rows, hasNewer }) => {
        const upTo = (hasNewer && rows?.at(-1)?.seq) || Number.POSITIVE_INFINITY;
        const uncut = new Set(rows?.filter((row) => this.uncut.has(row.seq) && isCut(row)).map(({ seq }) => seq));
        this.rows.value = this.rows.value.filter(({ seq }) => seq <= after || seq > upTo || uncut.has(seq));
        this.merge(rows?.filter(({ seq }) => !uncut.has(seq)));
        for (const seq of uncut) this.whole(seq).catch(reportIfOnline);
        this.hasNewer.value = hasNewer;
        after = upTo;
      });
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
      if (change.rows?.length || change.removed?.length) this.revision.value++;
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
      if (is !== was && (was || this.failure.value || this.absence.value)) void this.follow();
      was = is;
    });
  }
}

export function isCut(row: Row) {
  const tool = row.tool ?? row.permission?.tool;
  return Boolean(tool?.inputCut || tool?.result?.cut || tool?.diffs?.some((diff) => diff.cut));
}
