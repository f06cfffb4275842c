import { ShieldCheck, ShieldQuestion, ShieldX } from "lucide-preact";
import { capital } from "../format";
import type { PermissionRow } from "../protocol";
import { local } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { Button } from "./controls";
import { Fold } from "./Fold";
import { Questions, type Respond } from "./Questions";
import { hasBody, ToolBody, type ToolProps } from "./Tool";
import { visible, visibleText } from "./visible";

const icons = new Map([
  ["allowed", ShieldCheck],
  ["unknown", ShieldQuestion],
]);

type Props = { permission: PermissionRow; chat: Transcript } & Omit<ToolProps, "tool" | "chatId">;

export const PermissionCard = (props: Props) =>
  props.permission.outcome === "pending" ? <Asking {...props} /> : <Answered {...props} />;

function Asking({ permission: { permissionId, request, tool }, chat, ...toolProps }: Props) {
  const respond: Respond = (optionId, answers) => chat.call("_acpmux/permission_respond", { permissionId, optionId, answers });
  if (request.questions) {
    return (
      <section class="card asking" aria-label="Question" data-testid="permission">
        <Reason text={request.reason} />
        <Questions
          id={`${chat.id} ${permissionId}`}
          questions={request.questions}
          options={request.options ?? []}
          respond={respond}
        />
      </section>
    );
  }
  return (
    <section class="card asking" aria-label="Permission request" data-testid="permission">
      <header>
        <ShieldQuestion />
        {tool.proposal ? (
          <strong>{visible(tool.title)}</strong>
        ) : (
          <>
            <strong data-chrome>Allow this?</strong>
            {tool.title !== tool.input && <span class="muted">{visible(tool.title)}</span>}
          </>
        )}
      </header>
      <Reason text={request.reason} look="callout warning" />
      {(hasBody(tool) || toolProps.raw) && <ToolBody tool={tool} chatId={chat.id} {...toolProps} />}
      <footer data-chrome>
        {request.options?.map(({ optionId, name, kind, loosensMode }) => (
          <Button
            key={optionId}
            look={kind === "allow_once" ? "primary" : "outline"}
            disabled={loosensMode && !local.value}
            onClick={() => respond(optionId)}
          >
            {visibleText(name)}
          </Button>
        ))}
      </footer>
    </section>
  );
}

function Answered({ permission: { request, tool, outcome, answers }, chat, ...toolProps }: Props) {
  return (
    <div data-testid="answered" data-outcome={outcome}>
      {request.questions ? (
        <div class="card answers">
          <Reason text={request.reason} />
          {request.questions.map(({ question }) => (
            <dl key={question}>
              <dt>{visible(question)}</dt>
              {answers?.[question] ? <dd>{visible(answers[question])}</dd> : <dd data-chrome>Not answered</dd>}
            </dl>
          ))}
        </div>
      ) : (
        <Fold
          icon={icons.get(outcome) ?? ShieldX}
          reveal={toolProps.reveal}
          title={
            <>
              <span data-chrome>{capital(outcome)}: </span>
              <span data-chrome={tool.title === tool.input || undefined}>{visible(tool.title)}</span>
            </>
          }
        >
          <Reason text={request.reason} look="muted reason" />
          <ToolBody tool={tool} chatId={chat.id} {...toolProps} />
        </Fold>
      )}
    </div>
  );
}

const Reason = ({ text, look = "plain" }: { text?: string; look?: string }) =>
  text ? (
    <p class={look} data-testid="reason">
      <span>{visible(text)}</span>
    </p>
  ) : null;
