import { useLayoutEffect } from "preact/hooks";
import { dialog } from "../state/ui";

/** Binds keys such as "Alt+KeyN" or "Mod+KeyF" for the whole page. Mod is Ctrl or Command. */
export function useKeys(bindings: Record<string, () => unknown>) {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift"];
      const run = bindings[[...held.filter(Boolean), event.code].join("+")];
      // On a Mac, Option with a letter types a character.
      const typing =
        event.altKey &&
        /^Key/.test(event.code) &&
        !/^[a-z]$/i.test(event.key) &&
        document.activeElement?.matches("input, textarea");
      if (!run || typing || dialog.value) return;
      event.preventDefault();
      if (!event.repeat || event.code.startsWith("Arrow")) run();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}

/** Escape and Enter also end the composition of a character, and then mean nothing more. */
export const pressed = (event: KeyboardEvent, key: string) => event.key === key && !event.isComposing;

/** On a touch screen, focus raises the keyboard and Enter starts a new line. */
export const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

/** Moves the focus with ↑ and ↓ among the controls of a list, which then needs only one stop for Tab. */
export function roam(event: KeyboardEvent, controls: string, list: string) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || event.altKey || !(event.target instanceof HTMLElement)) return;
  const all = [...(event.target.closest(list)?.querySelectorAll<HTMLElement>(controls) ?? [])];
  event.preventDefault();
  const next = all[all.indexOf(event.target) + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}
