import { Bot, FileText } from "lucide-preact";
import { capital } from "../format";
import type { Part, PromptRow } from "../protocol";
import { chatsById, listed, unreachable } from "../state/chats";
import type { Transcript } from "../state/transcript";
import { chatLink } from "../state/ui";
import { Markdown } from "./Markdown";
import { Picture } from "./Picture";
import { Unread } from "./Steer";
import { visible } from "./visible";

export function PromptView({ prompt, at, chat }: { prompt: PromptRow; at: number; chat: Transcript }) {
  const { images, files, steer } = prompt;
  const parts = (prompt.parts ?? []).filter((part) => part.kind !== "person" || part.body);
  const relayed = parts.some((part) => part.kind === "agent");
  const controls = steer === "unread" && <Unread promptId={prompt.promptId} chat={chat} />;
  return (
    <div data-steer={steer} title={new Date(at).toLocaleString()}>
      {parts.length > 0 && (
        <div class="said" data-relayed={relayed}>
          {controls}
          <div class="parts">
            {parts.map((part) => (
              <PartView key={part.body} part={part} />
            ))}
          </div>
        </div>
      )}
      {(images || files) && (
        <div class="said">
          {parts.length === 0 && controls}
          <div class="attachments">
            {images?.map(({ id, name, mimeType }) => (
              <Picture key={id} chatId={chat.id} blobId={id} name={name} mimeType={mimeType} />
            ))}
            {files?.map((name) => (
              <span key={name} class="chip">
                <FileText />
                <span class="clip">{visible(name)}</span>
              </span>
            ))}
          </div>
        </div>
      )}
    </div>
  );
}

function PartView({ part }: { part: Part }) {
  if (part.kind === "notice") return <p class="notice">{visible(part.body)}</p>;
  if (part.kind === "agent") return <AgentCard part={part} />;
  return (
    <div class="bubble" data-testid="bubble">
      {visible(part.body)}
    </div>
  );
}

/** What has become of a card's sender since. Only its id counts, as its name may be another chat's by now. */
function fateOf(from: string, fromId: string) {
  const name = chatsById.value.get(fromId)?.name;
  if (name === undefined) {
    const known = fromId && listed.value && !unreachable.value.some((host) => fromId.startsWith(`${host}/`));
    return known ? "that chat is gone" : "";
  }
  const short = (full: string) => full.slice(full.lastIndexOf("/") + 1).toLowerCase();
  return short(name) === short(from) ? "" : `now named ${name}`;
}

function AgentCard({ part: { from = "", fromId = "", signed, body, markdown, result } }: { part: Part }) {
  const fate = fateOf(from, fromId);
  return (
    <article class="card relayed" data-testid="agent-card" aria-label={`${result ? "Result" : "Message"} from ${from}`}>
      <header>
        <Bot />
        <span>
          {chatsById.value.has(fromId) ? <a href={chatLink(fromId)}>{visible(from)}</a> : <strong>{visible(from)}</strong>}
          <span class="muted" data-chrome>
            {result ? " reported back" : signed ? " sent a message, signed " : " sent a message"}
          </span>
          {signed && <strong>{visible(signed)}</strong>}
          {fate && <span class="muted" data-chrome>{` · ${fate}`}</span>}
        </span>
        {result && (
          <span class="badge" data-status={result} data-chrome>
            {capital(result)}
          </span>
        )}
      </header>
      {body && <Markdown nodes={markdown} text={body} />}
    </article>
  );
}
