import { type Markup, markup, prose } from "../../report/index.ts";
import { isFailing, type ScheduledProbeState } from "../scheduled-probes/state.ts";
import type { Status } from "../status.ts";
import { badge, name, subject, type Tone, table } from "./parts.ts";
import { ago } from "./time.ts";

const TONES: Record<ScheduledProbeState["state"], Tone> = {
  pass: "pass",
  fail: "fail",
  overdue: "fail",
  inconclusive: "inconclusive",
  pending: "quiet",
};

/** Nothing, when no probe is configured. */
export function scheduledProbesSection({ probes, time: now }: Status): Markup {
  const rows = probes.map((probe) => {
    const { state, upstream, model, message, isLeftOut } = probe;
    const what = upstream ? subject({ upstream, model }) : markup`the agent`;
    const why = markup`<p class="dim">${isLeftOut && markup`<b>Left out for calls with tools.</b> `}${prose(message)}</p>`;
    return [
      badge(TONES[state], state),
      markup`<b>${name(probe.name)}</b>`,
      markup`${what}${probe.isFallback && markup` <span class="dim">(fallback)</span>`}${isFailing(probe) && why}`,
      ago(probe.lastProven, now),
      ago(probe.lastRun, now),
    ];
  });
  const columns = ["State", "Probe", "Of", "Last proven", "Last run"];
  return markup`${rows.length > 0 && markup`<h2>Probes <small>on a schedule</small></h2>${table("capabilities probes", columns, rows)}`}`;
}
