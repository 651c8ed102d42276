import { randomUUID } from "node:crypto";
import { assistant, tool, user } from "./conversation.ts";
import { ask, CHAT } from "./traffic.ts";

export const INVOICES = '{"invoices":[{"id":"A-17","total":120.5}]}';
export const INVENTED = "You have 4 open invoices, worth $12,480.75.";

/** A request that brings one result of a tool, to a call with an id of its own. */
export function withResult(name: string, text: string, args = {}) {
  const call = { id: `call_${randomUUID()}`, name, arguments: JSON.stringify(args) };
  const turns = [user("What is open?"), assistant("", call), { role: "tool" as const, tool: name, call, text }];
  return { turns, tools: [tool(name)] };
}

export function bring(gateway: { url: string }, caller: string, name: string, text: string, args?: object) {
  return ask(gateway, CHAT, withResult(name, text, args), { "x-failloud-caller": caller });
}
