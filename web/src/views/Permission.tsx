import { MessageCircleQuestion, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-preact";
import { useId, useState } from "preact/hooks";
import { capital } from "../format";
import type { PermissionRow, Question } from "../protocol";
import { local } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { Button } from "./controls";
import { Fold } from "./Fold";
import { ToolBody, type ToolProps } from "./Tool";

type Props = { permission: PermissionRow; chat: Transcript } & Omit<ToolProps, "tool">;
type Respond = (optionId?: string, answers?: Record<string, string>) => Promise<unknown>;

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

interface Answer {
  chosen: string[];
  own: string;
}

interface QuestionsProps {
  questions: Question[];
  options: { optionId: string; kind: string }[];
  respond: Respond;
}

function Questions({ questions, options, respond }: QuestionsProps) {
  const [given, setGiven] = useState<Answer[]>(() => questions.map(() => ({ chosen: [], own: "" })));
  const texts = given.map(({ chosen, own }) => [...chosen, own.trim()].filter(Boolean).join(", "));
  const option = (kind: string) => options.find((candidate) => candidate.kind.startsWith(kind))?.optionId;
  const answer = () =>
    respond(option("allow"), Object.fromEntries(questions.map(({ question }, i) => [question, texts[i] ?? ""])));
  return (
    <>
      {questions.map((question, i) => (
        <Ask key={question.question} question={question} answer={given[i]} onAnswer={(next) => setGiven(given.with(i, next))} />
      ))}
      <footer data-chrome>
        <Button look="primary" disabled={!texts.every(Boolean)} onClick={answer}>
          Answer
        </Button>
        <Button look="outline" onClick={() => respond(option("reject"))}>
          Skip
        </Button>
      </footer>
    </>
  );
}

function Ask({ question, answer, onAnswer }: { question: Question; answer?: Answer; onAnswer(answer: Answer): void }) {
  const group = useId();
  const { chosen = [], own = "" } = answer ?? {};
  const several = question.multiSelect;
  const toggle = (label: string) => (chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label]);
  return (
    <fieldset>
      <legend>
        <MessageCircleQuestion />
        {question.question}
      </legend>
      {question.options?.map(({ label, description }) => (
        <label key={label} class="option" data-chrome>
          <input
            type={several ? "checkbox" : "radio"}
            name={group}
            checked={chosen.includes(label)}
            onChange={() => onAnswer(several ? { chosen: toggle(label), own } : { chosen: [label], own: "" })}
          />
          <span>
            {label} <span class="muted">{description}</span>
          </span>
        </label>
      ))}
      <input
        aria-label="Another answer"
        placeholder="Something else…"
        value={own}
        onInput={(event) => onAnswer({ chosen: several ? chosen : [], own: event.currentTarget.value })}
      />
    </fieldset>
  );
}
