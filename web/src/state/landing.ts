// A land may take as long as its check, so it goes on while the person looks at other chats.
import { signal } from "@preact/signals";
import { type Land, type Landed, OutageCutOff, type Summary } from "../protocol";
import { CallError, call, isOffline } from "./connection";
import { changesLink, explain, go, offer, route } from "./ui";

/** Why a land has left everything as it was. `prompt` asks the agent to mend that. */
export interface Refusal {
  words: string;
  reason?: string;
  files?: string[];
  more?: number;
  output?: string;
  prompt?: string;
}

/** With neither outcome, it is under way. */
export interface Landing {
  check?: string;
  landed?: Landed;
  refusal?: Refusal;
}

export const landings = signal<Record<string, Landing | undefined>>({});

export const isUnderWay = (landing?: Landing) => Boolean(landing && !landing.landed && !landing.refusal);

export function setLanding(chatId: string, landing?: Landing) {
  landings.value = { ...landings.value, [chatId]: landing };
}

export async function land({ sessionId, name }: Summary, options: Pick<Land, "squash" | "check">) {
  if (isUnderWay(landings.value[sessionId])) return;
  setLanding(sessionId, options);
  const outcome: Landing = await call("_acpmux/land", { sessionId, ...options }).then(
    (landed) => ({ landed }),
    (error) => ({ refusal: refusalOf(error) }),
  );
  setLanding(sessionId, { ...options, ...outcome });
  if (route.value.get("chat") === sessionId && route.value.has("changes")) return;
  offer(outcome.landed ? `${name} has landed.` : `The land of ${name} needs you.`, "Show", () => go(changesLink(sessionId)));
}

function refusalOf(error: unknown): Refusal {
  if (!(error instanceof CallError)) return { words: explain(error) };
  if (!isOffline(error) && error.data.outage !== OutageCutOff) return { ...error.data, words: explain(error) };
  return { words: "The connection was lost before the land had answered. What is still listed here has not landed." };
}
