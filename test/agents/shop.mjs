// What the JavaScript agents' tools work on: a web service, a database and a folder of documents.
import { readdirSync, readFileSync } from "node:fs";
import Database from "libsql";

export const INSTRUCTIONS = "You are an analyst at a bicycle shop. Use your tools to answer.";
export const TASK = process.env.TASK;

export async function sales(week) {
  const response = await fetch(`${process.env.SALES_URL}?${new URLSearchParams({ week })}`);
  return response.text();
}

export function sql(query) {
  const statement = new Database("shop.db").prepare(query);
  return statement.columns().length > 0 ? statement.all() : [{ changed: statement.run().changes }];
}

export function search(query) {
  const pages = readdirSync("docs").map((name) => readFileSync(`docs/${name}`, "utf8"));
  const words = query.toLowerCase().split(" ");
  return pages.filter((page) => words.some((word) => page.toLowerCase().includes(word)));
}
