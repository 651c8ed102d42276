// What the model is told, and how its reply is read. It is kept short and plain enough for a very small model.

const OR_ASK = "If the request is unclear, reply only with QUESTION: and your question.";
const EDIT = `You edit text. Apply the request to each numbered line, and change nothing else. Reply with every line, in the form "1: text". ${OR_ASK}`;
const AGREE = `You edit text. The numbered lines are versions of one text. Write the one version that replaces them all. Reply with one line, in the form "1: text". ${OR_ASK}`;

export interface EditRequest {
  instruction: string;
  texts: string[];
  agree: boolean;
  /** Wording that is already decided, and what was wrong with the last reply. */
  notes: string[];
}

export type ParsedReply = { question: string } | { problem: string } | { lines: Map<number, string> };

export function promptOf({ instruction, texts, agree, notes }: EditRequest): { system: string; prompt: string } {
  const lines = texts.map((text, index) => `${index + 1}: ${text}`);
  const request = `Request: ${instruction.replace(/\s+/g, " ")}`;
  return { system: agree ? AGREE : EDIT, prompt: [request, ...notes, "", ...lines].join("\n") };
}

/** `lines` count from 0. Chatter before them, or after a blank line, is passed over. */
export function readReply(reply: string, count: number): ParsedReply {
  const lines = new Map<number, string>();
  let followsLine = false;
  for (const row of reply.split(/\r?\n/).map((each) => each.trim())) {
    const [, question] = /^\W{0,3}question\W{0,3}:\W{0,2}?\s*(\S.*)/i.exec(row) ?? [];
    if (question) return { question };
    const [, number, text = ""] = /^(\d{1,4})(?::|[.)](?= ))\s*(.*)/s.exec(row) ?? [];
    if (number === undefined) {
      if (followsLine && row !== "" && !row.startsWith("```")) return { problem: "it broke a line in two" };
    } else {
      const index = Number(number) - 1;
      if (index < 0 || index >= count) return { problem: "it had a line number that was not asked for" };
      if ((lines.get(index) ?? text) !== text) return { problem: "it gave one line in two ways" };
      lines.set(index, text);
    }
    followsLine = number !== undefined;
  }
  return lines.size > 0 ? { lines } : { problem: 'it had no line in the form "1: text"' };
}
