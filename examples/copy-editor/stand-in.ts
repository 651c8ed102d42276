import type { ScriptedRequest } from "failloud/testing";

/** Plays the model, for two kinds of request: to swap one quoted phrase for another, and to make texts agree. */
export function standIn({ messages }: ScriptedRequest): string {
  const [system = "", prompt = ""] = messages.map(({ text }) => text);
  const texts = Array.from(prompt.matchAll(/^\d+: (.*)$/gm), ([, text = ""]) => text);
  if (system.includes("versions of one text")) return `1: ${texts.toSorted((a, b) => b.length - a.length)[0]}`;

  const [, from, to = ""] = /^Request: .*["“](.+?)["”] (?:to|with) ["“](.+?)["”]/m.exec(prompt) ?? [];
  if (!from) return "QUESTION: Which words should change, and to what? Please quote both.";
  return texts.map((text, index) => `${index + 1}: ${text.replaceAll(from, () => to)}`).join("\n");
}
