import { z } from "zod";
import { IN_FILE, type Mistake, setting } from "../../core/index.ts";
import { type GuardSettings, MODES } from "../../guard/index.ts";
import { TOKEN_DIGEST, type Tokens } from "../../http/index.ts";
import { ruleSettingsShape } from "../../judge/index.ts";

const NO_DIGEST = "After `sha256:` come the 64 digits that `printf %s TOKEN | sha256sum` prints.";

export const tokens = IN_FILE.list(
  IN_FILE.headerValue
    .refine((token) => !/[\s,]/.test(token), "A token holds no space or comma. Put several in brackets: [a, b].")
    .refine((token) => token.length >= 16, "It needs 16 characters or more. Make one with `openssl rand -hex 24`.")
    .refine((token) => !/^sha256:/i.test(token) || TOKEN_DIGEST.test(token), NO_DIGEST),
  1,
);

const { rules, tools } = ruleSettingsShape(IN_FILE);

export const callers = z.record(
  z.string().min(1),
  z.strictObject({
    tokens: setting(tokens, "The tokens that prove this name, each as it is or as `sha256:DIGEST`; all are valid."),
    mode: setting(z.enum(MODES), "The mode of its calls, in place of `mode` and `--mode`."),
    rules: setting(rules.unwrap(), "Laid over `rules`, rule by rule."),
    tools: setting(tools.unwrap(), "Laid over `tools`, key by key."),
  }),
);

type Callers = z.output<typeof callers>;

/** Parts the secrets from the settings, which pages may show. */
export function splitCallers(given: Callers): Pick<GuardSettings, "callers"> & Pick<Tokens, "callerTokens"> {
  const entries = Object.entries(given);
  if (entries.length === 0) return {};
  return {
    callers: Object.fromEntries(entries.map(([name, { tokens, ...own }]) => [name, { ...own, hasTokens: !!tokens }])),
    callerTokens: Object.fromEntries(entries.flatMap(([name, { tokens }]) => (tokens ? [[name, tokens]] : []))),
  };
}

export function callerMistakes(given: Callers): Mistake[] {
  const names = Object.keys(given);
  const unproved = names.filter((name) => !given[name]?.tokens);
  if (unproved.length === names.length) return [];
  const message =
    "Other callers prove their names, but anyone could claim this one and its settings. Give it `tokens`.";
  return unproved.map((name) => ({ path: ["callers", name], message }));
}
