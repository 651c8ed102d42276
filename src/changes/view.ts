import { withSettledTarget } from "./apply/journal.ts";
import { currentReceipt } from "./apply/receipts.ts";
import type { Change, Receipt } from "./change.ts";
import { proposalOf } from "./plan.ts";
import { progressOf } from "./propose/job.ts";
import { receipt } from "./receipt.ts";
import type { ChangeRecord, Records } from "./records.ts";

/** Changes as a caller sees them. The target is locked and read only for those that were approved or rejected. */
export async function viewsOf(records: Records, stored: ChangeRecord[]): Promise<Change[]> {
  const journal = await records.journal();
  if (!stored.some(({ id, decision }) => decision || journal.has(id))) return stored.map((record) => viewOf(record));
  return withSettledTarget(records, async (recovery) => {
    const views: Change[] = [];
    for (const { id } of stored) {
      const record = await records.get(id);
      const { decision } = record;
      const now = decision || recovery.stuck.has(id) ? await currentReceipt(records, record, recovery) : undefined;
      // A change that was stale is open again once its documents are back as they were.
      const failure = decision?.status === "failed" ? receipt("failed", decision.message) : undefined;
      views.push(viewOf(record, now ?? failure));
    }
    return views;
  });
}

function viewOf(record: ChangeRecord, receipt?: Receipt): Change {
  const { id, request, created, spent, stage, skipped = [], undoes } = record;
  const common = {
    id,
    instruction: request.instruction,
    created,
    modelCalls: spent.calls,
    skipped,
    ...(undoes && { undoes }),
  };
  if (receipt)
    return { ...common, status: "decided", receipt, ...(stage.status === "proposed" && proposalOf(stage.plan)) };
  if (stage.status === "proposing") return { ...common, status: "proposing", progress: progressOf(stage.job) };
  if (stage.status === "proposed") return { ...common, status: "proposed", ...proposalOf(stage.plan) };
  return { ...common, ...stage };
}
