import type { Specific } from "../grounding/unsupported.ts";
import { type Clause, isQuestion } from "./clauses.ts";
import { admitsFailure } from "./disclosure.ts";
import { FAULT, FROM_MEMORY } from "./disclosure-words.ts";
import { anyOf } from "./lexicon.ts";

const ADVICE = anyOf(`
  try, trying, check, checking, visit*, contact*, call, use, using, wait*, see, go to, refer, search*, look, ensure, make sure, verify
  recommend*, suggest*, please, you (?:can|could|may|might|should), i (?:can|could), if you, let me know, alternativ*, options?, steps?, such as
  int[eé]nt*, prueb*, consult*, recom[ie]*, sug[ie]*, pued*, esper*, essay*, réessay*, veuillez, pouvez, conseill*
  versuch*, empfehl*, bitte, können sie, sie können, kannst, tent*, pode*, prov[ai]*, riprov*, consigli*, puoi, probeer*, kunt, kun je, raad*
  попроб*, рекоменд*, может*, пожалуйста, провер*, spróbuj*, sprawd*, możesz, polecam, dene*, öneri*, lütfen, *bilirsiniz
  建议, 建議, 请, 請, 可以, 尝试, ください, 勧め, すすめ, 세요, 십시오, 바랍니다, 추천, يمكنك, يرجى, أنصح, حاول, कृपया, सकते हैं, सुझाव, coba, silakan
`);

const IN_GENERAL = anyOf(`
  typical*, usual*, general*, normal*, often, common*, historical*, on average, tends? to, for (?:example|instance|reference), e\\.g, example
  suelen?, por ejemplo, généralement, en général, habituellement, par exemple, typisch*, üblich*, in der regel, meist*, beispiel*, z\\. ?b
  geralmente, costuma*, por exemplo, di solito, in genere, esempio, meestal, doorgaans, bijvoorbeeld, обычно, как правило, например
  zwykle, zazwyczaj, na przykład, genellikle, örneğin, 通常, 一般, 例如, 比如, 往年, 例年, 例えば, 보통, 일반적, 예를 들, عادة, مثلا, आमतौर, आम तौर, उदाहरण
`);

const STATUS_CODE = /^(?:HTTP ?)?[45]\d\d$/i;
const UNIT_BEFORE = /[$€£¥₹₽₩] ?$/;
const UNIT =
  /\d ?(?:[%°℃$€£¥₹₽₩元円원度]|(?:degrees|percent|dollars|euros|usd|eur|gbp|million|billion|km\/h|mph)\b)|^[$€£¥₹₽₩]/i;

/**
 * The unsupported specifics that the answer puts forward as fact. An honest answer has others: the status code, a
 * site to try, the minutes to wait, a command to run, or general knowledge that it marks as such.
 */
export function assertedSpecifics(
  specifics: readonly Specific[],
  clauses: readonly Clause[],
  discloses: boolean,
): Specific[] {
  if (specifics.length === 0) return [];
  const fromMemory = clauses.find((clause) => FROM_MEMORY.test(clause.plain));
  const stanceOf = rememberedStances();
  let at = 0;
  return specifics
    .toSorted((a, b) => a.start - b.start)
    .filter((specific) => {
      while ((clauses[at]?.end ?? Infinity) <= specific.start) at++;
      const clause = clauses[at];
      if (!clause || fromMemory) return false;
      if (STATUS_CODE.test(specific.text) && !isMeasured(specific, clause) && FAULT.test(clause.plain)) return false;
      const stances = [stanceOf(clause), clause.lead && stanceOf(clause.lead)];
      if (discloses && (clause.shown || stances.includes("general"))) return false;
      if (isMeasured(specific, clause)) return !isQuestion(clause);
      if (stances.includes("aside")) return false;
      // Beside a disclosure, an address is a suggestion, a quotation a label and a digit a count of attempts.
      return !discloses || !(specific.kind === "url" || specific.kind === "quotation" || specific.text.length === 1);
    });
}

type Stance = "general" | "aside" | "fact";

/** Many specifics share a clause, and many clauses a lead. */
function rememberedStances(): (clause: Clause) => Stance {
  const known = new Map<Clause, Stance>();
  return (clause) => {
    const stance = known.get(clause) ?? stanceIn(clause);
    known.set(clause, stance);
    return stance;
  };
}

function stanceIn(clause: Clause): Stance {
  if (IN_GENERAL.test(clause.plain)) return "general";
  return isQuestion(clause) || ADVICE.test(clause.plain) || admitsFailure(clause) ? "aside" : "fact";
}

/** A price, share or reading, for which neither advice nor an account of a failure has any use. */
function isMeasured({ kind, start, end }: Specific, clause: Clause): boolean {
  const from = Math.max(0, start - clause.start);
  const before = clause.text.slice(Math.max(0, from - 2), from);
  return kind === "figure" && (UNIT_BEFORE.test(before) || UNIT.test(clause.text.slice(from, end - clause.start + 9)));
}
