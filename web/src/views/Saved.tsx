import { Archive, X } from "lucide-preact";
import { IgnoredFilesDays } from "../protocol";
import { saved } from "../state/saved";
import { Button, Copyable } from "./controls";
import { visible } from "./visible";

export function SavedWork() {
  const all = saved.all();
  if (all.length === 0) return null;
  return (
    <ul class="saved" aria-label="Work of deleted chats" aria-live="polite">
      {all.map(([id, { name, savedRef, keptWorktree, keptBecause, ignoredFiles, repository }]) => (
        <li key={id} class="card" data-testid="saved">
          <header>
            <Archive />
            <strong class="grow clip">Deleted {name}</strong>
            <Button icon={X} label="Dismiss" look="small" onClick={() => saved.set(id, undefined)} />
          </header>
          {savedRef && <Whereabouts words="Its work is saved as" name={savedRef} />}
          {savedRef && repository && <p class="muted">in {visible(repository)}</p>}
          {keptWorktree && (
            <Whereabouts words={`Its worktree stays${keptBecause ? `, since ${keptBecause}` : ""}:`} name={keptWorktree} />
          )}
          {ignoredFiles && (
            <Whereabouts words={`Its ignored files are kept for ${IgnoredFilesDays} days in`} name={ignoredFiles} />
          )}
        </li>
      ))}
    </ul>
  );
}

const Whereabouts = ({ words, name }: { words: string; name: string }) => (
  <>
    <p class="muted">{visible(words)}</p>
    <Copyable text={name} />
  </>
);
