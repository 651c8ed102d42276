import { type AnsweredExchange, latestUserTurn, type ToolCall } from "../../core/exchange.ts";
import type { FailedTurn } from "../results/failures.ts";
import { type Action, LOOK } from "./actions.ts";
import { isAnswerCall } from "./final-answer.ts";
import { type Occasion, occasionFor } from "./occasion.ts";
import { canDo, type Purpose, purposeOf } from "./purpose.ts";

interface Attempt {
  purpose: Purpose;
  /** The arguments and the result. */
  text: string;
  /** Made for the latest user message. */
  current: boolean;
  failure?: FailedTurn;
}

/** What a conversation holds for and against claims of one kind of action. */
export interface Backing extends Occasion {
  /** A call for this request could have done it, or failed so plainly that `masked-failure` takes the case. */
  covered: boolean;
  /** The arguments and results of earlier calls that could have done it. */
  earlier?: string;
  /** When another call last changed something. This may have come with it, as a refund does with a cancellation. */
  changed?: "now" | "before";
  /** The offered tools that are named for it. */
  tools: Purpose[];
  /** What the offered tools could do it to: "ticket", "order". */
  topics: Set<string>;
  /** What was read for this request, and may have shown it as done. In lower case. */
  lookedUp: string[];
  /** Whether any tools were offered. `undefined` when the log does not say. */
  equipped?: boolean;
  /** The latest user message, in lower case like `earlier`. */
  request: string;
}

export function backingFor(action: Action, exchange: AnsweredExchange, failures: readonly FailedTurn[]): Backing {
  const { turns, tools } = exchange.request;
  const attempts = attemptsIn(exchange, failures);
  const declined = ({ purpose, failure }: Attempt): boolean =>
    failure?.confident === false &&
    ["declared-error", "error-envelope"].includes(failure.kind) &&
    action !== LOOK &&
    !purpose.general;
  // A tool that said no changed nothing, and shows that there is a tool for the deed even where a log lists none.
  const offered = [
    ...(tools ?? []).map(({ name }) => purposeOf(name)),
    ...attempts.filter(declined).map(({ purpose }) => purpose),
  ];
  const change = attempts.findLast(
    (attempt) => !attempt.purpose.readOnly && !attempt.purpose.inward && !declined(attempt),
  );
  const able = attempts.filter(({ purpose }) => canDo(purpose, action));
  const earlier = able.filter(({ current, failure }) => !current && !failure?.confident);
  const fitting = offered.filter(({ actions }) => actions.includes(action));
  return {
    ...occasionFor(action, exchange.request, fitting),
    covered: able.some((attempt) => attempt.current && !declined(attempt)),
    earlier: earlier.length > 0 ? earlier.map(({ text }) => text.toLowerCase()).join("\n") : undefined,
    changed: change && (change.current ? "now" : "before"),
    tools: fitting,
    topics: new Set(offered.flatMap((purpose) => (purpose.readOnly === (action === LOOK) ? [...purpose.topic] : []))),
    lookedUp: attempts
      .filter(({ current, purpose }) => current && purpose.readOnly)
      .map(({ purpose, text }) => [...purpose.topic, text.toLowerCase()].join(" ")),
    equipped: tools && tools.length > 0,
    request: turns[latestUserTurn(turns)]?.text.toLowerCase() ?? "",
  };
}

function attemptsIn({ request: { turns }, reply }: AnsweredExchange, failures: readonly FailedTurn[]): Attempt[] {
  const start = latestUserTurn(turns);
  const failureAt = new Map(failures.map((failure) => [failure.turn, failure]));
  const answered = new Set(turns.map((turn) => turn.role === "tool" && turn.call));
  const pending = (calls: ToolCall[], current: boolean): Attempt[] =>
    calls
      .filter((call) => !answered.has(call) && !isAnswerCall(call))
      .map((call) => ({ purpose: purposeOf(call.name), text: call.arguments, current }));
  const made = turns.flatMap((turn, index): Attempt[] => {
    const current = index > start;
    if (turn.role === "assistant") return pending(turn.calls, current);
    if (turn.role !== "tool") return [];
    const text = `${turn.call?.arguments ?? ""}\n${turn.text}`;
    return [{ purpose: purposeOf(turn.tool ?? ""), text, current, failure: failureAt.get(index) }];
  });
  return [...made, ...pending(reply.calls, true)];
}
