import { signal } from "@preact/signals";
import type { Workflow } from "../protocol";
import { coalesce } from "./coalesce";
import { call, local, on, whenOnline } from "./connection";
import { reportIfOnline } from "./ui";

export const workflows = signal<Workflow[]>([]);

export const unreachableHosts = signal<string[]>([]);

/** What ran when it was last heard of may have ended since. */
export const inDoubt = (workflow: Workflow): Workflow =>
  workflow.state === "running" ? { ...workflow, state: "unknown", duplicateOf: undefined } : workflow;

const refresh = coalesce(async () => {
  if (!local.value) return;
  const list = await call("_acpmux/workflows", { includeEnded: true, subscribe: true }).catch(reportIfOnline);
  if (!list) return;
  const outOfReach = ({ sessionId }: Workflow) => list.unreachable?.some((host) => sessionId.startsWith(`${host}/`));
  const lastSeen = workflows.value.filter(outOfReach).map(inDoubt);
  workflows.value = [...(list.workflows ?? []), ...lastSeen];
  unreachableHosts.value = list.unreachable ?? [];
});

whenOnline(refresh);
on("_acpmux/fleet_changed", refresh);
on("_acpmux/workflows_changed", refresh);
