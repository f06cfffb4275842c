// Tags and the archive: how they are shown and set, and the part of the list that they choose.
import { Archive, ListFilter, Tag, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { short } from "../format";
import type { Summary } from "../protocol";
import { archive, archived, archivedScope, scope, tagCounts, tagScope } from "../state/chats";
import { call } from "../state/connection";
import { offer } from "../state/ui";
import { Button, Picker } from "./controls";
import { Form } from "./Form";
import { Card } from "./Holdup";
import { visibleName } from "./visible";

export const readTags = (typed: string) => typed.split(",").flatMap((tag) => tag.trim() || []);

export const Tags = ({ chat: { tags } }: { chat: Summary }) =>
  tags?.length ? (
    <span class="tags" data-testid="tags">
      {tags.map((tag) => (
        <span key={tag} class="tag clip" title={visibleName(tag)}>
          {visibleName(tag)}
        </span>
      ))}
    </span>
  ) : null;

export const TagsField = ({ label }: { label: string }) => (
  <label>
    {label}
    <input name="tags" list="tags" placeholder="Separated by commas" autocomplete="off" autocapitalize="off" />
    <datalist id="tags">
      {[...tagCounts.value.keys()].map((tag) => (
        <option key={tag} value={tag} />
      ))}
    </datalist>
  </label>
);

export function EditTags({ chat: { sessionId, name, tags } }: { chat: Summary }) {
  const [remove, setRemove] = useState<string[]>([]);
  const kept = tags?.filter((tag) => !remove.includes(tag)) ?? [];
  const submit = ({ tags = "" }) => call("_acpmux/set_tags", { sessionId, add: readTags(tags), remove });
  return (
    <Form title={`Tags of ${name}`} action="Save" submit={submit}>
      <TagsField label="Add" />
      {kept.length > 0 && (
        <ul class="kept-tags">
          {kept.map((tag) => (
            <li key={tag} class="chip">
              <span class="clip">{visibleName(tag)}</span>
              <Button icon={X} label={`Remove ${visibleName(tag)}`} look="small" onClick={() => setRemove([...remove, tag])} />
            </li>
          ))}
        </ul>
      )}
    </Form>
  );
}

export function ScopePicker() {
  const tags = new Map(tagCounts.value);
  const chosen = scope.value.startsWith(tagScope) ? scope.value.slice(tagScope.length) : undefined;
  if (chosen && !tags.has(chosen)) tags.set(chosen, 0);
  if (!scope.value && tags.size + archived.value.length === 0) return null;
  const choices = [
    { value: "", name: "All chats" },
    { value: archivedScope, name: `Archived (${short(archived.value.length)})` },
    ...[...tags].map(([tag, chats]) => ({ value: tagScope + tag, name: `Tagged ${visibleName(tag)} (${short(chats)})` })),
  ];
  const icon = chosen ? Tag : scope.value ? Archive : ListFilter;
  return (
    <p class="scope" data-narrowed={Boolean(scope.value)}>
      <Picker label="Show" icon={icon} value={scope.value} choices={choices} onPick={async (picked) => (scope.value = picked)} />
    </p>
  );
}

export async function putAway({ sessionId, name }: Summary) {
  await archive(sessionId, true);
  offer(`Archived ${name}.`, "Undo", () => archive(sessionId, false));
}

export const Archived = ({ chat }: { chat: Summary }) => (
  <Card icon={Archive} tone="paused" words="This chat is archived. A message brings it back to the list.">
    <Button look="outline small" onClick={() => archive(chat.sessionId, false)}>
      Unarchive
    </Button>
  </Card>
);
