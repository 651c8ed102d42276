import type { Endpoint } from "../notify.ts";

export type ChannelSettings =
  ({ kind: "webhook" | "slack" | "ntfy" } & Endpoint) | { kind: "command"; command: string[] };

/** `count` calls within `window` seconds. */
export interface Threshold {
  count?: number;
  window?: number;
}

export interface FindingsThreshold extends Threshold {
  /** Counts this rule's warnings too. Without it, the errors of each rule are counted. */
  rule?: string;
  /** Of all calls in the window. */
  percent?: number;
}

export interface AlertSettings {
  to?: ChannelSettings[];
  /** Seconds between evaluations. */
  every?: number;
  findings?: FindingsThreshold[];
  upstream?: Threshold;
  /** Names or patterns of the tools that fire an alert when they break. */
  tools?: string[];
}

export interface HeartbeatSettings extends Endpoint {
  every?: number;
}
