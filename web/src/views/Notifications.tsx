import { Bell, BellOff, BellRing } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { notifications, turnOff, turnOn } from "../state/notifications";
import { dialog } from "../state/ui";
import { Button } from "./controls";

const states = {
  on: { icon: BellRing, words: "They are on, for all tabs of this browser." },
  off: { icon: Bell, words: "They are off. The browser may ask for your permission." },
  denied: {
    icon: BellOff,
    words: "The browser blocks them for this page. Allow them in the site's settings, beside the address bar.",
  },
  unsupported: {
    icon: BellOff,
    words: isSecureContext
      ? "This browser cannot show them for a page."
      : "A browser shows them only over HTTPS or from localhost. Open the page through a tunnel or a proxy with TLS.",
  },
};

export const NotificationsButton = () => (
  <Button
    icon={states[notifications.value].icon}
    label={`Notifications are ${notifications.value === "on" ? "on" : "off"}`}
    onClick={() => (dialog.value = { kind: "notifications" })}
  />
);

export function NotificationsDialog() {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  const state = notifications.value;
  const possible = state === "on" || state === "off";
  return (
    <dialog ref={element} aria-label="Notifications" onClose={() => (dialog.value = undefined)}>
      <form method="dialog">
        <h2>Notifications</h2>
        <p class="muted">
          Hear when a chat that you are not looking at needs you, finishes, fails, stalls or meets a limit. A tab of this page
          must be open. To hear with none, set <code>notify</code> in the config.
        </p>
        <p class={possible ? undefined : "callout warning"} role="status">
          {states[state].words}
        </p>
        <footer>
          <Button look="outline" onClick={() => element.current?.close()}>
            Close
          </Button>
          {possible && (
            <Button look={state === "on" ? "outline" : "primary"} onClick={state === "on" ? turnOff : turnOn}>
              {state === "on" ? "Turn off" : "Turn on"}
            </Button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
