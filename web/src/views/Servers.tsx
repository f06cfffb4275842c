import { useEffect, useState } from "preact/hooks";
import { capital } from "../format";
import type { Detail, MCPList, MCPServer } from "../protocol";
import { CallError, call, local, online } from "../state/connection";
import { Button, Dot, NeedsApp } from "./controls";
import { visible } from "./visible";

/** How soon the agent is asked again about a server that is still connecting. */
const pendingMs = 1500;

const statusWords: Record<string, string> = { pending: "Connecting", stopped: "Not running", unknown: "Not reported yet" };

/** Has the agent report its servers, which by itself it does only when a turn starts. What it says reaches the chat's detail. */
function useListing({ sessionId, agentPid }: Detail) {
  const [list, setList] = useState<MCPList>();
  const connected = online.value;
  useEffect(() => {
    let wanted = connected;
    const ask = async () => {
      const answer = wanted && (await call("_acpmux/mcp/list", { sessionId }).catch(() => undefined));
      if (!wanted || !answer) return;
      setList(answer);
      if (answer.mcpServers?.some(({ status }) => status === "pending")) setTimeout(ask, pendingMs);
    };
    void ask();
    return () => (wanted = false);
  }, [sessionId, agentPid, connected]);
  return list;
}

export function Servers({ detail }: { detail: Detail }) {
  const { sessionId, mcpServers } = detail;
  const list = useListing(detail);
  const why = list?.unconfirmed ? `Not known: ${list.unconfirmed}.` : list?.mcpServers?.length === 0 && "The agent has none.";
  return (
    <section data-testid="mcp">
      <h3>MCP servers</h3>
      <ul>
        {mcpServers?.map((server) => (
          <Server key={server.name} sessionId={sessionId} server={server} />
        ))}
      </ul>
      {!mcpServers?.length ? <p class="muted">{why || "Not known yet."}</p> : !local.value && <NeedsApp what="Reconnect" />}
    </section>
  );
}

function Server({ sessionId, server: { name, status, reconnectError } }: { sessionId: string; server: MCPServer }) {
  const reconnect = () =>
    call("_acpmux/mcp/reconnect", { sessionId, server: name }).catch(async (error) => {
      const { mcpServers } = await call("_acpmux/info", { sessionId });
      const onItsRow = error instanceof CallError && mcpServers?.some((server) => server.name === name && server.reconnectError);
      if (!onItsRow) throw error;
    });
  return (
    <li class="server" data-testid="mcp-server" data-name={name} data-status={status}>
      <Dot status={status} />
      <span class="grow clip">
        {visible(name)} <span class="muted">{statusWords[status] ?? capital(status)}</span>
      </span>
      {status !== "stopped" && (
        <Button look="outline small" disabled={!local.value} onClick={reconnect}>
          Reconnect
        </Button>
      )}
      {reconnectError && (
        <p class="callout failure" role="alert">
          Reconnect failed: {visible(reconnectError)}
        </p>
      )}
    </li>
  );
}
