// Runs one turn with the official ACP client, allows what is asked, and prints the traffic as JSON.
// Usage: node --experimental-strip-types client.mts SDK_FOLDER PROMPT COMMAND [ARG...]
// With STEPWISE set, it first prints a line for each text and request, and allows only after a line of input.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { PassThrough, Readable, Writable } from "node:stream";

const [sdk, text, command, ...args] = process.argv.slice(2);
const acp = await import(createRequire(`${sdk}/`).resolve("@agentclientprotocol/sdk"));

const bridge = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const toBridge = new PassThrough();
toBridge.pipe(bridge.stdin);

function record(stream: Readable): () => unknown[] {
  const pieces: Buffer[] = [];
  stream.on("data", (piece) => pieces.push(piece));
  return () => Buffer.concat(pieces).toString().trimEnd().split("\n").map((line) => JSON.parse(line));
}
const sent = record(toBridge);
const received = record(bridge.stdout);

const stepwise = Boolean(process.env.STEPWISE);
let reply = "";
const { stopReason } = await acp
  .client({ name: "test-editor" })
  .onRequest("session/request_permission", async ({ params }) => {
    if (stepwise) {
      console.log("asked");
      await once(process.stdin.resume(), "data");
      process.stdin.pause();
    }
    return { outcome: { outcome: "selected", optionId: params.options.find((option) => option.kind === "allow_once").optionId } };
  })
  .onNotification("session/update", ({ params: { update } }) => {
    if (update.sessionUpdate !== "agent_message_chunk") return;
    reply += update.content.text;
    if (stepwise) console.log("said", update.content.text);
  })
  .connectWith(acp.ndJsonStream(Writable.toWeb(toBridge), Readable.toWeb(bridge.stdout.pipe(new PassThrough()))), async (agent) => {
    await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
    const { sessionId } = await agent.request("session/new", { cwd: process.cwd(), mcpServers: [] });
    return agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  });

bridge.stdin.end();
await once(bridge, "exit");
console.log(JSON.stringify({ stopReason, reply, sent: sent(), received: received() }));
