import { untilAborted } from "../../core/abort.ts";
import { BudgetExceeded } from "../../core/budget.ts";
import { messageOf } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import type { NoProposal } from "../change.ts";
import type { ChangesOptions } from "../options.ts";
import { planOf } from "../plan.ts";
import { type ChangeRecord, isProposing, type Records } from "../records.ts";
import { select } from "../select/select.ts";
import type { Selection } from "../select/selection.ts";
import { drafterFor } from "./drafter.ts";
import { type Job, progressOf } from "./job.ts";
import { answerAll, type Proposing } from "./propose.ts";
import { Spending } from "./spending.ts";

type Stage = ChangeRecord["stage"];

/** How often the time spent is stored, so that a crash in a long call forgives little of it. */
const TICK_MS = 1000;

/** Resolves when the change is no longer proposing, whichever process did the work. */
export function runJob(records: Records, id: string, options: ChangesOptions, closing: AbortSignal): Promise<void> {
  return records.withJob(
    id,
    async (lease) => {
      const record = await records.get(id);
      if (!isProposing(record)) return;
      const spending = new Spending(options.budget, record.spent);
      let { skipped } = record;
      const rejected = new AbortController();
      const signal = AbortSignal.any([closing, rejected.signal]);
      let latest: Promise<unknown> = Promise.resolve();

      /** One after another, so that an older count never replaces a newer. */
      function store(stage?: Stage): Promise<void> {
        const write = latest.then(async () => {
          await lease.confirm();
          const { decision } = await records.update(id, { spent: spending.spent, ...(stage && { stage, skipped }) });
          if (decision) rejected.abort();
        });
        latest = write.catch(() => {});
        return write;
      }

      const ticks = setInterval(() => store().catch(() => {}), TICK_MS).unref();
      const save = (job: Job): Promise<void> => store({ status: "proposing", job });
      const proposing = { instruction: record.request.instruction, model: options.model, spending, signal, save };
      async function run(): Promise<Stage> {
        if (record.stage.status === "proposing" && record.stage.job)
          return propose(records, record.stage.job, proposing);
        const { skipped: found, ...selection } = await selectInTime(records, record, proposing);
        skipped = found;
        return "status" in selection ? selection : propose(records, await newJob(records, selection), proposing);
      }
      const stage = await run().catch((error: unknown): Stage | undefined =>
        signal.aborted ? undefined : { status: "failed", message: `No proposal could be made. ${messageOf(error)}` },
      );
      clearInterval(ticks);
      await store(stage);
    },
    closing,
  );
}

async function propose(records: Records, job: Job, proposing: Omit<Proposing, "refusal">): Promise<Stage> {
  const drafter = await drafterFor(records, job);
  const answered = await answerAll(job, { ...proposing, refusal: drafter.refusal });
  if ("status" in answered) return answered;
  const drafts = drafter.drafts(new Map(answered.answers));
  if (drafts.length > 0) return { status: "proposed", plan: await planOf(drafts, (bytes) => records.keep(bytes)) };
  const message = `The model changed nothing in the ${plural(progressOf(job).total, "passage")} that matched.`;
  return { status: "unchanged", message };
}

function selectInTime(
  records: Records,
  { request }: ChangeRecord,
  { spending, signal }: Pick<Proposing, "spending" | "signal">,
): ReturnType<typeof select> {
  const inTime = AbortSignal.any([signal, spending.budget.signal]);
  return untilAborted(inTime, () => select(records.target, request)).catch((error: unknown) => {
    if (!(error instanceof BudgetExceeded)) throw error;
    const message = "The time was used up before the documents had been read, so nothing is proposed.";
    return { status: "over-budget", message, undone: [] } satisfies NoProposal;
  });
}

async function newJob(records: Records, selection: Selection): Promise<Job> {
  const job: Job = { ...selection, documents: [], answers: [] };
  for (const { document, bytes, passages } of selection.documents) {
    job.documents.push({ document, hash: await records.keep(bytes), passages });
  }
  return job;
}
