import { computed, signal } from "@preact/signals";
import type { Killed, Methods, Notifications, OutageCutOff, OutageUnreachable } from "../protocol";
import { Line } from "./line";
import { accepted, mend, type Tokens, tokens } from "./tokens";

export const link = signal<"connecting" | "online" | "offline" | "refused">("connecting");
export const online = computed(() => link.value === "online");
/** Whether the page has the person's full rights, and not web rights only. */
export const local = signal(false);

export class CallError extends Error {
  constructor(
    message: string,
    readonly data: {
      reason?: string;
      why?: string;
      outage?: typeof OutageCutOff | typeof OutageUnreachable;
      killed?: Killed;
    } = {},
    readonly code?: number,
  ) {
    super(message);
  }
}

const lost = () => new CallError("The daemon is not connected.", { reason: "offline" });
export const isOffline = (error: unknown) => error instanceof CallError && error.data.reason === "offline";

const calls = new Map<number, { resolve(result: unknown): void; reject(error: CallError): void }>();
const notifications = new EventTarget();
let line: Line | undefined;
let lastId = 0;
let failures = 0;
let retry: number | undefined;

export function call<M extends keyof Methods>(method: M, params: Methods[M]["params"]): Promise<Methods[M]["result"]> {
  return new Promise((resolve, reject) => {
    if (!line?.open) return reject(lost());
    calls.set(++lastId, { resolve, reject });
    line.send(JSON.stringify({ jsonrpc: "2.0", id: lastId, method, params }));
  });
}

/** Listens for a notification, until the returned function is called. */
export function on<M extends keyof Notifications>(method: M, handle: (params: Notifications[M]) => void) {
  const listener = (event: Event) => handle((event as CustomEvent).detail);
  notifications.addEventListener(method, listener);
  return () => notifications.removeEventListener(method, listener);
}

/** Runs on every new connection, and at once if there is one, until the returned function is called. */
export const whenOnline = (run: () => void) => online.subscribe((up) => up && run());

export function connect() {
  tokens.subscribe(dial);
  addEventListener("online", () => online.value || dial());
}

function dial() {
  hangUp();
  const given = tokens.value;
  if (!given || !/^[\w.~-]+$/.test(given.token)) {
    link.value = "refused";
    return;
  }
  const dialed = new Line(given.token, {
    opened: () => introduce(given).catch(() => line === dialed && redial(given)),
    heard: receive,
    lost: () => redial(given),
  });
  line = dialed;
}

function redial({ token }: Tokens) {
  hangUp();
  retry = setTimeout(dial, Math.min(200 * 1.5 ** failures++, 3000));
  if (failures > 1) void diagnose(token);
}

async function introduce(given: Tokens) {
  const { _meta } = await call("initialize", {
    protocolVersion: 1,
    clientInfo: { name: "acpmux-web", version: "1" },
    _meta: { acpmux: { localAppToken: given.app } },
  });
  failures = 0;
  local.value = _meta.acpmux.origin === "local";
  accepted(given, local.value);
  link.value = "online";
}

/** A failed WebSocket does not say why, so this asks for a path that needs the same token. */
async function diagnose(token: string) {
  const asking = { method: "HEAD", headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(5000) };
  const response = await fetch("/debug/", asking).catch(() => {});
  if (online.value || token !== tokens.value?.token) return;
  link.value = response?.status === 401 ? "refused" : "offline";
  if (link.value === "refused") mend();
}

function hangUp() {
  clearTimeout(retry);
  line?.close();
  line = undefined;
  if (online.value) link.value = "offline";
  for (const waiting of calls.values()) waiting.reject(lost());
  calls.clear();
}

function receive(data: string) {
  const { id, method, params, result, error } = JSON.parse(data);
  if (method) {
    notifications.dispatchEvent(new CustomEvent(method, { detail: params }));
    return;
  }
  const waiting = calls.get(id);
  calls.delete(id);
  if (error) waiting?.reject(new CallError(error.message, error.data ?? {}, error.code));
  else waiting?.resolve(result);
}
