import { ArrowUp, Compass, Cpu, Gauge, Paperclip, Shield, Square } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { configOptionsOf } from "../agent";
import type { Detail, Methods } from "../protocol";
import { chatsById } from "../state/chats";
import { mayChooseMode, policies } from "../state/choices";
import { attach, detach, draftOf, takeDraft } from "../state/drafts";
import { refused } from "../state/kept";
import { send } from "../state/outbox";
import type { Transcript } from "../state/transcript";
import { report } from "../state/ui";
import { Attachments, DropZone, pastedFiles } from "./Attachments";
import { useCompletions } from "./Completions";
import { Button, Picker } from "./controls";
import { hasKeyboard, pressed, useKeys } from "./keys";

export function focusComposer() {
  if (hasKeyboard()) document.getElementById("message")?.focus();
}

export function Composer({ chat }: { chat: Transcript }) {
  const { text, attachments } = draftOf(chat.id);
  const area = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const completions = useCompletions(chat.id, area);
  const detail = chat.detail.value;
  const busy = Boolean(detail?.turn);
  const steers = busy && detail?.steering && !chatsById.value.get(chat.id)?.waitsFor;
  const isEmpty = () => !text.value.trim() && attachments.value.length === 0;

  useEffect(() => {
    if (!document.activeElement?.closest(".find")) focusComposer();
  }, []);
  useLayoutEffect(() => fitToText(area.current), [text.value]);

  const submit = (steer: boolean) => {
    if (isEmpty()) return;
    send(chat.id, takeDraft(chat.id), steer);
    void chat.toEnd();
    focusComposer();
  };
  const cancel = () => chat.call("session/cancel");
  useKeys({ "Mod+Period": () => cancel().catch(report) });
  const key = (event: KeyboardEvent) => {
    if (completions.takesKey(event)) return;
    if (!pressed(event, "Enter") || event.shiftKey || !(hasKeyboard() || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) submit(!event.altKey); // the key that is held has accepted a completion
  };
  return (
    <fieldset class="composer" aria-label="Composer" data-testid="composer" data-kept>
      <DropZone onDrop={(files) => attach(chat.id, files)} />
      <Unkept />
      {completions.list}
      <Attachments chatId={chat.id} attachments={attachments.value} onRemove={(attachment) => detach(chat.id, attachment)} />
      <textarea
        id="message"
        ref={area}
        rows={1}
        aria-label="Message"
        placeholder={steers ? "Steer the running turn…" : busy ? "Queue a message…" : "Message the agent…"}
        value={text.value}
        {...completions.field}
        onInput={(event) => {
          text.value = event.currentTarget.value;
          completions.follow();
        }}
        onKeyDown={key}
        onPaste={(event) => attach(chat.id, pastedFiles(event))}
      />
      <footer>
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          data-testid="attach"
          onChange={(event) => {
            attach(chat.id, [...(event.currentTarget.files ?? [])]);
            event.currentTarget.value = "";
          }}
        />
        <Button icon={Paperclip} label="Attach files" onClick={() => chooser.current?.click()} />
        <div class="settings">{detail && <Settings chat={chat} detail={detail} />}</div>
        {steers && !isEmpty() && <Button onClick={() => submit(false)}>Queue</Button>}
        {busy && <Button icon={Square} label="Cancel turn" look="outline cancel" onClick={cancel} />}
        <Button icon={ArrowUp} label="Send" look="primary" disabled={isEmpty()} onClick={() => submit(true)} />
      </footer>
    </fieldset>
  );
}

export const Unkept = () =>
  refused.value.length > 0 && (
    <p class="callout warning" role="status" data-testid="unkept">
      The browser refuses to store what you have not sent yet. It is lost if you close or reload this tab.
    </p>
  );

/** The field's box keeps its height while the text is measured, or what scrolls beside it would lose its place. */
export function fitToText(field: HTMLTextAreaElement | null) {
  const box = field?.parentElement;
  if (!field || !box) return;
  box.style.minHeight = `${box.offsetHeight}px`;
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight}px`;
  box.style.minHeight = "";
}

function Settings({ chat, detail }: { chat: Transcript; detail: Detail }) {
  const set = <M extends keyof Methods>(method: M, params: Omit<Methods[M]["params"], "sessionId">) =>
    chat.call(method, params).then(chat.refreshDetail);
  const models = (detail.models ?? []).map(({ modelId, name }) => ({ value: modelId, name }));
  const modes = (detail.modes?.availableModes ?? []).map(({ id, name }) => ({ value: id, name, disabled: !mayChooseMode(id) }));
  // Some agents offer their model and mode only as options.
  const options = configOptionsOf(detail).filter(
    ({ category }) =>
      category === "thought_level" || (category === "model" && !models.length) || (category === "mode" && !modes.length),
  );
  return (
    <>
      <Picker
        label="Model"
        icon={Cpu}
        value={detail.model}
        choices={models}
        onPick={(modelId) => set("session/set_model", { modelId })}
      />
      {options.map(({ id, name, currentValue, options: values = [] }) => (
        <Picker
          key={id}
          label={name}
          icon={Gauge}
          value={String(currentValue)}
          choices={values.flatMap(({ value, name }) => (value ? [{ value, name }] : []))}
          onPick={(value) => set("session/set_config_option", { configId: id, value })}
        />
      ))}
      <Picker
        label="Mode"
        icon={Compass}
        value={detail.currentModeId}
        choices={modes}
        onPick={(modeId) => set("session/set_mode", { modeId })}
      />
      <Picker
        label="Policy"
        icon={Shield}
        value={detail.policy}
        choices={policies()}
        onPick={(policy) => set("_acpmux/set_policy", { policy })}
      />
    </>
  );
}
