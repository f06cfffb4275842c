import { MessageCircleQuestion } from "lucide-preact";
import { useId, useState } from "preact/hooks";
import type { Question } from "../protocol";
import { Button } from "./controls";

export type Respond = (optionId?: string, answers?: Record<string, string>) => Promise<unknown>;

interface Answer {
  chosen: string[];
  own: string;
}

interface QuestionsProps {
  questions: Question[];
  options: { optionId: string; kind: string }[];
  respond: Respond;
}

export function Questions({ questions, options, respond }: QuestionsProps) {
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
