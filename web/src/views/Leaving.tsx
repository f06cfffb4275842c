// The ways out of the page for a chat: as a document, or as a conversation of Claude Code's.
import { TriangleAlert } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { FormatHTML, FormatJSON, FormatMarkdown, type Summary } from "../protocol";
import { hostOf } from "../state/absence";
import { CallError, call, local } from "../state/connection";
import { Copyable, NeedsApp, Radios } from "./controls";
import { EndsWorkflows } from "./Ending";
import { Form } from "./Form";

const formats = [
  { value: FormatMarkdown, name: "Markdown", hint: "To paste or keep beside the code" },
  { value: FormatHTML, name: "HTML", hint: "One page to read, which loads nothing" },
  { value: FormatJSON, name: "JSON", hint: "Its rows, for a program" },
];

/** How long a browser may take to begin a download. */
const downloadMs = 60_000;

function download(name: string, pieces: Blob[]) {
  // With a type of its own, a document could be opened as a page of this origin.
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), downloadMs);
}

export function Export({ chat: { sessionId, name } }: { chat: Summary }) {
  const [format, setFormat] = useState<string>(FormatMarkdown);
  const cancelled = useRef(false);
  const submit = async () => {
    const pieces: Blob[] = [];
    let cursor: string | undefined;
    do {
      const { text, next } = await call("_acpmux/export", { sessionId, format, cursor });
      if (cancelled.current) return;
      pieces.push(new Blob([text]));
      cursor = next;
    } while (cursor);
    download(`${name.replaceAll("/", "-")}.${format}`, pieces);
  };
  return (
    <Form title={`Export ${name}`} action="Download" submit={submit} cancel={() => (cancelled.current = true)}>
      <Radios name="format" legend="Format" choices={formats} value={format} onChange={setFormat} />
    </Form>
  );
}

export function HandOff({ chat }: { chat: Summary }) {
  const { sessionId, name, watching } = chat;
  const [command, setCommand] = useState("");
  const [refused, setRefused] = useState(false);
  const title = `Hand ${name} to Claude Code`;
  const force = !watching && (refused || Boolean(chat.turn || chat.workflows) || chat.queued > 0);
  const submit = async () => {
    try {
      setCommand((await call("_acpmux/handoff", { sessionId, force })).command);
    } catch (error) {
      if (error instanceof CallError && error.data.reason === "handoff.busy") setRefused(true);
      throw error;
    }
  };
  if (command || !local.value) {
    const host = hostOf(sessionId);
    return (
      <Form key="done" title={title}>
        {command ? (
          <>
            <p class="muted">Run this in a terminal{host && ` on ${host}`}. The chat watches it, until you take it over again.</p>
            <Copyable text={command} />
          </>
        ) : (
          <NeedsApp what="handing off" />
        )}
      </Form>
    );
  }
  return (
    <Form
      title={title}
      action={watching ? "Show the command" : "Hand off"}
      look={force ? "primary danger" : undefined}
      submit={submit}
    >
      <p class="muted">
        {watching
          ? "This chat watches its conversation already."
          : "This ends its agent, and shows the command that goes on with the conversation in a terminal."}
      </p>
      {force && (
        <p class="callout warning">
          <TriangleAlert />
          <span>It has unfinished work. That ends, and the messages that wait are held.</span>
        </p>
      )}
      <EndsWorkflows chats={[chat]} />
    </Form>
  );
}
