import { MISSING_FILE, OUTAGE } from "./error-wording.ts";
import { badNews, broken, doubted, empty, type Failure, ordinary } from "./failure.ts";
import { hasStack } from "./message.ts";
import type { Content } from "./unwrap.ts";

/** How coding agents state the end of a command. */
const EXIT_STATUS =
  /(?:^|[\n[(<]|\b(?:command|process|script) (?:\w+ ){1,3})(?:exit[ _]?(?:code|status)|return[ _]?code|exited with(?: exit)?(?: code| status)?|with (?:exit )?code)[ :=>]{1,3}(-?\d{1,3})\b/i;
const TEST_RUN =
  /^=+ (?:test session starts|FAILURES|short test summary)|^Ran \d+ tests? in|^(?:FAILED|FAIL|PASS|--- FAIL:|not ok) |^\s{0,8}Tests?(?: run| Files| Suites)?:? +\d|^test result: |\b\d+ (?:passed|failed|passing|failing)\b(?:,| in | \(|$)|\b\d+ (?:examples|runs|tests), \d+ \w|^ok {2}\t|^[#ℹ] fail \d+$/m;
const PROGRAM_COMPLAINT =
  /^(?:\/[\w/]{1,20}\/)?(?:(?:ba|z|da)?sh|python[\d.]{0,4}|node|grep|sed|cat|ls|rm|cp|mv|cd|find|mkdir|touch|make|curl|git|fatal|usage): |^npm (?:ERR!|error)|: command not found|is not recognized as (?:an internal|the name)/m;
const SCRIPT_TRACE =
  /, in <module>|File "<(?:string|stdin)>"|^ {2}File ".{1,200}", line \d+$|Cell In ?\[|^Node\.js v\d|^error(?:\[E\d+\]| TS\d+):|^\S{1,200}(?::\d+:\d+|\(\d+,\d+\)): (?:fatal )?error/m;
const BUILD_RUN =
  /^(?:\[\w{4,5}\] )?(?:COMPILATION ERROR|BUILD FAIL(?:URE|ED))|^FAILURE: Build |^Failed to compile|^ERROR in \.|\.[a-z]{1,5}:(?:\[\d+,\d+\] |\d+: error: )/m;

const ERROR_LINE =
  /^[│ ]{0,2}(?:[\w.-]{1,40}:? )?(?:[Ee]rror:|ERROR\b|fatal:|\w{2,40}(?:Error|Exception):)|^npm (?:ERR!|error)|^make\S{0,4} \*\*\*|^ +\+ CategoryInfo /m;
const FAILING =
  /^(?:FAILED|FAIL|--- FAIL:|not ok)\b|\b[1-9]\d* (?:failed|failing|failures?)\b|\b(?:Failures|Errors): [1-9]|^test result: FAILED|^=+ .*\b[1-9]\d* errors? in |^[#ℹ] fail [1-9]/m;
export const TESTS_FAILED = "its tests failed";

/** Not every shell gives the exit status, and a pipe hides it. */
export function hasErrorLine(text: string): boolean {
  return ERROR_LINE.test(text.slice(-600));
}

export function isTestRun(text: string): boolean {
  return TEST_RUN.test(endsOf(text).replaceAll("\\n", "\n"));
}

/** For a tool whose name does not give it away. */
export function looksLikeShell({ text, value, exitCode }: Content): boolean {
  if (exitCode !== undefined) return true;
  if (value !== undefined) return false;
  const ends = endsOf(text);
  return [EXIT_STATUS, TEST_RUN, PROGRAM_COMPLAINT, SCRIPT_TRACE, BUILD_RUN].some((pattern) => pattern.test(ends));
}

/** A command's trouble is news from a working tool, unless it crashed on a service that it needed. */
export function shellFailure({ text, exitCode, flagged }: Content, onlyShows = false): Failure | undefined {
  const ends = endsOf(text);
  const stated = EXIT_STATUS.exec(ends);
  const status = exitCode ?? (stated ? Number(stated[1]) : undefined);
  const failure = broken("declared-error", "a command ended with an error", text.slice(-200));
  if (TEST_RUN.test(ends)) {
    if (onlyShows) return undefined;
    // A pipe through `tail` hides the status.
    return status || FAILING.test(ends) ? ordinary(badNews({ ...failure, reason: TESTS_FAILED })) : undefined;
  }
  if (status === 0) return undefined;
  if (text.length - (stated?.[0].length ?? 0) < 3 && (status ?? 1) === 1) {
    return status || flagged ? ordinary(empty("it printed nothing")) : undefined;
  }
  // A program's remark among other output, such as "binary file matches", is no error.
  const complains = text.length < 300 && PROGRAM_COMPLAINT.test(text) && !text.includes("binary file matches");
  if (status === undefined && !flagged && !complains && !hasStack(text)) {
    return !onlyShows && (BUILD_RUN.test(ends) || hasErrorLine(text)) ? ordinary(badNews(failure)) : undefined;
  }
  const last = text.slice(-300);
  return hasStack(text) && OUTAGE.test(last) && !MISSING_FILE.test(last) ? doubted(failure) : badNews(failure);
}

function endsOf(text: string): string {
  return text.length <= 2000 ? text : `${text.slice(0, 1000)}\n${text.slice(-1000)}`;
}
