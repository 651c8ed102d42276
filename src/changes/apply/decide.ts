import { messageOf, UsageError } from "../../core/index.ts";
import type { Receipt } from "../change.ts";
import { proposalOf } from "../plan.ts";
import { receipt } from "../receipt.ts";
import type { ChangeRecord, Records } from "../records.ts";
import { tidy } from "../tidy.ts";
import { type Recovery, Transaction, withSettledTarget } from "./journal.ts";
import { currentReceipt, interrupted } from "./receipts.ts";

export async function approve(records: Records, id: string, digest: string): Promise<Receipt> {
  let isKnown = false;
  try {
    const { stage } = await records.get(id);
    isKnown = true;
    if (stage.status !== "proposed" || proposalOf(stage.plan).digest !== digest) {
      const message = "This approval did nothing, as it is not for what this change proposes. Review the change again.";
      return receipt("rejected", message);
    }
    const documents = stage.plan.documents.map(({ document }) => document);
    return await withSettledTarget(records, async (recovery, lease) => {
      const record = await records.get(id);
      const now = await currentReceipt(records, record, recovery);
      if (now?.status === "already-applied" && now.first && recovery.completed.has(id)) return now.first;
      if (now && !isOpen(record, recovery)) return now;

      const obstacle = blockedBy(documents, recovery) ?? now;
      if (obstacle) {
        const decision = receipt(obstacle.status === "failed" ? "failed" : "stale", obstacle.message);
        await records.update(id, { decision });
        return obstacle;
      }
      const decision = await new Transaction(records, lease, record).run();
      if (decision.status === "applied") return decision;
      return (await currentReceipt(records, record, recovery)) ?? receipt("failed", decision.message);
    });
  } catch (error) {
    if (!isKnown && error instanceof UsageError) throw error;
    return interrupted(messageOf(error));
  }
}

/** It is too late for a change that was applied, and the receipt says so. */
export function reject(records: Records, id: string): Promise<Receipt> {
  return withSettledTarget(records, async (recovery) => {
    const record = await records.get(id);
    const now = isOpen(record, recovery) ? undefined : await currentReceipt(records, record, recovery);
    if (now?.status === "rejected") return now;
    if (now) return { ...now, message: `It is too late to reject this change. ${now.message}` };
    const decision = receipt("rejected", "The change was rejected, and wrote nothing.");
    const { stage } = await records.update(id, { decision });
    // A job that is running still needs its copies, and deletes them when it stops.
    if (stage.status !== "proposing") await tidy(records, id);
    return decision;
  });
}

/** It has written nothing, and may still be approved or rejected. */
function isOpen({ id, decision }: ChangeRecord, { stuck }: Recovery): boolean {
  return decision?.status !== "applied" && decision?.status !== "rejected" && !stuck.has(id);
}

function blockedBy(documents: string[], { stuck }: Recovery): Receipt | undefined {
  const other = [...stuck.values()].find((each) => each.documents.some((document) => documents.includes(document)));
  const message = "This change wrote nothing, as an earlier change to its documents is unfinished";
  return other && receipt("failed", `${message}: ${other.cause}`);
}
