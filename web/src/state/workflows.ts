import { signal } from "@preact/signals";
import type { Workflow } from "../protocol";
import { coalesce } from "./coalesce";
import { call, local, on, whenOnline } from "./connection";
import { reportIfOnline } from "./ui";

export const workflows = signal<Workflow[]>([]);

const refresh = coalesce(async () => {
  if (!local.value) return;
  const list = await call("_acpmux/workflows", { includeEnded: true, subscribe: true }).catch(reportIfOnline);
  if (list) workflows.value = list.workflows ?? [];
});

whenOnline(refresh);
on("_acpmux/fleet_changed", refresh);
on("_acpmux/workflows_changed", refresh);
