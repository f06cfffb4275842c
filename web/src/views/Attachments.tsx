import { FileText, Upload, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { Block } from "../protocol";
import { type Attachment, blockOf } from "../state/attachments";
import { dialog } from "../state/ui";
import { Button } from "./controls";
import { Picture } from "./Picture";

interface AttachmentsProps {
  chatId: string;
  attachments: Attachment[];
  onRemove?(attachment: Attachment): void;
}

export function Attachments({ chatId, attachments, onRemove }: AttachmentsProps) {
  if (attachments.length === 0) return null;
  return (
    <ul class="attachments" aria-label="Attachments">
      {attachments.map((attachment) => (
        <li key={attachment.id} data-testid="attachment">
          <Thumbnail chatId={chatId} attachment={attachment} />
          {onRemove && (
            <Button icon={X} label={`Remove ${attachment.name}`} look="outline remove" onClick={() => onRemove(attachment)} />
          )}
        </li>
      ))}
    </ul>
  );
}

function Thumbnail({ chatId, attachment }: { chatId: string; attachment: Attachment }) {
  const [image, setImage] = useState<Block>();
  useEffect(() => {
    if (attachment.isImage) blockOf(attachment).then(setImage, () => {}); // its name stands in
  }, []);
  if (image) return <Picture chatId={chatId} {...image} />;
  return (
    <span class="chip" title={attachment.name}>
      <FileText />
      <span class="clip">{attachment.name}</span>
    </span>
  );
}

/** Takes the files that are dropped anywhere on the page, where the browser would else open them in its place. */
export function DropZone({ onDrop }: { onDrop(files: File[]): void }) {
  // The elements that the drag has entered and not left.
  const [entered, setEntered] = useState<Node[]>([]);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const listen = (type: `drag${"enter" | "over" | "leave"}` | "drop", handle: (event: DragEvent) => void) => {
      const withFiles = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        if (!dialog.value) handle(event);
      };
      addEventListener(type, withFiles, { signal: listening.signal });
    };
    listen("dragenter", ({ target }) => setEntered((nodes) => [...nodes, target as Node]));
    listen("dragover", () => {});
    listen("dragleave", ({ target }) => setEntered((nodes) => nodes.filter((node) => node !== target && node.isConnected)));
    listen("drop", ({ dataTransfer }) => {
      setEntered([]);
      onDrop([...(dataTransfer?.files ?? [])]);
    });
    // A row that is redrawn under the drag never says that it was left.
    addEventListener("pointermove", () => setEntered((nodes) => (nodes.length ? [] : nodes)), { signal: listening.signal });
    return () => listening.abort();
  }, []);
  if (entered.length === 0) return null;
  return (
    <div class="drop-zone" data-testid="drop-zone">
      <Upload />
      Drop to attach
    </div>
  );
}

/** The files of a paste. Its text goes into the field, unless it only names them, as a file manager's does. */
export function pastedFiles(event: ClipboardEvent) {
  const files = [...(event.clipboardData?.files ?? [])];
  if (files.length === 0) return files;
  const text = event.clipboardData?.getData("text/plain").trim() ?? "";
  const namesFile = (line: string) => !line || line.startsWith("file:") || files.some(({ name }) => line.endsWith(name));
  const onlyNames = text.split(/\r?\n/).every(namesFile);
  if (onlyNames) event.preventDefault();
  // A picture may come with its address. With other text it is only a spreadsheet's or an editor's drawing of that text.
  return onlyNames || /^https?:\S+$/.test(text) ? files : files.filter(({ type }) => !type.startsWith("image/"));
}
