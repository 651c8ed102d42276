import { homedir } from "node:os";
import { basename, dirname, extname, resolve } from "node:path";
import { isMap, isNode, LineCounter, parseDocument } from "yaml";
import { asArray, asObject, asString, isObject } from "../../core/index.ts";
import type { FileSet } from "./file-set.ts";
import { isDataFile, type Place, type Source } from "./source.ts";

/** A unit, a compose service, or a line of a script or crontab. It runs from `line` to `lastLine`. */
export interface Launch extends Place {
  lastLine: number;
  programs: Source[];
  envFiles: Source[];
  /** Where its code is, for a command such as `npm start` that names no file. */
  folder?: string;
  /** For a compose service: the ports that it publishes, each with its `host:port` for the other services. */
  published?: { port: number; inside: string }[];
}

const RUNS_A_PROGRAM =
  /\b(?:python[\d.]*|node|deno|bun|tsx|php|ruby|perl|(?:ba|z)?sh|uv|[ug]\w{1,2}icorn|exec|CMD|ENTRYPOINT)\b/;
const SOURCED = /(?:(?:^|[;&|(\s])(?:source|\.)\s+|--env-file[= ]|\$\((?:cat|grep .*?) )["']?([^\s"';|&)]+)/g;

export function launchesOf(source: Source, fileSet: FileSet): Launch[] {
  if (source.kind === "unit") return [unitLaunch(source, fileSet)];
  return source.kind === "compose" ? composeLaunches(source, fileSet) : scriptLaunches(source, fileSet);
}

function unitLaunch(source: Source, fileSet: FileSet): Launch {
  // A drop-in adds to the unit that its folder is named for.
  const base = source.path.endsWith(".conf") ? fileSet.load(dirname(source.path).replace(/\.d$/, "")) : undefined;
  const here = dirname((base ?? source).path);
  const text = `${base?.text ?? ""}\n${source.text}`;
  const values = (key: string): string[] =>
    [...text.matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*[-@+!:]*(.*\\S)`, "gm"))].map(([, value = ""]) => value);
  const folder = values("WorkingDirectory")
    .map((value) => pathOf(value, here))
    .at(-1);
  const folders = [...(folder ? [folder] : []), here, fileSet.projectFolderOf(source)];
  const line = source.text.split("\n").findIndex((each) => /^\s*ExecStart\s*=/.test(each));
  return {
    source,
    line: Math.max(line, 0),
    lastLine: Infinity,
    folder,
    programs: values("ExecStart\\w*").flatMap((command) => programsIn(command, folders, fileSet)),
    envFiles: values("EnvironmentFile").flatMap((value) => firstFile(value, folders, fileSet, "env")),
  };
}

function scriptLaunches(source: Source, fileSet: FileSet): Launch[] {
  const own = [dirname(source.path), fileSet.projectFolderOf(source)];
  const envFiles: Source[] = [];
  let folder: string | undefined;
  return source.text.split("\n").flatMap((written, line) => {
    const text = written.replace(/"?\$\(dirname [^)]*\)"?/g, ".");
    // Each line of a crontab starts afresh.
    if (source.kind === "crontab") [folder, envFiles.length] = [undefined, 0];
    const entered = /\bcd\s+["']?([^\s"';&|]+)/.exec(text)?.[1];
    if (entered) folder = pathOf(entered, folder ?? dirname(source.path));
    const folders = folder ? [folder, ...own] : own;
    for (const [, file = ""] of text.matchAll(SOURCED)) envFiles.push(...firstFile(file, folders, fileSet, "env"));
    const runs = source.kind === "crontab" || RUNS_A_PROGRAM.test(text) || /(?:^|[&;= ] *)["']?[./$~]/.test(text);
    const programs = runs
      ? programsIn(text, folders, fileSet).filter((each) => each !== source && !envFiles.includes(each))
      : [];
    return programs.length > 0 ? { source, line, lastLine: line, programs, envFiles: [...envFiles] } : [];
  });
}

function composeLaunches(source: Source, fileSet: FileSet): Launch[] {
  const lines = new LineCounter();
  const document = parseDocument(source.text, { lineCounter: lines, merge: true, logLevel: "silent" });
  const services = document.get("services");
  const content = plainValue(document);
  const settings = asObject(asObject(content).services);
  if (document.errors.length > 0 || content === undefined) {
    fileSet.unread.set(source.id, "It is not valid YAML, or has too many aliases, so its services were not followed.");
  }
  if (!isMap(services)) return [];
  const here = dirname(source.path);
  return services.items.flatMap(({ key, value }): Launch | [] => {
    if (!isNode(key) || !isNode(value) || !key.range || !value.range) return [];
    const service = asObject(settings[String(key)]);
    const texts = (field: unknown): string[] =>
      [field]
        .flat()
        .flatMap((each) => asString(isObject(each) ? (each.path ?? each.context ?? each.source) : each) ?? []);
    const mounts = texts(service.volumes).flatMap((volume) => /^\.[^:]*/.exec(volume) ?? []);
    const folders = [...texts(service.build ?? (service.image ? [] : ".")), ...mounts].map((each) =>
      resolve(here, each),
    );
    // Paths in a command are the container's, so they are also tried without their first folder.
    const words = [...texts(service.entrypoint), ...texts(service.command)].join(" ");
    const command = `${words} ${words.replace(/(?<!\S)\/[^\s/]+\//g, "")}`;
    return {
      source,
      line: lines.linePos(key.range[0]).line - 1,
      lastLine: lines.linePos(value.range[1] - 1).line - 1,
      folder: folders[0],
      programs: programsIn(command, [...folders, here], fileSet),
      envFiles: texts(service.env_file).flatMap((file) => firstFile(file, [here], fileSet, "env")),
      published: asArray(service.ports).flatMap((each) => {
        const mapping = isObject(each) ? `${each.published}:${each.target}` : String(each);
        const [, outer, inner] = /(\d+)\}?:(\d+)(?:\/tcp)?$/.exec(mapping) ?? [];
        const hosts = [String(key), ...texts(service.container_name)];
        return outer ? hosts.map((host) => ({ port: Number(outer), inside: `${host}:${inner}` })) : [];
      }),
    };
  });
}

/** Undefined for an alias without an anchor, and for too many aliases. */
function plainValue(document: ReturnType<typeof parseDocument>): unknown {
  try {
    return document.toJS();
  } catch {
    return undefined;
  }
}

function programsIn(command: string, folders: string[], fileSet: FileSet): Source[] {
  const modules = [...command.matchAll(/\s-m\s+([\w.]+)|icorn\b.*?\s([a-z_][\w.]*):[a-z_]/g)].flatMap(
    ([, run, served]) => {
      const path = (run ?? served ?? "").replaceAll(".", "/");
      return [`${path}.py`, `${path}/__main__.py`, `src/${path}.py`];
    },
  );
  const words = command.replace(/\d?>+ *\S+/g, "").split(/[\s"',;&|()[\]=]+/);
  const files = words.filter((word) => /[./]/.test(word) && !word.includes("://") && !isSystemOrDataFile(word));
  const found = [...files, ...modules].flatMap((file) => firstFile(file, folders, fileSet));
  return [...new Set(found)].filter(({ kind }) => kind === "code" || kind === "shell");
}

function isSystemOrDataFile(word: string): boolean {
  return (
    /^\/(?:usr\/)?s?bin\/|^\/(?:dev|proc|sys)\/|venv\/bin\//.test(word) || (extname(word) !== "" && isDataFile(word))
  );
}

function firstFile(written: string, folders: string[], fileSet: FileSet, kind?: "env"): Source[] {
  for (const folder of folders) {
    const source = fileSet.load(pathOf(written, folder), basename(written).endsWith("sh") ? undefined : kind);
    if (source) return [source];
  }
  return [];
}

/** A variable at the start of a path is most often the script's own folder. */
function pathOf(written: string, folder: string): string {
  const path = written.replace(/["']/g, "").replace(/^(?:~|%h|\$HOME|\$\{HOME\})(?=\/|$)/, homedir());
  return resolve(folder, path.replace(/^\$\{?\w+\}?(?=\/|$)/, "."));
}
