import { type ChatOptions, CodeNotFound, type Opened, OutageCutOff } from "../protocol";
import { newId } from "./attachments";
import { CallError, call, isOffline, whenOnline } from "./connection";
import { chatLink, go, report } from "./ui";

const asUuid = (hex: string) => hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
const cutOff = (error: unknown) => isOffline(error) || (error instanceof CallError && error.data.outage === OutageCutOff);

/** Opens a chat that was just made, and says what the daemon has warned of. */
export function enter({ sessionId, _meta }: Opened) {
  go(chatLink(sessionId));
  const warnings = _meta.acpmux?.warnings;
  if (warnings) report(`The chat was made, but ${warnings.join("; ")}.`);
}

interface Attempt {
  requestId: string;
  host?: string;
}

/** Makes one chat, however many tries that takes, or leaves none. */
export class ChatMaker {
  /** The try that may have made a chat which nobody has been shown. */
  private open?: Attempt;

  /** Returns the chat, or nothing if it was cancelled meanwhile. */
  async make(cwd: string, options: ChatOptions) {
    this.cancel();
    const attempt = { requestId: asUuid(newId()), host: options.host };
    this.open = attempt;
    try {
      const opened = await call("session/new", { cwd, mcpServers: [], _meta: { acpmux: { ...options, ...attempt } } });
      if (this.open !== attempt) return undefined;
      this.open = undefined;
      return opened;
    } catch (error) {
      if (this.open !== attempt) return undefined;
      if (!cutOff(error)) this.open = undefined;
      throw error;
    }
  }

  cancel() {
    const attempt = this.open;
    this.open = undefined;
    if (!attempt) return;
    const stop = whenOnline(async () => {
      try {
        await call("_acpmux/cancel_new", attempt);
      } catch (error) {
        if (isOffline(error)) return;
        if (!(error instanceof CallError && error.code === CodeNotFound)) report(error);
      }
      stop();
    });
  }
}
