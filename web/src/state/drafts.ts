import type { Block } from "../protocol";
import { type Attachment, copyIn, discard, keepBlock, keepFile } from "./attachments";
import { shelf } from "./kept";
import { report } from "./ui";

export interface Message {
  text: string;
  attachments: Attachment[];
}

interface Draft extends Message {
  /** The messages that came back into it, oldest first. */
  returned: (Message & { sentAt: number })[];
}

/** As base64, this much still fits in the message that gives a steer back. */
const maxMiB = 20;
const maxAttachments = 100;
const gap = "\n\n";

const blank: Draft = { text: "", attachments: [], returned: [] };
const drafts = shelf<Draft>("draft");
const read = (chatId: string) => drafts.get(chatId) ?? blank;

function change(chatId: string, changes: Partial<Draft>) {
  const draft = { ...read(chatId), ...changes };
  drafts.set(chatId, draft.text || draft.attachments.length > 0 ? draft : undefined);
}

export function draftOf(chatId: string) {
  const field = <K extends keyof Message>(name: K) => ({
    get value(): Message[K] {
      return read(chatId)[name];
    },
    set value(value) {
      change(chatId, { [name]: value });
    },
  });
  return { text: field("text"), attachments: field("attachments") };
}

export const draftedAttachments = () => drafts.all().flatMap(([, draft]) => draft.attachments);

export const forgetDraft = (chatId: string) => discard(takeDraft(chatId).attachments);

/** Empties a draft, and returns what it held. */
export function takeDraft(chatId: string): Message {
  const { text, attachments } = read(chatId);
  change(chatId, blank);
  return { text, attachments };
}

/** The files are part of the draft at once, however long they take to read. */
export function attach(chatId: string, files: File[]) {
  for (const file of files) {
    const { attachments } = read(chatId);
    const bytes = attachments.reduce((sum, { size }) => sum + size, file.size);
    if (bytes > maxMiB * 2 ** 20 || attachments.length >= maxAttachments) {
      report(`${file.name} does not fit: a message takes ${maxAttachments} attachments, of ${maxMiB} MiB in all.`);
      continue;
    }
    const attachment = keepFile(file);
    change(chatId, { attachments: [...attachments, attachment] });
    copyIn(attachment).catch((error) => {
      detach(chatId, attachment);
      report(error);
    });
  }
}

export function detach(chatId: string, attachment: Attachment) {
  change(chatId, { attachments: read(chatId).attachments.filter(({ id }) => id !== attachment.id) });
  discard([attachment]);
}

export const wordsOf = (blocks: Block[]) => blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join(gap);

export const messageOf = (blocks: Block[]): Message => ({
  text: wordsOf(blocks),
  attachments: blocks.filter((block) => block.type !== "text").map((block) => keepBlock(block)),
});

export const restoreDraft = (chatId: string, blocks: Block[], sentAt = Date.now()) => putBack(chatId, messageOf(blocks), sentAt);

/** Puts a message after those that came back and were sent before it, and ahead of all else. */
export function putBack(chatId: string, { text, attachments }: Message, sentAt: number) {
  const draft = read(chatId);
  const earlier = draft.returned.filter((other) => other.sentAt <= sentAt);
  const end = earlier.reduce((from, other) => endOf(other.text, draft.text, from), 0);
  const earlierIds = earlier.flatMap((other) => other.attachments.map(({ id }) => id));
  const place = draft.attachments.findLastIndex(({ id }) => earlierIds.includes(id)) + 1;
  change(chatId, {
    text: [draft.text.slice(0, end), text, draft.text.slice(end && end + gap.length)].filter(Boolean).join(gap),
    attachments: draft.attachments.toSpliced(place, 0, ...attachments),
    returned: draft.returned.toSpliced(earlier.length, 0, { text, attachments, sentAt }),
  });
}

/** Where the paragraph ends that holds the words, if the text still has them. */
function endOf(words: string, text: string, from: number) {
  const start = words ? text.indexOf(words, from) : -1;
  return start < 0 ? from : (text + gap).indexOf(gap, start + words.length);
}
