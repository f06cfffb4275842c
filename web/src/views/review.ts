import { computed, signal } from "@preact/signals";
import { Changes } from "../state/changes";
import { Place } from "./Windowed";

/** How the person looks at a chat's changes. It lasts while the chat is open, so the way back leads to the same place. */
export class Review {
  readonly changes: Changes;
  readonly filter = signal("");
  readonly place = new Place();
  readonly placeInIndex = new Place();
  /** The path of the file at the top of the view. */
  readonly current = signal("");
  /** The id of the comment that is to take the focus. */
  readonly focus = signal("");
  /** How many lines of a file are drawn, where that is not the usual. */
  readonly reach = signal<ReadonlyMap<string, number>>(new Map());

  private readonly folding = signal({ all: false, except: new Set<string>() });

  readonly files = computed(() => {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    return (this.changes.listing.value?.files ?? []).filter(({ path, oldPath = "" }) => {
      const names = `${path} ${oldPath}`.toLowerCase();
      return words.every((word) => names.includes(word));
    });
  });

  constructor(chatId: string) {
    this.changes = new Changes(chatId);
  }

  get allFolded() {
    return this.folding.value.all;
  }

  isFolded(path: string) {
    return this.allFolded !== this.folding.value.except.has(path);
  }

  toggle(path: string) {
    const except = new Set(this.folding.value.except);
    if (!except.delete(path)) except.add(path);
    this.folding.value = { all: this.allFolded, except };
    if (this.place.key === path) this.place.jumpTo(path);
  }

  toggleAll() {
    this.folding.value = { all: !this.allFolded, except: new Set() };
    this.place.heights.clear();
    this.place.jumpTo(this.place.key);
  }

  setFilter(text: string) {
    this.filter.value = text;
    // A filter begins at its first file, and clearing it stays at the file that was reached.
    if (text) for (const place of [this.place, this.placeInIndex]) place.jumpTo("");
  }

  show(path: string) {
    if (!this.files.value.some((file) => file.path === path)) this.filter.value = "";
    if (this.isFolded(path)) this.toggle(path);
    this.place.jumpTo(path);
  }
}
