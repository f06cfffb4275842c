import { MessageCircleQuestion } from "lucide-preact";
import { useId, useRef } from "preact/hooks";
import type { Question } from "../protocol";
import { shelf } from "../state/kept";
import { report } from "../state/ui";
import { Button } from "./controls";
import { pressed } from "./keys";
import { visible } from "./visible";

export type Respond = (optionId?: string, answers?: Record<string, string>) => Promise<unknown>;

interface Answer {
  chosen: string[];
  own: string;
}

interface QuestionsProps {
  /** Tells this request from those of every chat. */
  id: string;
  questions: Question[];
  options: { optionId: string; kind: string }[];
  respond: Respond;
}

const unsentAnswers = shelf<Answer[]>("answers");

export function Questions({ id, questions, options, respond }: QuestionsProps) {
  const closing = useRef(false);
  const given = questions.map((_, i) => unsentAnswers.get(id)?.[i] ?? { chosen: [], own: "" });
  const texts = given.map(({ chosen, own }) => [...chosen, own.trim()].filter(Boolean).join(", "));
  const close = async (kind: string, answers?: Record<string, string>) => {
    if (closing.current) return;
    closing.current = true;
    try {
      await respond(options.find((option) => option.kind.startsWith(kind))?.optionId, answers);
    } catch (error) {
      closing.current = false;
      throw error;
    }
    unsentAnswers.set(id, undefined);
  };
  const answer = () => close("allow", Object.fromEntries(questions.map(({ question }, i) => [question, texts[i] ?? ""])));
  /** Enter sends the answers, or goes to the first question that has none. */
  const key = (event: KeyboardEvent) => {
    if (!pressed(event, "Enter")) return;
    event.preventDefault();
    const asks = (event.currentTarget as Element).parentElement?.querySelectorAll("fieldset");
    if (texts.every(Boolean)) answer().catch(report);
    else asks?.[texts.indexOf("")]?.querySelector("input")?.focus();
  };
  return (
    <>
      {questions.map((question, i) => (
        <Ask
          key={question.question}
          question={question}
          answer={given[i]}
          onAnswer={(next) => unsentAnswers.set(id, given.with(i, next))}
          onKeyDown={key}
        />
      ))}
      <footer data-chrome>
        <Button look="primary" disabled={!texts.every(Boolean)} onClick={answer}>
          Answer
        </Button>
        <Button look="outline" onClick={() => close("reject")}>
          Skip
        </Button>
      </footer>
    </>
  );
}

interface AskProps {
  question: Question;
  answer?: Answer;
  onAnswer(answer: Answer): void;
  onKeyDown(event: KeyboardEvent): void;
}

function Ask({ question, answer, onAnswer, onKeyDown }: AskProps) {
  const group = useId();
  const { chosen = [], own = "" } = answer ?? {};
  const several = question.multiSelect;
  const choices = question.options ?? [];
  const toggle = (label: string) => (chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label]);
  return (
    <fieldset data-kept onKeyDown={onKeyDown}>
      <legend>
        <MessageCircleQuestion />
        <span>{visible(question.question)}</span>
      </legend>
      {choices.map(({ label, description, preview }) => (
        <label key={label} class="option" data-chrome>
          <input
            type={several ? "checkbox" : "radio"}
            name={group}
            checked={chosen.includes(label)}
            onChange={() => onAnswer(several ? { chosen: toggle(label), own } : { chosen: [label], own: "" })}
          />
          <span class="grow">
            {visible(label)} <span class="muted">{visible(description)}</span>
            {preview && (
              <samp class="choice-preview" data-testid="choice-preview">
                {visible(preview)}
              </samp>
            )}
          </span>
        </label>
      ))}
      <input
        aria-label={choices.length > 0 ? "Another answer" : "Your answer"}
        placeholder={choices.length > 0 ? "Something else…" : "Your answer…"}
        enterkeyhint="send"
        value={own}
        onInput={(event) => onAnswer({ chosen: several ? chosen : [], own: event.currentTarget.value })}
      />
    </fieldset>
  );
}
