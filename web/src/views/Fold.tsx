import { ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Match } from "../protocol";

/** What asks for a row to be open: the match that Find is at, or true. Each new one opens it again. */
export type Reveal = Match | boolean | undefined;

/** State that the person toggles, and that a {@link Reveal} switches on. */
export function useRevealed(reveal: Reveal) {
  const [open, setOpen] = useState(Boolean(reveal));
  useLayoutEffect(() => {
    if (reveal) setOpen(true);
  }, [reveal]);
  return [open, setOpen] as const;
}

interface FoldProps {
  icon: LucideIcon;
  title: ComponentChildren;
  aside?: ComponentChildren;
  reveal?: Reveal;
  children: ComponentChildren;
}

/** One line that opens. What it holds is drawn only then. */
export function Fold({ icon: Icon, title, aside, reveal, children }: FoldProps) {
  const [open, setOpen] = useRevealed(reveal);
  return (
    <div class="fold">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon />
        <span class="clip">{title}</span>
        {aside}
        <ChevronRight class="chevron" />
      </button>
      {open && <div class="unfolded">{children}</div>}
    </div>
  );
}
