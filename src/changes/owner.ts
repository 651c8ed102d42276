import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** What identifies a process to others. */
export interface Owner {
  /** Equal for processes that see each other's ids: one machine since its boot, or one container. */
  machine: string;
  pid: number;
  /** Tells it from a later process with the same id. Linux only. */
  started?: string;
  /** The process that does the work, when this one only keeps its records. */
  worker?: Owner;
}

type Liveness = "alive" | "dead" | "unknown";

let self: Owner | undefined;

export function thisProcess(): Owner {
  self ??= {
    machine: [
      hostname(),
      orUndefined(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()),
      orUndefined(() => readlinkSync("/proc/self/ns/pid")),
    ].join(" "),
    pid: process.pid,
    started: statusOf(process.pid)?.started,
  };
  return self;
}

export function keepRecordsFor(pid: number): void {
  const owner = thisProcess();
  owner.worker ??= { machine: owner.machine, pid, started: statusOf(pid)?.started };
}

export function livenessOf({ worker, ...owner }: Owner): Liveness {
  const own = livenessOfProcess(owner);
  // The work may go on, and nobody is left to say when it ends.
  return own === "dead" && worker && livenessOfProcess(worker) !== "dead" ? "unknown" : own;
}

function livenessOfProcess({ machine, pid, started }: Owner): Liveness {
  if (machine !== thisProcess().machine) return "unknown";
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return "dead";
  }
  const status = statusOf(pid);
  return status && (status.isZombie || status.started !== started) ? "dead" : "alive";
}

function statusOf(pid: number): { isZombie: boolean; started?: string } | undefined {
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  // The program's name comes before these, in brackets, and may hold anything.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { isZombie: fields[0] === "Z", started: fields[19] };
}

export function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
