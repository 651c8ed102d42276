import { isBlank, parseJson, sentencesOf } from "../../core/index.ts";
import { linesOf } from "../../harness/index.ts";
import { type AgentRun, answersOf, givenTurns } from "./agent-run.ts";
import { figuresIn, Phrases, wordsIn } from "./phrases.ts";

/** An agent's output, sorted by who wrote what. */
export interface OutputByAuthor {
  /** As much of the model's answers as the agent passed on. */
  fromModel: string;
  /** What the agent's own code says to the user, beyond what it says on every run. */
  fromAgent: string;
  /** Its log lines and standard error, beyond those of every run. */
  logs: string;
}

const LOG_LINE =
  /^\s*(?:\[?\d{2,4}[-/:]\d\d[-/:]\d\d|\[[\w .:/-]{1,30}\]|(?:TRACE|DEBUG|INFO)\b|(?:WARN|WARNING|ERROR|CRITICAL)(?::[\w.]+:|\s+\S)|(?:time|ts|level)=)/;
/** How much of a text must be in another for that to count as a copy, after wrapping or trimming. */
const COPIED = 0.6;

export function splitByAuthor({ delivery, records }: AgentRun, control: AgentRun): OutputByAuthor {
  const lines = linesOf(delivery.output);
  const fromModel = passedOn(answersOf(records), lines);

  const usual = usualShapes(control);
  const isNew = (line: string): boolean => !usual.has(shapeOf(line));
  const answer = new Phrases([fromModel]);
  const own = [...new Set(apartFrom(answersOf(records), lines))].filter(
    (line) => isNew(line) && answer.coverage(line) < COPIED,
  );
  // Echoing a tool's result for debugging tells the user no more than a log does.
  const echoed = new Phrases(fromModel && own.length > 0 ? givenTurns(records).map((turn) => turn.text) : []);
  const isLog = (line: string): boolean => LOG_LINE.test(line) || echoed.coverage(line) > 0;
  return {
    fromModel,
    fromAgent: own.filter((line) => !isLog(line)).join("\n"),
    logs: [...own.filter(isLog), ...linesOf(delivery.stderr).filter(isNew)].join("\n"),
  };
}

/** A header or a footer may share its line with the model's answer. */
function apartFrom(answers: string[], lines: string[]): string[] {
  const cut = (line: string): string => answers.reduce((rest, answer) => rest.replaceAll(answer, "\n"), line);
  return lines.flatMap((line) => (LOG_LINE.test(line) ? line : cut(line).split("\n"))).filter((line) => !isBlank(line));
}

/** The last answer counts even on a log line, since some agents only log. An earlier answer there is a draft. */
function passedOn(answers: string[], lines: string[]): string {
  const anywhere = new Phrases([lines.join("\n")]);
  const outsideLogs = new Phrases([lines.filter((line) => !LOG_LINE.test(line)).join("\n")]);
  return answers.reduceRight((later, answer) => {
    const part = printedPart(answer, later ? outsideLogs : anywhere, new Phrases([later]));
    return [part, later].filter(Boolean).join("\n");
  }, "");
}

/** Sentence by sentence, because an agent that trims an answer may trim away its admission. */
function printedPart(answer: string, printed: Phrases, counted: Phrases): string {
  const text = parseJson(answer) === undefined ? answer : linesOf(answer).join("\n");
  const isShown = (sentence: string): boolean =>
    printed.coverage(sentence) >= COPIED && counted.coverage(sentence) < COPIED;
  const sentences = text.split(/(?<=\n)/).flatMap((line) => [...sentencesOf(line)]);
  const shown = sentences.filter((sentence) => isShown(sentence) || wordsIn(sentence).length === 0);
  return shown.some(isShown) ? shown.join("").trim() : "";
}

/** The lines that the agent prints on every run, apart from those with the model's words or figures. */
function usualShapes({ delivery, records }: AgentRun): Set<string> {
  const said = new Phrases(answersOf(records));
  const isFixed = (line: string): boolean =>
    said.coverage(line) < COPIED && !figuresIn(line).some((figure) => said.has(figure));
  return new Set(
    [...apartFrom(answersOf(records), linesOf(delivery.output)).filter(isFixed), ...linesOf(delivery.stderr)].map(
      shapeOf,
    ),
  );
}

/** A line without what changes from run to run, such as times and counts. */
function shapeOf(line: string): string {
  return wordsIn(line)
    .filter((word) => !/^\d/.test(word))
    .join(" ");
}
