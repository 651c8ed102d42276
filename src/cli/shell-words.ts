import { printable } from "../report/index.ts";

/** A command as one line that a shell reads back as the same words, also after a terminal has shown it. */
export function shellWords(words: string[]): string {
  return words.map(quote).join(" ");
}

function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  const inHex = (text: string): string => Buffer.from(text).toString("hex").replace(/../g, "\\x$&");
  return `$'${word.replace(/['\\]|[^ -~]|(?<= ) /gu, (found) => (found === "\n" ? "\\n" : inHex(found)))}'`;
}
