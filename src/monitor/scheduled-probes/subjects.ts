import type { Hop } from "../../commands/doctor/index.ts";
import { UsageError } from "../../core/index.ts";
import { chainFor, type GuardSettings, nameOf, type Upstream } from "../../guard/index.ts";
import type { DoctorSettings, ScheduledDoctor, ScheduledNeedle, ScheduledProbe } from "./settings.ts";

/** What one result is about: a needle's agent, or one upstream and model of a doctor probe. */
export type ProbeSubject = ({ probe: ScheduledNeedle; hop?: undefined } | { probe: ScheduledDoctor; hop: Hop }) & {
  /** The same after a restart, and on every replica. */
  id: string;
  /** Its result decides whether the hop gets calls with tools. */
  isCanary?: boolean;
  /** The hop is first in no chain. */
  isFallback?: boolean;
};

type ProbedHop = Pick<ProbeSubject, "isFallback"> & { hop: Hop };

export function subjectsOf(
  probe: ScheduledProbe,
  settings: GuardSettings,
  primary: Upstream | undefined,
): ProbeSubject[] {
  if ("needle" in probe) return [{ id: probe.name, probe }];
  const { url, model: models = [], key, headers, api, probes } = probe.doctor;
  const hops: ProbedHop[] = url
    ? models.map((model) => ({ hop: { url, model, key, headers, api } }))
    : chainHops(probe.name, probe.doctor, settings, primary);
  const subjects = new Map<string, ProbeSubject>();
  for (const each of hops) {
    const id = `${probe.name} ${nameOf(each.hop)} ${each.hop.model}`;
    const isCanary = !url && probes.includes("tools");
    if (!subjects.has(id) || !each.isFallback) subjects.set(id, { id, probe, isCanary, ...each });
  }
  return [...subjects.values()];
}

/** The probe stands in for a caller, so its model, key and headers go just where a caller's would. */
function chainHops(name: string, doctor: DoctorSettings, settings: GuardSettings, primary?: Upstream): ProbedHop[] {
  const aliases = settings.models && Object.keys(settings.models);
  const unknown = aliases && doctor.model?.find((model) => !aliases.includes(model));
  if (unknown) {
    throw new UsageError(
      `The probe ${name} names the model ${unknown}. Use some of the aliases: ${aliases.join(", ")}.`,
    );
  }
  return (doctor.model ?? aliases ?? [undefined]).flatMap((asked) =>
    chainFor(settings, primary, asked).map(({ url, model = asked, apis, isTrusted, isFallback, ...own }) => {
      if (!model) {
        throw new UsageError(
          `The probe ${name} does not know which model to ask ${nameOf({ url })} for. Name those that your callers use: \`doctor: { model: NAME }\`.`,
        );
      }
      const { key, headers } = isTrusted ? doctor : { key: undefined, headers: undefined };
      const api = apis?.find((each) => each === doctor.api) ?? apis?.[0] ?? doctor.api;
      return { hop: { url, model, key: own.key ?? key, headers: { ...headers, ...own.headers }, api }, isFallback };
    }),
  );
}
