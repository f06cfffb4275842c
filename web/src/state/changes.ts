import { batch, computed, type Signal, signal } from "@preact/signals";
import type { ChangedFile, Hunks, Changes as Listing, Span } from "../protocol";
import { chatsById } from "./chats";
import { coalesce } from "./coalesce";
import { CallError, call, isOffline, online } from "./connection";
import { inSight, whenLive } from "./sight";
import { explain } from "./ui";

const readsAtOnce = 4;
/** The hunks of so many files are kept, beside those that are wanted. */
const keptFiles = 200;
/** The daemon forgets a span after a while. One that it refuses sooner than this is not asked for again unbidden. */
const freshMs = 10_000;

/** What was last read of a file. It stays on show until its newer version has come. */
interface Reading extends Partial<Hunks> {
  version: string;
  failure?: string;
}

export const hasLines = ({ binary, added, deleted }: ChangedFile) => !binary && added + deleted > 0;

/** All that differs in a chat's folder. The lines of a file are read only while something wants them. */
export class Changes {
  readonly listing = signal<Listing>();
  readonly failure = signal("");
  readonly byPath = computed(() => new Map(this.listing.value?.files.map((file) => [file.path, file])));

  private readonly readings = new Map<string, Signal<Reading | undefined>>();
  private readonly wanted = new Set<{ path: string }>();
  private readonly underWay = new Set<string>();
  private listedAt = 0;

  constructor(readonly chatId: string) {}

  /** Reads the list now and after each turn or land, until the returned function is called. */
  open() {
    const milestone = computed(() => {
      const chat = chatsById.value.get(this.chatId);
      return chat && `${chat.lastTurn?.turnId} ${chat.workedAt} ${chat.cwd}`;
    });
    let seen = milestone.peek();
    const stops = [
      whenLive(this.refresh),
      milestone.subscribe((reached) => {
        if (reached && reached !== seen) void this.refresh();
        seen = reached;
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  readonly refresh = coalesce(async () => {
    if (!online.peek() || !inSight.peek()) return;
    try {
      const listing = await call("_acpmux/changes", { sessionId: this.chatId });
      this.listedAt = Date.now();
      batch(() => {
        this.listing.value = listing;
        this.failure.value = "";
        for (const reading of this.readings.values()) if (reading.peek()?.failure) reading.value = undefined;
      });
      this.readWanted();
    } catch (error) {
      if (!isOffline(error)) this.failure.value = explain(error);
    }
  });

  readingOf(path: string) {
    const reading = this.readings.get(path) ?? signal<Reading>();
    this.readings.set(path, reading);
    return reading;
  }

  /** Keeps a file's lines current until the returned function is called. */
  want(path: string) {
    const wish = { path };
    this.wanted.add(wish);
    this.readWanted();
    return () => {
      this.wanted.delete(wish);
      this.forgetOldest();
    };
  }

  private forgetOldest() {
    const wanted = new Set([...this.wanted].map(({ path }) => path));
    for (const path of this.readings.keys()) {
      if (this.readings.size <= keptFiles + wanted.size) return;
      if (!wanted.has(path)) this.readings.delete(path);
    }
  }

  private readWanted() {
    const span = this.listing.peek()?.span;
    if (!span || !online.peek()) return;
    for (const { path } of this.wanted) {
      if (this.underWay.size >= readsAtOnce) return;
      const file = this.byPath.peek().get(path);
      if (!file || !hasLines(file) || this.underWay.has(path)) continue;
      if (this.readingOf(path).peek()?.version !== file.version) void this.read(file, span);
    }
  }

  private async read({ path, oldPath, version }: ChangedFile, span: Span) {
    const reading = this.readingOf(path);
    this.underWay.add(path);
    try {
      reading.value = { version, ...(await call("_acpmux/hunks", { sessionId: this.chatId, span, path, oldPath })) };
    } catch (error) {
      if (isOffline(error)) return;
      const stale = error instanceof CallError && error.data.reason === "span_stale";
      if (stale && Date.now() - this.listedAt > freshMs) return void this.refresh();
      reading.value = { version, failure: explain(error) };
    } finally {
      this.underWay.delete(path);
    }
    this.readWanted();
  }
}
