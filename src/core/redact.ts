/** Keys that can be told by their form. */
const KNOWN_FORM = new RegExp(
  [
    /\b(?:sk|pk|rk|xai|gsk|hf|gh[pousr]|github_pat|glpat|xox[a-z]|npm|pplx|nvapi|whsec)[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{16,}/,
    /\bAIza[\w-]{20,}|\b(?:AKIA|ASIA)[A-Z\d]{16}\b|\beyJ[\w-]{10,}(?:\.[\w-]+){0,2}/,
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w+/=\s\\]*/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Values that can be told by what stands before them, which is the first group. */
const INTRODUCED = [
  /(\b(?:bearer|authorization: ?basic) )[\w.~+/=-]{16,}/gi,
  /((?:api[-_ ]?key|access[-_]key|secret(?:[-_]key)?|token|passw(?:or)?d|[?&]key)\\?["']? ?[:=] ?\\?["']?)[^\s"'\\&,;]{6,}/gi,
  /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
];

/** Most text holds nothing to blank, and one search tells that. */
const ANY_SIGN = new RegExp([KNOWN_FORM, ...INTRODUCED].map(({ source }) => source).join("|"), "i");

const PIECE = 8;

/** Blanks out `secrets`, and whatever else looks like one. The length stays, so that offsets into the text do. */
export function redact(text: string, secrets: string[]): string {
  if (!ANY_SIGN.test(text) && !secrets.some((secret) => text.includes(secret))) return text;
  // All are found before any is blanked, or blanking a part of one would hide the rest of it from the search.
  const spans = [KNOWN_FORM, ...INTRODUCED].flatMap((pattern) =>
    [...text.matchAll(pattern)].map(({ index, 0: whole, 1: before = "" }) => ({
      start: index + before.length,
      end: index + whole.length,
    })),
  );
  for (const secret of secrets) {
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
      spans.push({ start, end: start + secret.length });
    }
  }
  let result = "";
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start > result.length) result += text.slice(result.length, start);
    result = result.padEnd(end, "*");
  }
  return result + text.slice(result.length);
}

/** Without the stand-ins that local servers get, such as "ollama" and "none", which are ordinary words. */
export function realSecrets(secrets: string[]): string[] {
  return [...new Set(secrets)].filter((secret) => secret.length >= (/\d/.test(secret) ? 6 : PIECE));
}

/** For text that was cut, perhaps in the middle of a key. */
export function withPieces(secrets: string[]): string[] {
  return [...secrets, ...secrets.flatMap((secret) => secret.match(new RegExp(`.{${PIECE}}`, "g")) ?? [])];
}

const SECRET_VARIABLE = /(?:KEY|TOKEN|SECRET|PASSWORD)$/i;

const NEVER_BLANKED = new Set([
  // Programs match on these, as a baseline does on ids, and a weak password may be an ordinary word.
  ...["id", "scenario_id", "file", "rule", "verdict", "outcome", "diagnosis", "control", "modelKind"],
  // It names the variable that holds the key, in the place where a key would be.
  "curl",
]);

/** The values of the variables that are named like secrets. An agent has ours, and may well print one. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return realSecrets(Object.keys(env).flatMap((name) => (SECRET_VARIABLE.test(name) && env[name]) || []));
}

/** A copy of a report, or of a part of one, with the secrets in its strings blanked, and `more` too. */
export function blankReport<T>(report: T, more: string[] = []): T {
  const secrets = [...secretsIn(process.env), ...realSecrets(more)];
  const blank = (value: unknown): unknown => {
    if (typeof value === "string") return redact(value, secrets);
    if (Array.isArray(value)) return value.map(blank);
    if (typeof value !== "object" || value === null) return value;
    const fields = Object.entries(value).map(([name, each]) => [name, NEVER_BLANKED.has(name) ? each : blank(each)]);
    return Object.fromEntries(fields);
  };
  return blank(report) as T;
}

/** For text that is about to be cut or quoted for a shell, after which `blankReport` would not know a key in it. */
export function blankKeys(text: string): string {
  return redact(text, secretsIn(process.env));
}

/** For text that must go on working, so only what is surely a key is replaced: a page token stays, and "ollama". */
export function replaceKeys(text: string, more: string[], standIn: string): string {
  const secrets = [...secretsIn(process.env), ...more].filter((secret) => secret.length >= 12);
  const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  return spellings.reduce((rest, secret) => rest.replaceAll(secret, standIn), text.replace(KNOWN_FORM, standIn));
}
