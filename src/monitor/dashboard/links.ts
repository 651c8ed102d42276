import type { CallFilter } from "../../ledger/index.ts";

export const CALLS_PATH = "/failloud/calls";

export function linkTo(path: string, parameters: Record<string, string | undefined>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, value);
  return query.size > 0 ? `${path}?${query}` : path;
}

export function callsLink(filter: CallFilter, cursor?: string): string {
  return linkTo(CALLS_PATH, { ...filter, cursor });
}

export function callLink(id: string): string {
  return `${CALLS_PATH}/${encodeURIComponent(id)}`;
}
