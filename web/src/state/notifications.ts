// Whether the browser may notify, and the one tab that does it for all.
import { computed, effect, signal } from "@preact/signals";
import { forgetAlerts, notify, showingLock, tellAlerts } from "./alerts";
import { online } from "./connection";
import { hold } from "./locks";
import { inSight } from "./sight";
import { hint, load } from "./storage";
import { route } from "./ui";

const permissionNow = () => ("Notification" in window && navigator.locks ? Notification.permission : "unsupported");

const permission = signal(permissionNow());
const wanted = signal(Boolean(load("localStorage", "notify")));

export const notifications = computed(() => {
  if (permission.value === "unsupported" || permission.value === "denied") return permission.value;
  return permission.value === "granted" && wanted.value ? "on" : "off";
});

/** It may ask for permission, so it is for a click alone. */
export async function turnOn() {
  permission.value = await Notification.requestPermission();
  if (permission.value !== "granted") return;
  try {
    notify("Notifications are on", "You will hear when a chat needs you, finishes or fails.", "on");
  } catch {
    permission.value = "unsupported"; // phones notify only through a service worker
    return;
  }
  forgetAlerts();
  want(true);
}

export const turnOff = () => want(false);

function want(is: boolean) {
  hint("notify", is || undefined);
  wanted.value = is;
}

export function offerNotifications() {
  const reread = () => {
    if (permission.value !== "unsupported") permission.value = permissionNow();
  };
  navigator.permissions?.query({ name: "notifications" }).then((status) => status.addEventListener("change", reread), reread);
  addEventListener("storage", ({ key }) => {
    if (key !== "notify") return;
    wanted.value = Boolean(load("localStorage", "notify"));
    reread();
  });
  // The lock passes to another tab when this one closes or loses the daemon.
  effect(() => (notifications.value === "on" && online.value ? hold("notifier", "exclusive", tellAlerts) : undefined));
  effect(() => {
    const shown = notifications.value === "on" && inSight.value && route.value.get("chat");
    return shown ? hold(showingLock(shown), "shared") : undefined;
  });
}
