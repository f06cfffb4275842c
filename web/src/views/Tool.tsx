import { Brain, FilePen, FileText, Globe, LoaderCircle, type LucideIcon, Search, Terminal, Trash2, Wrench } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ToolRow as Tool } from "../protocol";
import { Button } from "./controls";
import { Diff } from "./Diff";
import { Fold, type Reveal, useRevealed } from "./Fold";
import { Markdown } from "./Markdown";
import { Pictures } from "./Picture";
import { visible } from "./visible";

const foldedLines = 8;

const icons = new Map<string, LucideIcon>([
  ["read", FileText],
  ["edit", FilePen],
  ["delete", Trash2],
  ["search", Search],
  ["execute", Terminal],
  ["fetch", Globe],
  ["think", Brain],
]);

/** The badges of the calls that have ended without success. Any other has failed. */
const endings = new Map([
  ["cancelled", "Cancelled"],
  ["rejected", "Rejected"],
  ["unfinished", "No result"],
  ["unknown", "Unknown"],
]);

const isRunning = (status: string) => status === "pending" || status === "in_progress";

export interface ToolProps {
  tool: Tool;
  chatId: string;
  reveal?: Reveal;
  /** Stands in for the body while the Raw switch is on. */
  raw?: ComponentChildren;
  /** Paths within it are shown without it, except to Find. */
  folder?: string;
  /** Given if the daemon cut a part of the call. */
  loadWhole?(): Promise<void>;
}

export function ToolRow(props: ToolProps) {
  const { tool, reveal } = props;
  const titled = tool.input === tool.title;
  return (
    <div data-testid="tool" data-status={tool.status}>
      <Fold
        icon={icons.get(tool.kind) ?? Wrench}
        title={titled ? <code>{visible(tool.title)}</code> : visible(tool.title)}
        aside={<Outcome tool={tool} />}
        reveal={reveal}
      >
        <ToolBody {...props} tool={titled ? { ...tool, input: undefined } : tool} />
      </Fold>
    </div>
  );
}

function Outcome({ tool: { status, result, diffs } }: { tool: Tool }) {
  if (isRunning(status)) return <LoaderCircle class="spin" role="img" aria-label="Running" />;
  if (status !== "completed" || result?.error) {
    const ending = endings.get(status);
    return (
      <span class="badge" data-status={ending ? status : "failed"} data-chrome>
        {ending ?? "Failed"}
      </span>
    );
  }
  if (!diffs || diffs.some((diff) => diff.cut || !diff.lines?.length)) return null;
  const lines = (sign: string) => diffs.flatMap((diff) => diff.lines ?? []).filter((line) => line[0] === sign).length;
  return (
    <span class="diffstat" data-chrome>
      <ins>+{lines("+")}</ins> <del>−{lines("-")}</del>
    </span>
  );
}

/** Whether a call has more to show than its title. */
export const hasBody = ({ input, proposal, diffs, result, images }: Tool) =>
  Boolean(input || proposal || diffs || result?.text || images);

export function ToolBody({ tool, chatId, reveal, raw, folder, loadWhole }: ToolProps) {
  if (raw) return <>{raw}</>;
  const { input, inputCut, proposal, proposalMarkdown, diffs, result, images, kind, status } = tool;
  const shorten = (path: string) => (folder && !reveal && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path);
  return (
    <div class="tool-body">
      {input && (
        <pre class="input" data-testid="tool-input" data-kind={kind}>
          {visible(input)}
          {Boolean(inputCut) && <span data-chrome>…</span>}
        </pre>
      )}
      {proposal && (
        <div class="proposal" data-testid="proposal">
          <Markdown nodes={proposalMarkdown} text={proposal} />
        </div>
      )}
      {diffs?.map((diff) => (
        <Diff diff={{ ...diff, path: shorten(diff.path) }} />
      ))}
      {result?.text && (
        <div class="result" data-testid="tool-result" data-kind={result.kind} data-error={result.error || status === "failed"}>
          <Result result={result} reveal={reveal} />
        </div>
      )}
      {images && <Pictures chatId={chatId} images={images} />}
      {!hasBody(tool) && (
        <p class="result muted" data-chrome>
          {isRunning(status) ? "No output yet" : "No output"}
        </p>
      )}
      {loadWhole && (
        <div class="rest" data-chrome>
          <Button look="small" onClick={loadWhole}>
            Load the rest
          </Button>
        </div>
      )}
    </div>
  );
}

function Result({ result: { kind, text, markdown }, reveal }: { result: NonNullable<Tool["result"]>; reveal: Reveal }) {
  const [open, setOpen] = useRevealed(reveal);
  if (markdown) return <Markdown nodes={markdown} />;
  if (kind === "text") return <p class="plain">{visible(text)}</p>;
  const lines = kind === "json" ? text.split("\n") : [];
  if (lines.length <= foldedLines) return <pre>{visible(text)}</pre>;
  return (
    <>
      <pre>{visible(open ? text : lines.slice(0, foldedLines).join("\n"))}</pre>
      <div data-chrome>
        <Button look="small" repeats onClick={() => setOpen(!open)}>
          {open ? "Show less" : `Show all ${lines.length} lines`}
        </Button>
      </div>
    </>
  );
}
