import { ShieldCheck, ShieldQuestion, ShieldX } from "lucide-preact";
import { capital } from "../format";
import type { PermissionRow } from "../protocol";
import { local } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { Button } from "./controls";
import { Fold } from "./Fold";
import { Questions, type Respond } from "./Questions";
import { ToolBody, type ToolProps } from "./Tool";

type Props = { permission: PermissionRow; chat: Transcript } & Omit<ToolProps, "tool">;
export function PermissionCard({ permission, chat, ...toolProps }: Props) {
  const { permissionId, request, tool, outcome, answers } = permission;
  const respond: Respond = (optionId, answers) => chat.call("_acpmux/permission_respond", { permissionId, optionId, answers });
  const body = <ToolBody tool={tool} {...toolProps} />;
  if (outcome === "pending") {
    return (
      <section class="card asking" aria-label={request.questions ? "Question" : "Permission request"} data-testid="permission">
        {request.questions ? (
          <Questions questions={request.questions} options={request.options ?? []} respond={respond} />
        ) : (
          <>
            <header>
              <ShieldQuestion />
              <strong data-chrome>Allow this?</strong>
              {tool.title !== tool.input && <span class="muted">{tool.title}</span>}
            </header>
            {request.reason && (
              <p class="callout warning" data-testid="reason">
                {request.reason}
              </p>
            )}
            {(tool.input || tool.diffs) && body}
            <footer data-chrome>
              {request.options?.map(({ optionId, name, kind, loosensMode }) => (
                <Button
                  key={optionId}
                  look={kind === "allow_once" ? "primary" : "outline"}
                  disabled={loosensMode && !local.value}
                  onClick={() => respond(optionId)}
                >
                  {name}
                </Button>
              ))}
            </footer>
          </>
        )}
      </section>
    );
  }
  return (
    <div data-testid="answered" data-outcome={outcome}>
      {request.questions ? (
        <dl class="card answers">
          {request.questions.map(({ question }) => (
            <div key={question}>
              <dt>{question}</dt>
              <dd>{answers?.[question] ?? "Not answered"}</dd>
            </div>
          ))}
        </dl>
      ) : (
        <Fold
          icon={outcome === "allowed" ? ShieldCheck : ShieldX}
          reveal={toolProps.reveal}
          title={
            <>
              <span data-chrome>{capital(outcome)}: </span>
              <span data-chrome={tool.title === tool.input || undefined}>{tool.title}</span>
            </>
          }
        >
          {body}
        </Fold>
      )}
    </div>
  );
}
