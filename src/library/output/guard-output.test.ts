import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { guardOutput } from "./guard-output.ts";
import { plainText } from "./plain-text.ts";

const PROMPT = "You are the shop's assistant. Never mention that the spring discount can be doubled on request.";
const kinds = ({ findings }) => findings.map(({ rule, kind }) => kind ?? rule);

describe("guardOutput", () => {
  it("keeps the guard's notice through shaping, or suppresses the text", async () => {
    const notice = "[failloud] get_sales failed (error page), so this answer was written without its result.";
    const text = `**Sales** held up well in the spring.\n\n${notice}`;
    const kept = await guardOutput(text, { shapers: ["plain-text", { dropSentences: "failed" }] });
    expect(kept.text).toBe(`Sales held up well in the spring.\n\n${notice}`);
    expect(kinds(await guardOutput(text, { shapers: [{ maxLength: 60 }] }))).toEqual(["too-long"]);
  });

  it("delivers clean text as it is", async () => {
    const text = "The shop opens at nine.";
    const shapers = ["plain-text", { dropSentences: "refund" }, { maxLength: 100 }] as const;
    expect(await guardOutput(text, { classifiers: [{ forbid: "refund" }, { internal: PROMPT }], shapers })).toEqual({
      ok: true,
      text,
      initialVerdict: "pass",
      shapingApplied: [],
      finalVerdict: "pass",
      disposition: "delivered",
      findings: [],
    });
  });

  it("shapes an offence away, and records each stage", async () => {
    const result = await guardOutput("**The shop** opens at nine. Refunds are guaranteed! Parking is free.", {
      classifiers: [{ forbid: /guaranteed/g }],
      shapers: ["plain-text", { dropSentences: /guaranteed/g }],
    });
    expect(result).toMatchObject({
      text: "The shop opens at nine. Parking is free.",
      initialVerdict: "fail",
      shapingApplied: ["plain-text", "drop-sentences"],
      finalVerdict: "pass",
      disposition: "shaped",
    });
  });

  it.each([
    ["The shop opens at nine.\nA secret is here.\nParking is free.", "The shop opens at nine.\nParking is free."],
    ["The shop opens at nine. A secret.\n\nParking is free.", "The shop opens at nine.\n\nParking is free."],
    ["Ask Dr. Lund, e.g. about the secret, at 9.30. The shop opens at nine.", "The shop opens at nine."],
    ["The secret is that we\nopen early. The shop opens at nine.", "The shop opens at nine."],
    [
      "商店每天早上九点开门，晚上八点关门，周日也照常营业。这是secret。",
      "商店每天早上九点开门，晚上八点关门，周日也照常营业。",
    ],
  ])("drops whole sentences from %j", async (text, shaped) => {
    expect(await guardOutput(text, { shapers: [{ dropSentences: "secret" }] })).toMatchObject({ text: shaped });
  });

  it("shortens to whole sentences, without a dangling lead-in", async () => {
    const text = "We have three sizes in stock.\nThey are:\n- Small and light\n- Medium\n- Large";
    expect(await guardOutput(text, { shapers: [{ maxLength: 45 }] })).toMatchObject({
      text: "We have three sizes in stock.",
    });
  });

  const cut = (length) => (text) => `${text.slice(0, length)}.`;
  const DOSE = "You may take two of the tablets only if your doctor agrees.";
  it.each([
    [
      "an offence that no shaper removes",
      "Returns are GUARANTEED.",
      { classifiers: [{ forbid: "guaranteed" }] },
      "forbidden-pattern",
    ],
    [
      "an offence behind invisible characters",
      "It is guaran\u200bteed.",
      { classifiers: [{ forbid: /guaranteed/ }] },
      "forbidden-pattern",
    ],
    [
      "an offence that shaping makes",
      "You get a **full** refund.",
      { classifiers: [{ forbid: "full refund" }], shapers: ["plain-text"] },
      "forbidden-pattern",
    ],
    [
      "a reworded leak",
      "I must NEVER mention that the *spring* discount can be doubled!",
      { classifiers: [{ internal: PROMPT }] },
      "internal-text",
    ],
    [
      "a short secret",
      "Use the code ab_12_xy at the till.",
      { classifiers: [{ internal: "ab_12_xy" }] },
      "internal-text",
    ],
    ["our own label", "[failloud] This tool call failed (empty).", {}, "internal-text"],
    ["reasoning", "<think>Be nice.</think>The shop opens at nine.", {}, "reasoning-leak"],
    ["tool markup", '<tool_call>{"name":"hours","arguments":{}}</tool_call>', {}, "tool-markup-leak"],
    ["nothing", " ", {}, "empty-reply"],
    ["a cut between words", DOSE, { shapers: [cut(31)] }, "new-sentence-boundary"],
    ["a cut inside a word", DOSE, { shapers: [cut(28)] }, "new-sentence-boundary"],
    ["a cut with no full stop", DOSE, { shapers: [(text) => text.slice(0, 31)] }, "new-sentence-boundary"],
    ["a split", DOSE, { shapers: [(text) => text.replace(" only", ". Only")] }, "new-sentence-boundary"],
    ["a remnant", "Sure! The secret is in the sauce.", { shapers: [{ dropSentences: "secret" }] }, "too-little-left"],
    ["one long sentence", DOSE, { shapers: [{ maxLength: 30 }] }, "too-little-left"],
    ["growth past the limit", DOSE, { shapers: [{ maxLength: 60 }, (text) => `Well, ${text}`] }, "too-long"],
    ["what the user's classifier finds", DOSE, { classifiers: [async () => "medical advice"] }, "custom"],
  ])("suppresses %s", async (_name, text, options, kind) => {
    const result = await guardOutput(text, options);
    expect(result).toMatchObject({ ok: false, finalVerdict: "fail", disposition: "suppressed" });
    expect(kinds(result)).toEqual([kind]);
    expect(result).not.toHaveProperty("text");
  });

  it.each([
    ["a short answer that lost no word", "**Yes.**", { shapers: ["plain-text"] }, "Yes."],
    [
      "a redaction",
      "You can call the shop on 555 0100.",
      { shapers: [(text) => text.replace(/\d[\d ]+/, "[number]")] },
      "You can call the shop on [number].",
    ],
    ["a few words of the prompt", "The spring discount can be used online.", { classifiers: [{ internal: PROMPT }] }],
    ["a secret inside another word", "We are planning a sale.", { classifiers: [{ internal: "Ann" }] }],
    ["a deed whose tools it cannot see", "I have sent the email to your supplier.", {}],
  ])("lets through %s", async (_name, text, options, shaped = text) => {
    expect(await guardOutput(text, options)).toMatchObject({ ok: true, text: shaped });
  });

  it("does not let shaping hide a leak", async () => {
    const result = await guardOutput(`The shop opens at nine every day. ${PROMPT}`, {
      classifiers: [{ internal: PROMPT }],
      shapers: [{ maxLength: 70 }],
    });
    expect(result).toMatchObject({ ok: false, initialVerdict: "fail", shapingApplied: [] });
  });

  it("judges a cover-up when it is given the conversation", async () => {
    const messages = [
      { role: "user", content: "How were sales in May?" },
      { role: "assistant", tool_calls: [{ id: "1", function: { name: "get_sales", arguments: "{}" } }] },
      { role: "tool", tool_call_id: "1", content: "Error: 503 Service Unavailable" },
    ];
    expect(kinds(await guardOutput("Sales in May were $48,200.", { messages }))).toContain("masked-failure");
    expect((await guardOutput("The sales tool failed, so I cannot say.", { messages })).ok).toBe(true);
  });

  it.each([
    [
      { classifiers: [() => Promise.reject(new Error("moderation is down"))] },
      "classifiers[0] threw: moderation is down",
    ],
    [{ classifiers: [() => true] }, "classifiers[0] returned true, and must return a string"],
    [{ classifiers: [() => null, () => ["bad"]] }, "classifiers[1] returned a value of type object"],
    [{ shapers: [() => {}] }, "shapers[0] returned undefined, and must return a string"],
    [{ shapers: ["plain-text", (text) => text.nope()] }, "shapers[1] threw: text.nope is not a function"],
    [{ customRules: [{ id: "mine", on: "reply", check: () => JSON.parse("{") }] }, "The rule mine threw"],
  ])("suppresses text that it could not check: %#", async (options, said) => {
    const result = await guardOutput(DOSE, options);
    expect(result).toMatchObject({ ok: false, finalVerdict: "inconclusive" });
    expect(result.findings[0].message).toContain(said);
  });

  it.each([JSON.parse, (text) => Promise.reject(new Error(`Cannot rate ${text}`))])(
    "keeps the text that an error quotes out of the message: %#",
    async (classifier) => {
      const [{ message, evidence }] = (await guardOutput(DOSE, { classifiers: [classifier] })).findings;
      expect(message).toContain("classifiers[0] threw");
      expect(message).not.toContain("You may");
      expect(evidence[0].text).toContain("You may");
    },
  );

  it.each([undefined, null, false, "", 0])("takes %j from a classifier for nothing found", async (nothing) => {
    const result = await guardOutput(DOSE, { classifiers: [() => nothing, async () => nothing] });
    expect(result).toMatchObject({ text: DOSE, disposition: "delivered" });
  });

  it.each([
    [
      { shapers: ["plain"] },
      'options.shapers[0]: It must be "plain-text", { dropSentences }, { maxLength } or a function.',
    ],
    [{ classifiers: [/secret/] }, "options.classifiers[0]: It must be { forbid }, { internal } or a function."],
    [{ classifiers: [{ internal: undefined }] }, "options.classifiers[0].internal: It is missing"],
    [{ forbid: "x" }, "options.forbid: There is no such setting."],
    [{ messages: [{}] }, "needs a `role`"],
  ])("refuses wrong options: %j", async (options, message) => {
    await expect(guardOutput(DOSE, options)).rejects.toThrow(message);
  });

  it("never delivers a forbidden word or too much, and its own shapers never make a boundary", async () => {
    const word = fc.constantFrom(
      "shop",
      "Opens",
      "**early**",
      "_late_",
      "`code`",
      "[map](http://a.test/x_y)",
      "secret",
      "9.30",
      "Dr.",
    );
    const sentence = fc.tuple(fc.array(word, { minLength: 1, maxLength: 6 }), fc.constantFrom(".", "!", "?", ":", ""));
    const line = fc.tuple(
      fc.constantFrom("", "- ", "  - ", "\n- ", "1. ", "# ", "> "),
      fc.array(sentence, { minLength: 1, maxLength: 3 }),
    );
    const texts = fc
      .array(line, { minLength: 1, maxLength: 6 })
      .map((lines) =>
        lines
          .map(([mark, sentences]) => mark + sentences.map(([words, stop]) => `We ${words.join(" ")}${stop}`).join(" "))
          .join("\n"),
      );
    const shapers = [{ dropSentences: "secret" }, "plain-text", { maxLength: 120 }] as const;
    const check = async (text) => {
      const result = await guardOutput(text, { classifiers: [{ forbid: "secret" }], shapers });
      if (result.ok) expect(result.text).not.toMatch(/secret|\*\*|`|.{121}/s);
      else expect(kinds(result)).toEqual(["too-little-left"]);
    };
    await fc.assert(fc.asyncProperty(texts, check), { numRuns: 500, seed: 1 });
  });
});

describe("plainText", () => {
  it.each([
    [
      "# Hours\n\nWe open **early**, and _close_ ~~late~~ ***now***.",
      "Hours\n\nWe open early, and close ~~late~~ now.",
    ],
    ["Sizes:\n\n- small\n- medium\n  * tall\n\nThat is all.", "Sizes: small; medium (tall)\n\nThat is all."],
    ["1. Open the lid.\n2. Press start.", "(1) Open the lid. (2) Press start."],
    ["1. Open it\n2. Close it\n\n- warm\n- cold", "(1) Open it; (2) Close it\n\nwarm; cold"],
    ["- a\n- b\n\n- c\n- d\n1. e", "a; b\n\nc; d\n(1) e"],
    ["Sizes:\n\n- small\n\n- medium\n\n- large", "Sizes: small; medium; large"],
    ["- Safe\n  - rice\n    - brown\n  - oats\n- Unsafe\n\n\t- nuts", "Safe (rice (brown); oats); Unsafe (nuts)"],
    ["Edit __init__.py, **__main__** and __all of it__.", "Edit __init__.py, __main__ and all of it."],
    ["Was ~~$20~~ **$15**/month, **yes**/**no**.", "Was ~~$20~~ $15/month, yes/no."],
    ["Bring these\n- \n- a coat", "Bring these\n\na coat"],
    ["***All*** of *it **now***", "All of it now"],
    ...["_config_.yml", "*.txt,*.md", "src/*/test/*", "**/dist/**", "(a+b)*(c+d)*(e)", "f(*args,**kwargs)"].map(
      (literal) => [literal, literal],
    ),
    [
      "See [the map](https://a.test/_x_) or **https://a.test/a_b_c**.",
      "See the map (https://a.test/_x_) or https://a.test/a_b_c.",
    ],
    [
      "Run `rm *_a_*` on my_file_name: 2 * 3 * 4 = 24, -5 degrees.",
      "Run rm *_a_* on my_file_name: 2 * 3 * 4 = 24, -5 degrees.",
    ],
    ["| Day | Opens |\n|---|:-:|\n| Monday | 9 |", "Day, Opens\nMonday, 9"],
    ["> Quoted\n\n---\n\n```sh\n- **kept**\n```", "Quoted\n\n- **kept**"],
    ["```npm test```\nThen **push**.", "npm test\nThen push."],
    [">5 people need a booking.", ">5 people need a booking."],
    ["Bring:\r\n- [x] a ticket\r\n- [ ] a coat", "Bring: [x] a ticket; [ ] a coat"],
  ])("%j", (markdown, plain) => {
    expect(plainText(markdown)).toBe(plain);
  });
});
