import { isFailing, type ScheduledProbeState, titleOf } from "../scheduled-probes/state.ts";
import type { Condition } from "./condition.ts";

const LEADS: Partial<Record<ScheduledProbeState["state"], string>> = {
  fail: "It failed.",
  inconclusive: "It was inconclusive.",
  overdue: "It is overdue.",
};

/** A scheduled probe's latest result is no pass, or is too old. */
export function failingScheduledProbe(states: () => Promise<ScheduledProbeState[]>): Condition {
  return {
    name: "probe",
    async check(_now, isFiring) {
      return (await states()).flatMap((probe) => {
        const id = [probe.name, probe.upstream, probe.model].filter(Boolean).join(" ");
        // A restart on an empty ledger, or a new replica, has no result yet, and that is no recovery.
        if (!isFailing(probe) && !(probe.state === "pending" && isFiring(id))) return [];
        const message = [
          LEADS[probe.state],
          probe.message,
          probe.isLeftOut && "Calls with tools skip this upstream until it passes.",
          probe.isFallback && "It is a fallback, so mend it before it is needed.",
        ];
        const title = `The probe ${titleOf(probe)} is failing`;
        const severity = probe.isFallback ? "warning" : "error";
        return [{ id, title, message: message.filter(Boolean).join(" "), severity }];
      });
    },
  };
}
