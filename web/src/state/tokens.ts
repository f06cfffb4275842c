import { signal } from "@preact/signals";
import { load, save } from "./storage";

interface Tokens {
  token: string;
  app?: string;
}

/** Moves a link's tokens out of the address bar. */
function fromLink(): Tokens | undefined {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get("token");
  if (!token) return undefined;
  const given = { token, app: fragment.get("app") ?? undefined };
  fragment.delete("token");
  fragment.delete("app");
  history.replaceState(null, "", fragment.size ? `#${fragment}` : location.pathname);
  save("localStorage", "tokens", given);
  return given;
}

/** A tab keeps the rights that it was opened with, and a new tab gets those of the latest link. */
export const tokens = signal(fromLink() ?? load<Tokens>("sessionStorage", "tokens") ?? load<Tokens>("localStorage", "tokens"));

tokens.subscribe((value) => save("sessionStorage", "tokens", value));

addEventListener("hashchange", () => {
  tokens.value = fromLink() ?? tokens.value;
});

// After a rotation, opening the new link in one tab mends the others.
addEventListener("storage", ({ key }) => {
  const latest = key === "tokens" && load<Tokens>("localStorage", "tokens");
  if (latest && latest.token !== tokens.value?.token) tokens.value = latest;
});
