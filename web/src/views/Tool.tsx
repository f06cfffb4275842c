import { Brain, FilePen, FileText, Globe, LoaderCircle, type LucideIcon, Search, Terminal, Trash2, Wrench } from "lucide-preact";
import type { ToolRow as Tool } from "../protocol";
import { Button } from "./controls";
import { Fold, useRevealed } from "./Fold";
import { Markdown } from "./Markdown";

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

const isRunning = (status: string) => status === "pending" || status === "in_progress";

export interface ToolProps {
  tool: Tool;
  reveal?: boolean;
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
        title={titled ? <code>{tool.title}</code> : tool.title}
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
    const cancelled = status === "cancelled";
    return (
      <span class="badge" data-status={cancelled ? status : "failed"} data-chrome>
        {cancelled ? "Cancelled" : "Failed"}
      </span>
    );
  }
  if (!diffs || diffs.some((diff) => diff.cut)) return null;
  const lines = (sign: string) => diffs.flatMap((diff) => diff.lines ?? []).filter((line) => line[0] === sign).length;
  return (
    <span class="diffstat" data-chrome>
      <ins>+{lines("+")}</ins> <del>−{lines("-")}</del>
    </span>
  );
}

export function ToolBody({ tool: { input, diffs, result, kind, status }, reveal, folder, loadWhole }: ToolProps) {
  const shorten = (path: string) => (folder && !reveal && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path);
  return (
    <div class="tool-body">
      {input && (
        <pre class="input" data-testid="tool-input" data-kind={kind}>
          {input}
        </pre>
      )}
      {diffs?.map((diff) => (
        <Diff key={diff.path} path={shorten(diff.path)} lines={diff.lines ?? []} />
      ))}
      {result?.text && (
        <div class="result" data-testid="tool-result" data-kind={result.kind} data-error={result.error || status === "failed"}>
          <Result result={result} reveal={reveal} />
        </div>
      )}
      {!input && !diffs && !result?.text && (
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

function Result({ result: { kind, text, markdown }, reveal }: { result: NonNullable<Tool["result"]>; reveal?: boolean }) {
  const [open, setOpen] = useRevealed(reveal);
  if (kind === "markdown") return <Markdown nodes={markdown} text={text} />;
  if (kind === "text") return <p class="plain">{text}</p>;
  const lines = kind === "json" ? text.split("\n") : [];
  if (lines.length <= foldedLines) return <pre>{text}</pre>;
  return (
    <>
      <pre>{open ? text : lines.slice(0, foldedLines).join("\n")}</pre>
      <div data-chrome>
        <Button look="small" onClick={() => setOpen(!open)}>
          {open ? "Show less" : `Show all ${lines.length} lines`}
        </Button>
      </div>
    </>
  );
}

const Diff = ({ path, lines }: { path: string; lines: string[] }) => (
  <figure class="diff" data-testid="diff">
    <figcaption>{path}</figcaption>
    <pre>
      {lines.map((line) => (
        <div data-sign={line[0]}>
          {line[0] === "@" ? (
            line
          ) : (
            <>
              <code>{line[0]}</code>
              {line.slice(1)}
            </>
          )}
        </div>
      ))}
    </pre>
  </figure>
);
