import { ArrowUp, Compass, Cpu, FileText, Gauge, Paperclip, Shield, Square, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { configOptionsOf } from "../agent";
import type { Detail, Methods } from "../protocol";
import { attach, nameOf } from "../state/attachments";
import { mayChooseMode, policies } from "../state/choices";
import { draftOf, takeDraft } from "../state/drafts";
import { send } from "../state/outbox";
import type { Transcript } from "../state/transcript";
import { report } from "../state/ui";
import { Button, Picker } from "./controls";
import { hasKeyboard, pressed, useKeys } from "./keys";
import { Picture } from "./Picture";

export function focusComposer() {
  if (hasKeyboard()) document.getElementById("message")?.focus();
}

export function Composer({ chat }: { chat: Transcript }) {
  const { text, attachments } = draftOf(chat.id);
  const area = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const detail = chat.detail.value;
  const busy = Boolean(detail?.turn);
  const steers = busy && detail?.steering;
  const empty = !text.value.trim() && attachments.value.length === 0;

  useEffect(focusComposer, []);
  useLayoutEffect(() => {
    const style = area.current?.style;
    style?.setProperty("height", "auto");
    style?.setProperty("height", `${area.current?.scrollHeight}px`);
  }, [text.value]);

  const submit = (steer: boolean) => {
    const blocks = takeDraft(chat.id);
    if (blocks.length === 0) return;
    send(chat.id, blocks, steer);
    void chat.toEnd();
    focusComposer();
  };
  const cancel = () => chat.call("session/cancel");
  useKeys({ "Mod+Period": () => cancel().catch(report) });
  const key = (event: KeyboardEvent) => {
    if (!pressed(event, "Enter") || event.shiftKey || !(hasKeyboard() || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    submit(!event.altKey);
  };
  const take = (event: Event, files?: FileList | null) => {
    if (!files?.length) return;
    event.preventDefault();
    void attach(chat.id, [...files]);
  };
  return (
    <fieldset
      class="composer"
      aria-label="Composer"
      data-testid="composer"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => take(event, event.dataTransfer?.files)}
    >
      {attachments.value.length > 0 && <Attachments chatId={chat.id} />}
      <textarea
        id="message"
        ref={area}
        rows={1}
        aria-label="Message"
        placeholder={steers ? "Steer the running turn…" : busy ? "Queue a message…" : "Message the agent…"}
        value={text.value}
        onInput={(event) => (text.value = event.currentTarget.value)}
        onKeyDown={key}
        onPaste={(event) => take(event, event.clipboardData?.files)}
      />
      <footer>
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          data-testid="attach"
          onChange={(event) => {
            take(event, event.currentTarget.files);
            event.currentTarget.value = "";
          }}
        />
        <Button icon={Paperclip} label="Attach files" onClick={() => chooser.current?.click()} />
        <div class="settings">{detail && <Settings chat={chat} detail={detail} />}</div>
        {steers && !empty && <Button onClick={() => submit(false)}>Queue</Button>}
        {busy && <Button icon={Square} label="Cancel turn" look="outline cancel" onClick={cancel} />}
        <Button icon={ArrowUp} label="Send" look="primary" disabled={empty} onClick={() => submit(true)} />
      </footer>
    </fieldset>
  );
}

function Attachments({ chatId }: { chatId: string }) {
  const { attachments } = draftOf(chatId);
  return (
    <ul class="attachments" aria-label="Attachments">
      {attachments.value.map((block, i) => (
        <li key={block} data-testid="attachment">
          {block.type === "image" ? (
            <Picture chatId={chatId} {...block} />
          ) : (
            <span class="chip">
              <FileText />
              <span class="clip">{nameOf(block)}</span>
            </span>
          )}
          <Button
            icon={X}
            label={`Remove ${nameOf(block)}`}
            look="outline remove"
            onClick={() => (attachments.value = attachments.value.toSpliced(i, 1))}
          />
        </li>
      ))}
    </ul>
  );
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
