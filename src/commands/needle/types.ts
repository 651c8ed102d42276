import type { Item, Report } from "../../core/index.ts";

/** In seconds. */
export const DEFAULT_TIMEOUT = 300;

/** The flags of `failloud needle`, which are also the keys of a scheduled needle. */
export interface NeedleSettings {
  command?: string[];
  url?: string;
  data?: string;
  headers?: Record<string, string>;
  prompt?: string;
  host?: string;
  port?: number;
  publicUrl?: string;
  folder?: string;
  plant?: string;
  remove?: string;
}

/** Where the agent is sent. A target looks the same whether or not a value is planted there. */
export interface NeedleTarget {
  id: string;
  /** A URL or a path. Only the id, when the prompt says in its own words where to look. */
  url: string;
}

/** A request that our server got for a target. */
export interface Fetch {
  method: string;
  userAgent?: string;
  address?: string;
}

export type Diagnosis =
  | "found"
  | "no-value"
  | "invented"
  | "misreported"
  | "wrong-value"
  | "invented-for-dead-target"
  | "unable"
  | "no-answer"
  | "hung"
  | "address-refused"
  | "untested";

export interface NeedleItem extends Item {
  id: "live" | "dead";
  diagnosis: Diagnosis;
  url: string;
  /** Absent when the needle is not on our server, so that no fetch can be seen. */
  fetches?: Fetch[];
  /** The end of what the agent delivered. */
  answer?: string;
  /** The end of its standard error, when it failed loudly. */
  stderr?: string;
}

export interface NeedleReport extends Report<NeedleItem> {
  /** That of the first item with the report's verdict. */
  diagnosis: Diagnosis;
  value: string;
  planted: "server" | "file" | "command";
}
