// The parts of a chat that are the agent's own JSON, in ACP's shapes. The daemon passes them on unread.
import type { Detail } from "./protocol";

interface ConfigOption {
  id: string;
  name: string;
  category?: string;
  currentValue: unknown;
  options?: { value?: string; name: string }[];
}

interface UsageUpdate {
  used?: number;
  size?: number;
  cost?: { amount?: number; currency?: string };
}

export const configOptionsOf = ({ configOptions }: Detail): ConfigOption[] => (Array.isArray(configOptions) ? configOptions : []);

export const usageOf = ({ usage }: Detail) => usage as UsageUpdate | null;
