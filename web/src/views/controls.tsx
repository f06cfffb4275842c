import { Check, ChevronDown, Copy, CornerDownLeft, Lock, type LucideIcon, Menu } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Choice } from "../state/choices";
import { drawer, report } from "../state/ui";
import { visible } from "./visible";

interface ButtonProps {
  /** While a promise that it returns is open the button does nothing more, and a failure is reported. */
  onClick(): unknown;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  look?: string;
  disabled?: boolean;
  pressed?: boolean;
  /** Takes quick presses one by one, where any other button takes a double click as one. */
  repeats?: boolean;
  children?: ComponentChildren;
}

export function Button({ onClick, icon: Icon, label, look = "", disabled, pressed, repeats, children }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const click = () => {
    const work = busy || onClick();
    if (!(work instanceof Promise)) return;
    setBusy(true);
    work.catch(report).finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      class={`button ${children ? "" : "icon"} ${look}`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      aria-busy={busy}
      data-repeats={repeats || undefined}
      disabled={disabled}
      onClick={click}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export const DrawerButton = () => (
  <Button icon={Menu} label="Show chats" look="narrow-only" onClick={() => (drawer.value = true)} />
);

export const Options = ({ choices, initial }: { choices: Choice[]; initial?: string }) =>
  choices.map(({ value, name, disabled }) => (
    <option key={value} value={value} disabled={disabled} selected={value === initial || undefined}>
      {name}
    </option>
  ));

interface CheckboxProps {
  name: string;
  label: string;
  hint?: string;
  initial?: boolean;
  onChange?(checked: boolean): void;
}

export const Checkbox = ({ name, label, hint, initial, onChange }: CheckboxProps) => (
  <label class="checkbox">
    <input type="checkbox" name={name} defaultChecked={initial} onChange={(event) => onChange?.(event.currentTarget.checked)} />
    {label}
    {hint && <span class="hint">{hint}</span>}
  </label>
);

interface RadiosProps {
  name: string;
  legend: string;
  choices: (Choice & { hint: string })[];
  value?: string;
  onChange(value: string): void;
}

export const Radios = ({ name, legend, choices, value, onChange }: RadiosProps) => (
  <fieldset class="radios">
    <legend>{legend}</legend>
    {choices.map((choice) => (
      <label key={choice.value} class="checkbox">
        <input type="radio" name={name} checked={choice.value === value} onChange={() => onChange(choice.value)} />
        {choice.name}
        <span class="hint">{choice.hint}</span>
      </label>
    ))}
  </fieldset>
);

/** Where a browser offers no clipboard, a press on the text selects it. */
export function Copyable({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <p class="copyable">
      <code class="grow">{visible(text)}</code>
      {navigator.clipboard && (
        <Button icon={copied ? Check : Copy} label={copied ? "Copied" : "Copy"} look="small" onClick={copy} />
      )}
    </p>
  );
}

interface PickerProps {
  label: string;
  icon: LucideIcon;
  value: string;
  choices: Choice[];
  onPick(value: string): Promise<unknown>;
}

/**
 * Shows the setting that holds, and not one that was only asked for.
 * A closed select changes with every arrow or letter, so what those reach is only shown until Enter or Tab chooses it.
 */
export function Picker({ label, icon: Icon, value, choices, onPick }: PickerProps) {
  const [reached, setReached] = useState<string>();
  const stepping = useRef(false);
  if (choices.length === 0) return null;
  const listed = choices.find((choice) => choice.value === value);
  const current = listed ?? { value, name: value || "Default" };
  const shown = choices.find((choice) => choice.value === reached) ?? current;
  const pick = async (select: HTMLSelectElement) => {
    const picked = select.value;
    setReached(undefined);
    try {
      if (picked !== value) await onPick(picked);
    } catch (error) {
      select.value = value;
      report(error);
    }
  };
  const step = () => {
    stepping.current = true;
    setTimeout(() => (stepping.current = false));
  };
  const key = (event: KeyboardEvent & { currentTarget: HTMLSelectElement }) => {
    if (!["Enter", "Tab", "Escape", " "].includes(event.key)) return step();
    if (reached === undefined) return;
    if (event.key === "Enter") event.preventDefault();
    if (event.key === "Enter" || event.key === "Tab") void pick(event.currentTarget);
    else setReached(undefined);
  };
  return (
    <span class="picker" title={label} data-reached={shown !== current}>
      <Icon />
      <span aria-hidden="true">{/^default\b/i.test(shown.name) ? label : shown.name}</span>
      {shown === current ? <ChevronDown /> : <CornerDownLeft role="img" aria-label="Enter chooses it" />}
      <select
        aria-label={label}
        value={shown.value}
        onKeyDown={key}
        onKeyPress={step}
        onPointerDown={() => setReached(undefined)}
        onBlur={() => setReached(undefined)}
        onChange={({ currentTarget }) => (stepping.current ? setReached(currentTarget.value) : pick(currentTarget))}
      >
        <Options choices={listed ? choices : [current, ...choices]} />
      </select>
    </span>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export const NeedsApp = ({ what }: { what: string }) => (
  <p class="needs-app" data-testid="unavailable">
    <Lock />
    <span>
      This page has web rights only, so {what} is unavailable. Run <code>acpmux-actors web</code> on the daemon's machine for full
      rights.
    </span>
  </p>
);

export const Dot = ({ status }: { status: string }) => <span class="dot" data-status={status} />;
