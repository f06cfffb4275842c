// What a picker offers. The daemon enforces the rights; these lists only spare the person a refusal.
import { OnLimitFail, OnLimitWait, PriorityBackground, PriorityNormal } from "../protocol";
import { local } from "./connection";

export interface Choice {
  value: string;
  name: string;
  disabled?: boolean;
}

export const policies = (): Choice[] => [
  { value: "ask", name: "Ask first" },
  { value: "approve-reads", name: "Approve reads", disabled: !local.value },
  { value: "approve-edits", name: "Approve edits", disabled: !local.value },
  { value: "approve-all", name: "Approve all", disabled: !local.value },
  { value: "deny-all", name: "Deny all" },
];

export const onLimits: Choice[] = [
  { value: OnLimitFail, name: "Fail the turn" },
  { value: OnLimitWait, name: "Wait and go on" },
];

export const priorities: Choice[] = [
  { value: PriorityNormal, name: "Normal" },
  { value: PriorityBackground, name: "Background" },
];

export const mayChooseMode = (id: string) => local.value || ["default", "manual", "plan", "read-only", "dontAsk"].includes(id);
