import type { Hop } from "../../commands/doctor/index.ts";
import { UsageError } from "../../core/index.ts";
import { chainFor, type GuardSettings, nameOf, type Upstream } from "../../guard/index.ts";
import type { DoctorProbe, DoctorSettings, NeedleProbe, ProbeSettings } from "./settings.ts";

/** What one result is about: a needle's agent, or one upstream and model of a doctor probe. */
export type Subject = ({ probe: NeedleProbe; hop?: undefined } | { probe: DoctorProbe; hop: Hop }) & {
  /** The same after a restart, and on every replica. */
  id: string;
  /** Its result decides whether the hop gets calls with tools. */
  isCanary?: boolean;
  /** The hop is first in no chain. */
  isFallback?: boolean;
};

type Stop = Pick<Subject, "isFallback"> & { hop: Hop };

export function subjectsOf(probe: ProbeSettings, settings: GuardSettings, primary: Upstream | undefined): Subject[] {
  if ("needle" in probe) return [{ id: probe.name, probe }];
  const { url, model: models = [], key, headers, api, probes } = probe.doctor;
  const stops: Stop[] = url
    ? models.map((model) => ({ hop: { url, model, key, headers, api } }))
    : chainStops(probe.name, probe.doctor, settings, primary);
  const subjects = new Map<string, Subject>();
  for (const stop of stops) {
    const id = `${probe.name} ${nameOf(stop.hop)} ${stop.hop.model}`;
    const isCanary = !url && probes.includes("tools");
    if (!subjects.has(id) || !stop.isFallback) subjects.set(id, { id, probe, isCanary, ...stop });
  }
  return [...subjects.values()];
}

/** The probe stands in for a caller, so its model, key and headers go just where a caller's would. */
function chainStops(name: string, doctor: DoctorSettings, settings: GuardSettings, primary?: Upstream): Stop[] {
  const aliases = settings.models && Object.keys(settings.models);
  const stranger = aliases && doctor.model?.find((model) => !aliases.includes(model));
  if (stranger) {
    throw new UsageError(
      `The probe ${name} names the model ${stranger}. Use some of the aliases: ${aliases.join(", ")}.`,
    );
  }
  return (doctor.model ?? aliases ?? [undefined]).flatMap((asked) =>
    chainFor(settings, primary, undefined, asked).map(({ url, model = asked, apis, isTrusted, isFallback, ...own }) => {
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
