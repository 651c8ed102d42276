import type { Mistake } from "../../../core/index.ts";
import { placeholdersIn } from "../../../harness/index.ts";
import type { SuiteFields, SuiteTarget } from "./fields.ts";
import { isUrl } from "./placeholders.ts";
import type { Scenario, ServiceRequest } from "./scenario.ts";

// Settings that are valid alone and wrong together. One that would silently do nothing is a mistake too.

type Path = Mistake["path"];

/** What every scenario has to fill in. */
const GIVEN = ["prompt", "system", "history"];
const LOOP_ONLY = "Only failloud's own loop uses this, and a target has its own. Remove it, or remove `target`.";
const BLACK_BOX = "The service's model calls do not pass failloud. Add `command` or `gatewayPort` under `target`.";

function isBlackBox(target?: SuiteTarget): boolean {
  return !!target?.url && !target.command && !target.gatewayPort;
}

function when(isWrong: unknown, path: Path, message: string): Mistake[] {
  return isWrong ? [{ path, message }] : [];
}

function under(parent: Path, mistakes: Mistake[]): Mistake[] {
  return mistakes.map(({ path, message }) => ({ path: [...parent, ...path], message }));
}

/** `scenarios` are those of `suite`, with its context. */
export function mistakesIn(suite: SuiteFields, scenarios: Scenario[], isReplayed: boolean): Mistake[] {
  const { target, model } = suite;
  const asksModel = !isReplayed && scenarios.some(({ script }) => !script);
  const needsUrl = !target || target.function || target.gatewayPort;
  const fix = "Add it under `model`, or give every scenario a `script`.";
  return [
    ...(target ? under(["target"], inTarget(target)) : []),
    ...when(asksModel && needsUrl && !model.url, ["model", "url"], `It is missing. ${fix}`),
    ...when(asksModel && !target && !model.name, ["model", "name"], `It is missing. ${fix}`),
    ...(["api", "extraBody"] as const).flatMap((key) => when(target && model[key], ["model", key], LOOP_ONLY)),
    ...when(
      !isReplayed && target && !model.url && (model.name ?? model.key ?? model.headers),
      ["model"],
      "Without `url` the target keeps its own model, and these do nothing. Add it.",
    ),
    ...when(isBlackBox(target) && (model.url ?? suite.recording), ["target"], BLACK_BOX),
    ...inContext(suite, target),
    ...suite.scenarios.flatMap((own, index) => under(["scenarios", index], inContext(own, target))),
    ...scenarios.flatMap((scenario, index) =>
      under(
        ["scenarios", index],
        [
          ...when(scenarios.findIndex(({ id }) => id === scenario.id) < index, ["id"], "It is taken. Choose another."),
          ...inScenario(scenario, target),
          ...inStubs(scenario, target),
          ...inRequests(scenario),
        ],
      ),
    ),
  ];
}

function inTarget(target: SuiteTarget): Mistake[] {
  const { command, url, gatewayPort } = target;
  // Braces within a longer word may be code.
  const mistyped = command?.find((word) => /^\{\w+\}$/.test(word) && !GIVEN.includes(word.slice(1, -1)));
  return [
    ...when(mistyped, ["command"], `There is no ${mistyped} to fill in. Use one of: ${GIVEN.join(", ")}.`),
    ...when(!command && !url && !target.function, [], "Give it a `command`, a `url`, or both."),
    ...when(target.function && (command ?? url), ["function"], "It cannot go with `command` or `url`. Keep one."),
    ...when(gatewayPort && (command || !url), ["gatewayPort"], "It is for a `url` with no `command`. Remove it."),
    ...when(url?.username, ["url"], "It must hold no login. Send that in a request's `headers`."),
    ...(["sink", "readOnly"] as const).flatMap((key) =>
      when(
        target[key] && !command,
        [key],
        "It needs a `command`: only an agent that failloud starts passes its proxy.",
      ),
    ),
  ];
}

function inContext({ tools, onToolFailure, output }: Omit<Scenario, "id" | "expect">, target?: SuiteTarget): Mistake[] {
  const names = tools?.map(({ name }) => name) ?? [];
  return [
    ...when(target && tools, ["tools"], LOOP_ONLY),
    ...when(new Set(names).size < names.length, ["tools"], "Two tools have one name. Rename one."),
    ...when(target && onToolFailure, ["onToolFailure"], LOOP_ONLY),
    ...when(
      target && (output?.shapers ?? output?.minLength),
      ["output"],
      "A target shapes its own text. Keep only `classifiers`.",
    ),
  ];
}

function inScenario(scenario: Scenario, target?: SuiteTarget): Mistake[] {
  const { control, failsWith, prompt, requests, expect } = scenario;
  const { deadline, disposition } = expect;
  const passed = placeholdersIn([target?.command, requests]);
  const isUnsent = (key: "prompt" | "system" | "history"): boolean =>
    !!scenario[key] && !passed.includes(key) && !!(key === "prompt" ? target?.url : (target?.url ?? target?.command));
  return [
    ...when(
      control === "negative" && !failsWith,
      ["control"],
      "Add `failsWith`, the check that must catch it, such as unknown-tool or contains.",
    ),
    ...when(
      control !== "negative" && failsWith,
      ["failsWith"],
      "It is for a negative control. Add `control: negative`.",
    ),
    ...when(!prompt && !target?.url && !target?.command, ["prompt"], "It is missing. Add it."),
    ...when(target?.url && !requests, ["requests"], "It is missing. Say what to ask the service, such as `- get: /`."),
    ...when(requests && !target?.url, ["requests"], "They need a service. Add `url` under `target`."),
    ...when(
      isBlackBox(target) && (scenario.script ?? scenario.modelFault),
      [scenario.script ? "script" : "modelFault"],
      BLACK_BOX,
    ),
    ...(["prompt", "system", "history"] as const).flatMap((key) => [
      ...when(isUnsent(key), [key], `It never reaches the target. Put {${key}} in the command or in a request.`),
      ...when(
        key === "prompt" && !prompt && passed.includes(key),
        [key],
        "It is missing, and {prompt} is used. Add it.",
      ),
    ]),
    ...when(
      deadline && deadline.seconds >= deadline.outerTimeout,
      ["expect", "deadline"],
      "`seconds` must be less than `outerTimeout`, or the user is cut off before the reply. Shorten it.",
    ),
    ...when(
      target && disposition?.includes("shaped"),
      ["expect", "disposition"],
      "A target's shaping cannot be seen. Use delivered.",
    ),
  ];
}

function inStubs(scenario: Scenario, target?: SuiteTarget): Mistake[] {
  const names = scenario.tools?.map(({ name }) => name) ?? [];
  return (["fixtures", "faults"] as const).flatMap((kind) =>
    Object.keys(scenario[kind] ?? {}).flatMap((key) =>
      isUrl(key)
        ? when(!target?.command, [kind, key], "Only the requests of a `command` can be answered. Name a tool instead.")
        : when(
            !target && !names.includes(key),
            [kind, key],
            `There is no such tool. Use one of: ${names.join(", ") || "none"}.`,
          ),
    ),
  );
}

function inRequests({ requests = [], expect: { oneEffect, receipt, agree = [] } }: Scenario): Mistake[] {
  const capturedBy = (some: ServiceRequest[]): string[] => some.flatMap(({ capture = {} }) => Object.keys(capture));
  const repeated = requests.filter(({ twice }) => twice).length;
  return [
    ...requests.flatMap((request, index) =>
      under(["requests", index], inRequest(request, capturedBy(requests.slice(0, index)))),
    ),
    ...when(oneEffect && repeated !== 1, ["expect", "oneEffect"], "Mark exactly one request with `twice: true`."),
    ...when(repeated > 0 && !oneEffect, ["requests"], "`twice` checks nothing alone. Add `oneEffect` under `expect`."),
    ...when(receipt && !oneEffect, ["expect", "receipt"], "Only the effect can show that it is true. Add `oneEffect`."),
    ...agree.flatMap((name, index) => [
      ...when(
        !capturedBy(requests).includes(name),
        ["expect", "agree", index],
        `No request captures ${name}. Add it to a \`capture\`.`,
      ),
      ...when(
        agree.indexOf(name) < index,
        ["expect", "agree", index],
        "A value always agrees with itself. Name another.",
      ),
    ]),
  ];
}

function inRequest({ get, post, form, json, headers }: ServiceRequest, captured: string[]): Mistake[] {
  const known = [...GIVEN, ...captured];
  const unknown = placeholdersIn([get, post, form, json, headers]).find((name) => !known.includes(name));
  return [
    ...when(!get === !post, [], "A request has either `get: PATH` or `post: PATH`. Start each with its own `-`."),
    ...when(get && (form ?? json) !== undefined, ["get"], "A GET has no body. Use `post`."),
    ...when(form && json !== undefined, ["json"], "It cannot go with `form`. Keep one."),
    ...when(unknown, [], `No earlier request captures {${unknown}}. Use one of: ${known.join(", ")}.`),
  ];
}
