import { batch } from "./batch.ts";
import { cassette } from "./cassette.ts";
import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import type { Form } from "./form.ts";
import { geminiCli } from "./gemini-cli.ts";
import { har } from "./har.ts";
import { langfuse } from "./langfuse.ts";
import { langsmith } from "./langsmith.ts";
import { litellm } from "./litellm.ts";
import { otlp } from "./otlp.ts";
import { pi } from "./pi.ts";
import { exchanges, looseMessages, sharegpt, transcripts } from "./rows.ts";

/** The first that fits a record reads it, so the general ones come last. */
export const FORMS: Form[] = [
  claudeCode,
  codex,
  geminiCli,
  pi,
  otlp,
  exchanges,
  langfuse,
  langsmith,
  litellm,
  batch,
  cassette,
  har,
  sharegpt,
  transcripts,
  looseMessages,
];
