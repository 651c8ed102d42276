import type { CallFilter } from "../ledger/index.ts";

export const CALLS_PATH = "/failloud/calls";

export function linkTo(path: string, parameters: Record<string, string | undefined>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, value);
  return query.size > 0 ? `${path}?${query}` : path;
}

export type ListFilter = CallFilter & { since?: number };

export function callsLink({ since, ...filter }: ListFilter, cursor?: string, path = CALLS_PATH): string {
  return linkTo(path, { ...filter, since: since === undefined ? undefined : new Date(since).toISOString(), cursor });
}

export function callLink(id: string): string {
  return `${CALLS_PATH}/${encodeURIComponent(id)}`;
}
