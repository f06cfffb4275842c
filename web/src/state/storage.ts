// A browser may refuse storage, or have no room. The page then works from memory.

type Area = "localStorage" | "sessionStorage";

/** The values that a reload would lose. */
export const unsaved = new Set<string>();

export function load<T>(area: Area, key: string): T | undefined {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function keysOf(area: Area, prefix: string) {
  try {
    return Object.keys(window[area]).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

/** Saves a value, or with undefined removes it, and says whether one is stored. One that does not fit leaves no older one behind. */
export function save(area: Area, key: string, value: unknown) {
  unsaved.delete(`${area}.${key}`);
  try {
    if (value !== undefined) {
      window[area].setItem(key, JSON.stringify(value));
      return true;
    }
  } catch {
    unsaved.add(`${area}.${key}`);
  }
  try {
    window[area].removeItem(key);
  } catch {}
  return false;
}

/** Saves for all tabs what the page can do without, so that losing it holds up no reload. */
export function hint(key: string, value: unknown) {
  save("localStorage", key, value);
  unsaved.delete(`localStorage.${key}`);
}
