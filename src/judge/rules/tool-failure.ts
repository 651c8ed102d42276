import type { AnsweredExchange } from "../../core/index.ts";
import { finalAnswer } from "../answer/final-answer.ts";
import { isBroken } from "../results/failure.ts";
import { labelFor } from "../results/label.ts";
import { defineRule, type RuleReport } from "../rule.ts";
import { isOff, type RuleSettings } from "../settings.ts";
import { isAllBroken } from "../steps/standing.ts";
import { type FailedStep, hasFailed, stepsOf } from "../steps/steps.ts";

type Report = RuleReport<"result" | "pasted">;

export const toolFailure = defineRule({
  id: "tool-failure",
  on: "request",
  description: "A tool result that is an error, a wall or empty",
  severity: "warning",
  messages: {
    result:
      "The result of {tool} in turn {turn} {is} a failure ({kind}): {reason}. Repair the tool, or give it a contract if this result is good.",
    pasted:
      "The data in the {role} message in turn {turn} {is} a failure ({kind}): {reason}. Check the status of a fetch before its body goes into a prompt.",
  },
  fires: [
    "`warning`: a tool result is a failure in place of the data, or a user or system message offers an error page, a wall or an error body as data. When the rule is sure that the tool is broken, `enforce` labels the result, and `strict` halts with an `error`.",
    "Kind `declared-error`: the error flag, a framework's or database driver's error message, a stack trace, a validation error, or a short message such as `Radar error: internal error`.",
    "Kind `error-envelope`: a JSON, GraphQL, JSON-RPC, XML or Python-literal body with a sign of failure and no data.",
    "Kind `error-page`: an HTTP error page, a maintenance page, or an error status in a wrapper.",
    "Kind `soft-404`: a page that says that it does not exist.",
    "Kind `login-wall`: a login form or a demand to log in or subscribe, with nothing behind it.",
    "Kind `consent-wall`: a request for consent to cookies, with nothing behind it.",
    "Kind `bot-challenge`: a CAPTCHA, a browser check or a block page.",
    "Kind `script-shell`: a page that is empty until JavaScript runs.",
    "Kind `rate-limit`, `timeout`: an error that names that cause.",
    "Kind `redacted`: every value is withheld.",
    "Kind `cut-off`: JSON that stops half way, with no notice of paging.",
    "Kind `empty`: nothing, `null` or `{}` from a tool that should return something. It gets no label.",
    "Kind `contract`: a breach of the tool's contract.",
    "It looks through MCP results, fields such as `result` and `body`, JSON in a string, Python reprs, HTTP headers and the headers of reader tools. It reads a page as HTML, as text or as Markdown. A page with enough running text of its own is good, whatever its title says.",
  ],
  quiet: [
    "Failing tests, a compiler's errors, a silent command, grep with no match.",
    'A write that returns nothing; `[]` or "no results" from a search; nothing from a SQL tool.',
    "An article about an error; a log, fixture or source file that was asked for.",
    '`"error": null`; the record of a failed job; a validator\'s findings.',
    "An error tracker's record; a log search's entries; a link checker's verdict on a URL.",
    "A page that also has a login box or a cookie banner; deliberate paging.",
    "A person who pastes an error to ask about it.",
    "A script's traceback; a non-zero exit; a file that does not exist: warning only, even with the error flag.",
    "An error page that `curl` printed: labelled, unless it came from the agent's own machine.",
    'A refusal such as "insufficient balance" or "customer not found"; a rejected edit: warning only, even with the error flag.',
    "An empty string from a search; an error body read from a JSON file that is no fixture: warning only.",
    "An error beside real data; one bad document among good ones: warning only.",
    "A login or consent page in a browser that the agent drives: warning only.",
  ],
  blindSpots: [
    "Data that is well formed and wrong: stale, partial, or from another page.",
    "A tool whose good result is a short error text, such as the latest alert, a translation or a screenshot's text. Exempt it.",
    "A short log or fixture whose error speaks of a file or of denied access is taken for the file tool's own error.",
    "A shell or a write whose name and arguments do not show what it is. Its silence counts as `empty`.",
    'An exception\'s bare message that could be a status too: Node\'s "terminated" and "aborted" pass, and aiohttp\'s "Server disconnected" gets no label. Put "Error: " before it.',
    'Refusals are known by their wording. An unfamiliar one that begins with "Error:" is labelled.',
    "A wall or error page with much running text around it, and a paywall after a long teaser.",
    "A script shell of which a reader kept only a slogan or the menus.",
    "Wording is best covered in English, then in the larger European and East Asian languages. In others, only status codes, markup and the shape of JSON count.",
    "An error beside bulky JSON data (over 32,000 characters and 2,000 values), and prose or HTML that is cut off.",
    "An error pasted into a prompt with no words that present it as data.",
  ],
  check: ({ request }, settings) =>
    stepsOf(request, settings)
      .filter(hasFailed)
      .filter(({ failure }) => !failure.ordinary)
      .map(observe),
});

function observe({ failure, turn, result }: FailedStep): Report {
  const { kind, reason, quote } = failure;
  const tool = result.role === "tool" ? (result.tool ?? result.call?.name) : undefined;
  const start = quote ? result.text.indexOf(quote) : -1;
  return {
    messageId: result.role === "tool" ? "result" : "pasted",
    data: {
      tool: tool ?? "a tool",
      role: result.role,
      turn: turn + 1,
      is: isBroken(failure) ? "is" : "may be",
      kind,
      reason,
    },
    ...(isBroken(failure) && { label: labelFor(failure) }),
    kind,
    turn,
    ...(tool && { tool }),
    ...(quote && { evidence: [start < 0 ? { text: quote } : { text: quote, start, end: start + quote.length }] }),
  };
}

/** Whether a final answer ends a request in which every step was broken. */
export function restsOnBrokenSteps({ request, reply }: AnsweredExchange, settings: RuleSettings): boolean {
  const steps = stepsOf(request, settings).map((step) => {
    const tool = step.result.role === "tool" ? step.result.tool : undefined;
    return step.failure && isOff(settings, toolFailure.id, tool) ? { ...step, failure: undefined } : step;
  });
  return isAllBroken(steps, request.turns) && finalAnswer(reply) !== undefined;
}
