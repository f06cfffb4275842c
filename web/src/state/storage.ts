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

/** Saves a value, or with undefined removes it. One that does not fit leaves no older one behind. */
export function save(area: Area, key: string, value: unknown) {
  unsaved.delete(`${area}.${key}`);
  try {
    if (value !== undefined) return window[area].setItem(key, JSON.stringify(value));
  } catch {
    unsaved.add(`${area}.${key}`);
  }
  try {
    window[area].removeItem(key);
  } catch {}
}
