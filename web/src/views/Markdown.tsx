// The daemon parses Markdown. Only the elements named here are made of it, and all text stays text.
import { Check, Copy } from "lucide-preact";
import { type ComponentChild, h } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Node } from "../protocol";
import { Button } from "./controls";
import { visible, visibleText } from "./visible";

const plainTags = new Set(["p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "li", "tr", "em", "strong", "del"]);

/** Prose that is too long to parse comes as one block of code, and has to wrap. */
const wrappedFrom = 10_000;

export const Markdown = ({ nodes, text }: { nodes?: Node[]; text?: string }) => (
  <div class="markdown">{nodes ? nodes.map(draw) : <p class="plain">{visible(text)}</p>}</div>
);

function draw({ type, text, href, start = 0, align, children }: Node): ComponentChild {
  const inside = children?.map(draw) ?? visible(text);
  switch (type) {
    case "br":
    case "hr":
      return h(type, null);
    case "code":
      return <code>{inside}</code>;
    case "pre":
      return <CodeBlock text={text ?? ""} />;
    case "quote":
      return <blockquote>{inside}</blockquote>;
    case "ol":
      return <ol start={start}>{inside}</ol>;
    case "th":
    case "td":
      return h(type, { "data-align": align }, inside);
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
        <a href={href} title={visibleText(href)} target="_blank" rel="noopener noreferrer">
          {inside}
        </a>
      );
    default:
      return plainTags.has(type) ? h(type, null, inside) : inside;
  }
}

function CodeBlock({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const code = useRef<HTMLPreElement>(null);
  const copy = async () => {
    if (isSecureContext) await navigator.clipboard.writeText(text);
    else if (code.current) copyBySelecting(code.current);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <div class="code-block">
      <pre ref={code} class={text.length > wrappedFrom ? "long" : undefined}>
        {visible(text)}
      </pre>
      <Button icon={copied ? Check : Copy} label="Copy code" onClick={copy} />
    </div>
  );
}

/** A page over plain HTTP, as on a phone in the same network, has no clipboard API. */
function copyBySelecting(element: Element) {
  getSelection()?.selectAllChildren(element);
  if (!document.execCommand("copy"))
    throw new Error("This browser does not let the page copy. The code is selected for you to copy.");
  getSelection()?.removeAllRanges();
}
