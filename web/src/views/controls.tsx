import { ChevronDown, Lock, type LucideIcon, Menu } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Choice } from "../state/choices";
import { drawer, report } from "../state/ui";

interface ButtonProps {
  /** While a promise that it returns is open the button does nothing more, and a failure is reported. */
  onClick(): unknown;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  look?: string;
  disabled?: boolean;
  pressed?: boolean;
  children?: ComponentChildren;
}

export function Button({ onClick, icon: Icon, label, look = "", disabled, pressed, children }: ButtonProps) {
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

export const Options = ({ choices }: { choices: Choice[] }) =>
  choices.map(({ value, name, disabled }) => (
    <option key={value} value={value} disabled={disabled}>
      {name}
    </option>
  ));

interface PickerProps {
  label: string;
  icon: LucideIcon;
  value: string;
  choices: Choice[];
  onPick(value: string): Promise<unknown>;
}

/** Shows the setting that holds, and not one that was only asked for. */
export function Picker({ label, icon: Icon, value, choices, onPick }: PickerProps) {
  if (choices.length === 0) return null;
  const listed = choices.find((choice) => choice.value === value);
  const current = listed ?? { value, name: value || "Default" };
  const pick = async (select: HTMLSelectElement) => {
    try {
      await onPick(select.value);
    } catch (error) {
      select.value = value;
      report(error);
    }
  };
  return (
    <span class="picker" title={label}>
      <Icon />
      <span aria-hidden="true">{/^default\b/i.test(current.name) ? label : current.name}</span>
      <ChevronDown />
      <select aria-label={label} value={value} onChange={(event) => pick(event.currentTarget)}>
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
