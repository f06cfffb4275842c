import { TriangleAlert } from "lucide-preact";
import { exactly } from "../format";
import type { Conflict, Summary } from "../protocol";
import { chatsById } from "../state/chats";
import { changesLink } from "../state/ui";
import { visibleName } from "./visible";

const namedConflicts = 3;
const namedFiles = 3;

const nameOf = ({ sessionId = "", name }: Conflict) => chatsById.value.get(sessionId)?.name ?? name;

export const ConflictFlag = ({ chat: { conflicts } }: { chat: Summary }) => {
  if (!conflicts?.length) return null;
  const words = `Would conflict with ${conflicts.map(nameOf).join(", ")}`;
  return (
    <span class="flag" role="img" aria-label={words} title={words} data-testid="conflict-flag">
      <TriangleAlert />
    </span>
  );
};

function filesOf({ files, more = 0 }: Conflict) {
  const named = files.slice(0, namedFiles);
  const rest = files.length + more - named.length;
  return named.map(visibleName).join(", ") + (rest > 0 ? ` and ${exactly(rest, "more file")}` : "");
}

export function Conflicts({ chat: { conflicts } }: { chat: Summary }) {
  if (!conflicts?.length) return null;
  const others = conflicts.slice(namedConflicts);
  return (
    <div class="callout warning" role="status" data-testid="conflicts">
      <TriangleAlert />
      <ul>
        {conflicts.slice(0, namedConflicts).map((conflict) => (
          <li key={conflict.sessionId ?? ""}>
            Would conflict with{" "}
            {conflict.sessionId ? (
              <a href={changesLink(conflict.sessionId)}>{nameOf(conflict)}</a>
            ) : (
              `the branch ${visibleName(conflict.name)}`
            )}
            {conflict.files.length > 0 && ` in ${filesOf(conflict)}`}.
          </li>
        ))}
        {others.length > 0 && <li>Also with {others.map(nameOf).join(", ")}.</li>}
      </ul>
    </div>
  );
}
