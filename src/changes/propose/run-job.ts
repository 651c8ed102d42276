import { BudgetExceeded, messageOf, plural, untilAborted } from "../../core/index.ts";
import type { Copies } from "../copies.ts";
import type { Lease } from "../lease.ts";
import type { ChangesOptions } from "../options.ts";
import { planOf } from "../plan.ts";
import { isProposing, type Records, type Stage } from "../records.ts";
import { select } from "../select/select.ts";
import type { Selection } from "../select/selection.ts";
import { tidy } from "../tidy.ts";
import { drafterFor } from "./drafter.ts";
import { type Job, progressOf } from "./job.ts";
import { answerAll, overBudget } from "./propose.ts";
import { Spending } from "./spending.ts";

/** How often the time spent is stored, so that little of it goes uncounted after a crash. */
const TICK_MS = 1000;

/** Resolves when the change is no longer proposing, whichever process did the work. */
export function runJob(records: Records, id: string, options: ChangesOptions, closing: AbortSignal): Promise<void> {
  return records.withJob(id, (lease) => continueJob(records, id, lease, options, closing), closing);
}

async function continueJob(
  records: Records,
  id: string,
  lease: Lease,
  { model, budget }: ChangesOptions,
  closing: AbortSignal,
): Promise<void> {
  const record = await records.get(id);
  if (!isProposing(record)) return;
  const spending = new Spending(budget, record.spent);
  const rejected = new AbortController();
  const signal = AbortSignal.any([closing, rejected.signal]);
  const inTime = AbortSignal.any([signal, spending.budget.signal]);
  let { request, skipped } = record;
  let job = record.stage.status === "proposing" ? record.stage.job : undefined;
  let writing: Promise<unknown> = Promise.resolve();

  /** One after another, so that an older count never replaces a newer. */
  function store(stage?: Stage): Promise<void> {
    const write = writing.then(async () => {
      await lease.confirm();
      const { decision } = await records.update(id, { spent: spending.spent, ...(stage && { stage, skipped }) });
      if (decision) rejected.abort();
    });
    writing = write.catch(() => {});
    return write;
  }

  function save(advanced: Job): Promise<void> {
    job = advanced;
    return store({ status: "proposing", job });
  }

  async function propose(): Promise<Stage> {
    if (!job) {
      const { skipped: found, ...selection } = await untilAborted(inTime, () => select(records.target, request));
      skipped = found;
      if ("status" in selection) return selection;
      job = await newJob(records.copies(id), selection);
    }
    const { checkFit, drafts } = await drafterFor(records, id, job, inTime);
    const answered = await answerAll(job, {
      instruction: request.instruction,
      model,
      spending,
      signal,
      checkFit,
      save,
    });
    if ("status" in answered) return answered;
    const drafted = await drafts(answered, request.instruction);
    await records.copies(id).keepDrafts(drafted);
    if (drafted.length > 0) return { status: "proposed", plan: planOf(drafted) };
    const message = `The model changed nothing in the ${plural(progressOf(job).total, "passage")} that matched.`;
    return { status: "unchanged", message };
  }

  const ticks = setInterval(() => store().catch(() => {}), TICK_MS).unref();
  const stage = await propose().catch((error: unknown) => (signal.aborted ? undefined : stageAfter(error, job)));
  clearInterval(ticks);
  await store(stage);
  await tidy(records, id);
}

function stageAfter(error: unknown, job: Job | undefined): Stage {
  if (!(error instanceof BudgetExceeded)) {
    return { status: "failed", message: `No proposal could be made. ${messageOf(error)}` };
  }
  if (job) return overBudget(job, "The time was used up while the new text was fitted into the documents.");
  const message = "The time was used up before the documents had been read, so nothing is proposed.";
  return { status: "over-budget", message, undone: [] };
}

async function newJob(copies: Copies, selection: Selection): Promise<Job> {
  const job: Job = { ...selection, documents: [], answers: [] };
  for (const { document, bytes, passages } of selection.documents) {
    job.documents.push({ document, hash: await copies.keep(bytes), passages });
  }
  return job;
}
