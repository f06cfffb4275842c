// A chat's cost, and the settings that bound it.
import { Wallet } from "lucide-preact";
import { useState } from "preact/hooks";
import { cost, dollars, isSpent } from "../format";
import { budgetName, budgetUse, spending } from "../limits";
import { type Budget, PriorityNormal, type Summary } from "../protocol";
import { chatsById } from "../state/chats";
import { onLimits, priorities } from "../state/choices";
import { call } from "../state/connection";
import { dialog } from "../state/ui";
import { Options } from "./controls";
import { Form } from "./Form";
import { Gauge } from "./Gauge";

const maxBudgetUsd = 1_000_000;

/** Reads what was typed as a budget. Nothing is none. */
export function readBudget(text: string) {
  if (!text) return undefined;
  const usd = /^\$?\s*(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text.replace("$", "")) : 0;
  if (usd > 0 && usd <= maxBudgetUsd) return usd;
  throw new Error(`The budget must be a number of dollars such as 5 or 2.50, more than 0 and at most ${maxBudgetUsd}.`);
}

export function CostButton({ chat }: { chat: Summary }) {
  const shown = spending(chat);
  return (
    <button
      type="button"
      class="button spent"
      data-testid="cost"
      data-exhausted={isSpent(chat.budget)}
      aria-label={`Budget and limits${shown && `. Estimated cost: ${shown}`}`}
      title="Estimated cost, budget and limits"
      onClick={() => (dialog.value = { kind: "spending", chat })}
    >
      <Wallet />
      {shown && <span class="wide-only">{shown}</span>}
    </button>
  );
}

export const BudgetGauge = ({ budget }: { budget: Budget }) => (
  <Gauge name={budgetName(budget)} share={budget.spentUsd / budget.limitUsd} figure={budgetUse(budget)} />
);

const BudgetField = ({ usd, required }: { usd?: number; required?: boolean }) => (
  <label>
    Budget in USD
    <input
      name="budget"
      inputMode="decimal"
      autocomplete="off"
      required={required}
      placeholder={required ? undefined : "None"}
      defaultValue={usd ? String(usd) : ""}
      onFocus={(event) => event.currentTarget.select()}
    />
    <span class="hint">For all that the chat, its forks and its helpers spend, by the agent's estimate.</span>
  </label>
);

export const SpendingFields = ({ chat }: { chat?: Summary }) => (
  <>
    <BudgetField usd={chat?.budgetUsd} />
    <div class="pair">
      <label>
        At a usage limit
        <select name="onLimit">
          {!chat?.onLimit && <option value="">Default</option>}
          <Options choices={onLimits} initial={chat?.onLimit} />
        </select>
      </label>
      <label>
        Priority
        <select name="priority">
          <Options choices={priorities} initial={chat?.priority} />
        </select>
      </label>
    </div>
  </>
);

export function Spending({ chat }: { chat: Summary }) {
  const { sessionId } = chat;
  // Only what the person changes is sent, so that a change from elsewhere stands.
  const [opened] = useState(chat);
  const submit = async ({ budget = "", onLimit = "", priority = "" }: Record<string, string>) => {
    const budgetUsd = readBudget(budget);
    if (budgetUsd !== opened.budgetUsd) await call("_acpmux/set_budget", { sessionId, budgetUsd, remove: !budgetUsd });
    if (onLimit !== (opened.onLimit ?? "")) await call("_acpmux/set_on_limit", { sessionId, onLimit });
    if (priority !== (opened.priority ?? PriorityNormal)) await call("_acpmux/set_priority", { sessionId, priority });
  };
  return (
    <Form title={`Budget and limits of ${chat.name}`} action="Save" submit={submit}>
      <p class="muted">
        {chat.costUsd === undefined
          ? "Its agent has reported no cost."
          : `It has cost ${cost(chat.costUsd, chat.costPartial)}, by the agent's estimate.`}
      </p>
      {chat.budget && <BudgetGauge budget={chat.budget} />}
      <SpendingFields chat={opened} />
    </Form>
  );
}

export function RaiseBudget({ chat }: { chat: Summary }) {
  const [budget] = useState(chat.budget);
  if (!budget) return null;
  const owner = budget.of ? chat.drawsOn?.find((id) => chatsById.value.get(id)?.name === budget.of) : chat.sessionId;
  const spent = owner ? budget.spentUsd : (chat.costUsd ?? 0);
  const submit = async ({ budget: typed = "" }: Record<string, string>) => {
    const budgetUsd = readBudget(typed) ?? 0;
    if (budgetUsd <= spent) throw new Error(`The budget must be more than the ${dollars(spent)} that is spent.`);
    await call("_acpmux/set_budget", { sessionId: owner ?? chat.sessionId, budgetUsd });
    await call("_acpmux/resume", { sessionId: chat.sessionId });
  };
  return (
    <Form title="Raise the budget" action={chat.cutOff || chat.queued > 0 ? "Raise and go on" : "Raise"} submit={submit}>
      <BudgetGauge budget={budget} />
      {!owner && (
        <p class="muted">That chat is gone, so this one gets a budget of its own, of which it has spent {dollars(spent)}.</p>
      )}
      <BudgetField usd={Math.min(Math.ceil(spent + budget.limitUsd), maxBudgetUsd)} required />
    </Form>
  );
}
