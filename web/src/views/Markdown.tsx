// The daemon parses Markdown. Only the elements named here are made of it, and all text stays text.
import { Check, Copy } from "lucide-preact";
import { type ComponentChild, h } from "preact";
import { useState } from "preact/hooks";
import type { Node } from "../protocol";
import { Button } from "./controls";

const plainTags = new Set(["p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "li", "tr", "th", "td", "em", "strong", "del"]);

/** Prose that is too long to parse comes as one block of code, and has to wrap. */
const wrappedFrom = 10_000;

export const Markdown = ({ nodes, text }: { nodes?: Node[]; text?: string }) => (
  <div class="markdown">{nodes ? nodes.map(draw) : <p class="plain">{text}</p>}</div>
);

function draw({ type, text, href, start, children }: Node): ComponentChild {
  const inside = children?.map(draw) ?? text;
  switch (type) {
    case "br":
    case "hr":
      return h(type, null);
    case "code":
      return <code>{text}</code>;
    case "pre":
      return <CodeBlock text={text ?? ""} />;
    case "quote":
      return <blockquote>{inside}</blockquote>;
    case "ol":
      return <ol start={start}>{inside}</ol>;
    case "table":
      return (
        <div class="table">
          <table>
            <tbody>{inside}</tbody>
          </table>
        </div>
      );
    case "link":
      if (!href || !/^(https?|mailto):/i.test(href)) return inside;
      return (
        <a href={href} title={href} target="_blank" rel="noopener noreferrer">
          {inside}
        </a>
      );
    default:
      return plainTags.has(type) ? h(type, null, inside) : inside;
  }
}

function CodeBlock({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <div class="code-block">
      <pre class={text.length > wrappedFrom ? "long" : undefined}>{text}</pre>
      {isSecureContext && <Button icon={copied ? Check : Copy} label="Copy code" onClick={copy} />}
    </div>
  );
}
