// The parts of the Go package `messages` that the page uses. Go sends an empty list as null.

export type Status = "idle" | "ready" | "running" | "waiting" | "disconnected" | "closed";

export interface Summary {
  sessionId: string;
  name: string;
  harness: string;
  cwd: string;
  status: Status;
  createdAt: number;
  model: string;
  currentModeId: string;
  policy: string;
  watching: string;
  steering: boolean;
  lastPrompt: string;
  unread: boolean;
  turn: { startedAt: number } | null;
  lastTurn: { status: string; endedAt: number } | null;
  queue: Queued[] | null;
  mcpServers: { name: string; status: string }[] | null;
  fault?: string;
}

export interface Detail extends Summary {
  modes: { availableModes: { id: string; name: string }[] | null } | null;
  models: { modelId: string; name: string }[] | null;
  configOptions: ConfigOption[] | null;
  usage: { used?: number; size?: number; cost?: { amount?: number; currency?: string } } | null;
  pending: { permissionId: string; request: PermissionRequest }[] | null;
  withdraws: boolean;
  contextBreakdown: Breakdown | null;
}

export interface ConfigOption {
  id: string;
  name: string;
  category?: string;
  currentValue: unknown;
  options?: { value?: string; name: string }[];
}

export interface Breakdown {
  categories: { name: string; tokens: number; kind: string }[] | null;
  totalTokens: number;
  maxTokens: number;
  memoryFiles: { path: string; tokens: number }[] | null;
  mcpTools: { name: string; tokens: number }[] | null;
  skills?: { name: string; tokens: number }[];
}

export interface Fleet {
  name: string;
  hosts: { name: string; reachable: boolean }[];
}

export interface ChatList {
  sessions: Summary[] | null;
  nextCursor?: string | null;
  unreachable?: string[];
}

export interface Image {
  id: string;
  mimeType: string;
  name?: string;
}

export interface Queued {
  promptId: string;
  prompt: string;
  held: boolean;
  images: Image[] | null;
  fromAgent: boolean;
}

export interface Block {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  name?: string;
  uri?: string;
  blobId?: string;
  resource?: { uri: string; mimeType?: string; text?: string; blob?: string };
}

export interface Node {
  type: string;
  text?: string;
  href?: string;
  start?: number;
  children?: Node[];
}

export interface Part {
  kind: "person" | "agent" | "notice";
  body: string;
  from?: string;
  fromId?: string;
  markdown?: Node[];
}

export interface Prompt {
  promptId: string;
  parts: Part[] | null;
  images?: Image[];
  files?: string[];
  steer?: "unread" | "read";
  waitsOn?: string;
}

export interface Tool {
  title: string;
  kind: string;
  status: string;
  input?: string;
  diffs?: { path: string; lines: string[] | null; cut?: number }[];
  result?: { kind: "text" | "markdown" | "json" | "verbatim"; text: string; error?: boolean; markdown?: Node[]; cut?: number };
}

export interface Question {
  question: string;
  header?: string;
  multiSelect?: boolean;
  options: { label: string; description?: string }[] | null;
}

export interface PermissionRequest {
  toolCall: { title?: string; kind?: string; rawInput?: unknown };
  options: { optionId: string; name: string; kind: string }[] | null;
  questions?: Question[];
}

export interface Permission {
  permissionId: string;
  request: PermissionRequest;
  tool: Tool;
  outcome: "pending" | "allowed" | "rejected" | "cancelled";
  answers?: Record<string, string>;
}

export interface Work {
  state: string;
  name?: string;
  task?: string;
  args?: unknown;
  agents?: { done: number; started: number; failed?: number; queued?: number };
  tokens?: number;
  toolUses?: number;
  elapsedMs?: number;
  action?: string;
  reason?: string;
}

export interface Workflow extends Work {
  sessionId: string;
  chatName: string;
  subagentSessionId: string;
  duplicateOf?: string[];
}

export interface Row {
  seq: number;
  at: number;
  kind: "prompt" | "reply" | "thought" | "tool" | "plan" | "subagent" | "permission" | "notice" | "warning" | "failure";
  subagent?: string;
  text?: string;
  markdown?: Node[];
  prompt?: Prompt;
  tool?: Tool;
  plan?: { content: string; status: string }[];
  work?: Work & { id: string; kind: string };
  permission?: Permission;
}

export interface Page {
  session: Detail;
  rows: Row[] | null;
  hasOlder: boolean;
  hasNewer: boolean;
  lastSeq: number;
}

export interface RowsChanged {
  sessionId: string;
  rows: Row[] | null;
  removed?: number[];
  detailChanged?: boolean;
  lastSeq: number;
}

export interface Match {
  seq: number;
  nth: number;
  text: string;
}

export interface Notifications {
  "_acpmux/session_changed": { sessionId: string; kind: string; session: Summary };
  "_acpmux/rows_changed": RowsChanged;
  "_acpmux/prompt_accepted": { promptId: string };
  "_acpmux/workflows_changed": undefined;
  "_acpmux/fleet_changed": undefined;
  "_acpmux/lagged": { sessionId?: string };
}
