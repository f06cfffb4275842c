// What the person typed or picked is kept in IndexedDB, and every tab has all of it in memory.
// A write there may not outlive its page, so until it is done a note of it lies in localStorage, which writes at once.
import { type Signal, signal } from "@preact/signals";
import { type IDBPDatabase, openDB } from "idb";
import { keysOf, load, save } from "./storage";

/** One without a value is a removal. */
interface Entry {
  key: string;
  changedAt: number;
  value?: unknown;
}

const store = "kept";
const notePrefix = "kept:";
const keptDays = 90;
const openingMs = 10_000;

/** Each shelf has a signal of its own, so that a keystroke redraws only what shows a draft. */
const shelves = new Map<string, Signal<ReadonlyMap<string, Entry>>>();
/** This tab's entries that the database has not taken yet. */
const unwritten = new Map<string, Entry>();
/** The keys whose values the browser has refused to store. */
export const refused = signal<string[]>([]);

export const isWriting = () => unwritten.size > 0;

const otherTabs = new BroadcastChannel(store);
const opening = open();
otherTabs.onmessage = ({ data }) => opening.then(() => remember(data));
const database = await opening;

/** Values under one name, which are JSON or a Blob. Unless they are lasting, one that stays unchanged for long is forgotten. */
export function shelf<T>(name: string, { lasting = false } = {}) {
  const prefix = `${name}:`;
  const entries = shelfOf(prefix);
  const own = () => [...entries.value.values()];
  const olderThan = (days: number) =>
    own().flatMap(({ key, changedAt }) => (Date.now() - changedAt > days * 86_400_000 ? [key.slice(prefix.length)] : []));
  const set = (key: string, value: T | undefined) => write({ key: prefix + key, changedAt: Date.now(), value });
  if (!lasting) for (const key of olderThan(keptDays)) set(key, undefined);
  return {
    get: (key: string) => entries.value.get(prefix + key)?.value as T | undefined,
    all: () => own().map(({ key, value }): [string, T] => [key.slice(prefix.length), value as T]),
    olderThan,
    set,
  };
}

function shelfOf(key: string) {
  const name = key.slice(0, key.indexOf(":"));
  const entries = shelves.get(name) ?? signal(new Map());
  shelves.set(name, entries);
  return entries;
}

function remember(entry: Entry) {
  const entries = shelfOf(entry.key);
  const next = new Map(entries.peek());
  if (entry.value === undefined) next.delete(entry.key);
  else next.set(entry.key, entry);
  entries.value = next;
  if (entry.value === undefined) markRefused(entry.key, false);
}

function markRefused(key: string, is: boolean) {
  const keys = refused.peek();
  if (keys.includes(key) !== is) refused.value = is ? [...keys, key] : keys.filter((other) => other !== key);
}

function write(entry: Entry) {
  const { key, value } = entry;
  const needsNote = value === undefined ? Boolean(database) : !(value instanceof Blob);
  const noted = save("localStorage", notePrefix + key, needsNote ? entry : undefined) && needsNote;
  unwritten.set(key, entry);
  otherTabs.postMessage(entry);
  void commit(entry).then((stored) => {
    if (unwritten.get(key) !== entry) return;
    unwritten.delete(key);
    if (stored || !noted) dropNote(entry);
    markRefused(key, !stored && !noted && shelfOf(key).peek().has(key));
  });
  remember(entry);
}

/** A later note is another tab's, and stays. */
function dropNote({ key, changedAt }: Entry) {
  const note = load<Entry>("localStorage", notePrefix + key);
  if (!note || note.changedAt <= changedAt) save("localStorage", notePrefix + key, undefined);
}

async function commit(entry: Entry) {
  if (!database) return false;
  try {
    const transaction = database.transaction(store, "readwrite");
    const request = entry.value === undefined ? transaction.store.delete(entry.key) : transaction.store.put(entry);
    transaction.commit();
    await Promise.all([request, transaction.done]);
    return true;
  } catch {
    // A value that does not fit leaves no older one behind.
    if (entry.value !== undefined && unwritten.get(entry.key) === entry) void commit({ ...entry, value: undefined });
    return false;
  }
}

/** Loads the entries. Without a database, the notes are all that there is. */
async function open() {
  const patience = new Promise<undefined>((resolve) => setTimeout(resolve, openingMs));
  const { opened, found = [] } = (await Promise.race([read(), patience]).catch(() => {})) ?? {};
  for (const entry of [...found, ...notes()]) remember(entry);
  return opened;
}

function notes() {
  return keysOf("localStorage", notePrefix).flatMap((key) => load<Entry>("localStorage", key) ?? []);
}

async function read() {
  const opened = await openDB("acpmux", 1, { upgrade: (made) => made.createObjectStore(store, { keyPath: "key" }) });
  await finishWrites(opened).catch(() => {}); // their notes stay
  return { opened, found: (await opened.getAll(store)) as Entry[] };
}

async function finishWrites(opened: IDBPDatabase) {
  const left = notes();
  if (left.length === 0) return;
  const { store: kept, done } = opened.transaction(store, "readwrite");
  await Promise.all([done, ...left.map((note) => (note.value === undefined ? kept.delete(note.key) : kept.put(note)))]);
  left.forEach(dropNote);
}
