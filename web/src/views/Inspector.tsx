import { X } from "lucide-preact";
import { usageOf } from "../agent";
import { cost, short } from "../format";
import type { ContextBreakdown, Detail, Summary } from "../protocol";
import { chatsById } from "../state/chats";
import { call } from "../state/connection";
import { inspecting } from "../state/ui";
import { Button } from "./controls";
import { Servers } from "./Servers";
import { visible, visibleText } from "./visible";

const hues = 7;
const largestRows = 8;

export function Inspector({ detail }: { detail: Detail }) {
  const { contextBreakdown } = detail;
  const usage = usageOf(detail);
  const facts = {
    Agent: detail.harness,
    Model: detail.model,
    Folder: detail.cwd,
    Branch: detail.worktree?.branch,
    Base: detail.worktree?.base,
    Timers: detail.timers && `${detail.timers}${detail.status === "closed" ? ", paused" : ""}`,
    Cost: costOf(detail),
  };
  return (
    <aside class="inspector" aria-label="Inspector" data-testid="inspector">
      <header class="bar">
        <h2 class="grow">Inspector</h2>
        <Button icon={X} label="Close inspector" onClick={() => (inspecting.value = false)} />
      </header>
      <div class="scroller">
        {contextBreakdown ? (
          <Context breakdown={contextBreakdown} />
        ) : (
          <section>
            <h3>Context</h3>
            {usage?.used && usage.size ? <Total used={usage.used} size={usage.size} /> : null}
            <p class="muted">The agent has given no breakdown. Claude Code gives one after each turn.</p>
          </section>
        )}
        <Servers key={detail.sessionId} detail={detail} />
        <Grants detail={detail} />
        {!detail.watching && <Lead chat={chatsById.value.get(detail.sessionId) ?? detail} />}
        <section>
          <h3>Chat</h3>
          <dl>
            {Object.entries(facts).map(
              ([name, value]) =>
                value && (
                  <div key={name}>
                    <dt>{name}</dt>
                    <dd>{value}</dd>
                  </div>
                ),
            )}
          </dl>
        </section>
      </div>
    </aside>
  );
}

/** An agent may count in another currency, which the daemon does not sum. */
function costOf(detail: Detail) {
  const { costUsd, costPartial } = chatsById.value.get(detail.sessionId) ?? detail;
  if (costUsd !== undefined) return `${cost(costUsd, costPartial)}, estimated`;
  const { amount, currency = "" } = usageOf(detail)?.cost ?? {};
  return typeof amount === "number" ? `${amount.toFixed(2)} ${currency}, estimated` : detail.turnCount > 0 && "Unknown";
}

const Total = ({ used, size }: { used: number; size: number }) => (
  <p class="total">
    <strong>{short(used)}</strong>
    <span class="grow muted">of {short(size)} tokens</span>
    {size > 0 && <span class="muted">{Math.round((100 * used) / size)}%</span>}
  </p>
);

function Context({ breakdown }: { breakdown: ContextBreakdown }) {
  const { categories, totalTokens, maxTokens, memoryFiles, mcpTools, skills } = breakdown;
  const ofKind = (kind: string) => (categories ?? []).filter((share) => share.kind === kind).sort((a, b) => b.tokens - a.tokens);
  const drawn = [
    ...ofKind("used").map((share, i) => ({ ...share, hue: String(i % hues) })),
    ...[...ofKind("buffer"), ...ofKind("free")].map((share) => ({ ...share, hue: share.kind })),
  ];
  const deferred = ofKind("deferred").map((share) => ({ ...share, hue: share.kind }));
  const largest = [
    ...(memoryFiles ?? []).map(({ path, tokens }) => ({
      name: path.split("/").slice(-2).join("/"),
      full: path,
      tokens,
      kind: "Memory",
    })),
    ...(mcpTools ?? []).map(({ name, tokens }) => ({ name, full: name, tokens, kind: "MCP" })),
    ...(skills ?? []).map(({ name, tokens }) => ({ name, full: name, tokens, kind: "Skill" })),
  ].sort((a, b) => b.tokens - a.tokens);
  return (
    <>
      <section data-testid="context">
        <h3>Context</h3>
        <Total used={totalTokens} size={maxTokens} />
        <div class="chart" role="img" aria-label={`${totalTokens} of ${maxTokens} tokens used`}>
          {drawn.map(({ name, tokens, hue }) => (
            <span key={name} data-hue={hue} title={name} style={{ flexGrow: tokens }} />
          ))}
        </div>
        <ul>
          {[...drawn, ...deferred].map(({ name, tokens, hue }) => (
            <li key={name}>
              <span class="swatch" data-hue={hue} />
              <span class="grow clip">{name}</span>
              <span class="number">{short(tokens)}</span>
            </li>
          ))}
        </ul>
      </section>
      {largest.length > 0 && (
        <section>
          <h3>Largest items</h3>
          <ul>
            {largest.slice(0, largestRows).map(({ name, full, tokens, kind }) => (
              <li key={kind + full} title={visibleText(full)}>
                <span class="grow clip">{visible(name)}</span>
                <span class="badge">{kind}</span>
                <span class="number">{short(tokens)}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

const Lead = ({ chat: { sessionId, lead } }: { chat: Summary }) => (
  <section>
    <h3>Team</h3>
    <p class="setting">
      <span class="grow">{lead ? "Its agent can start helpers." : "It is not a lead."}</span>
      <Button look="outline small" onClick={() => call("_acpmux/set_lead", { sessionId, lead: !lead })}>
        {lead ? "Turn off" : "Make it a lead"}
      </Button>
    </p>
  </section>
);

function Grants({ detail: { sessionId, grants } }: { detail: Detail }) {
  if (!grants?.length) return null;
  return (
    <section>
      <h3>Allowed without asking</h3>
      <ul>
        {grants.map(({ grantId, title }) => (
          <li key={grantId} class="server" data-testid="grant" title={visibleText(title)}>
            <span class="grow clip">{visible(title)}</span>
            <Button look="outline small" onClick={() => call("_acpmux/grant_revoke", { sessionId, grantId })}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
