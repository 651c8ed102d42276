// Where a program that names no ledger keeps its records. That must not depend on the folder it was started in.

import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, sep } from "node:path";
import { orUndefined } from "./owner.ts";
import { hashOf } from "./target.ts";

/** A script that stands alone in a home folder must not have all of that searched. */
const MAX_SEARCHED = 2000;

/** Each of these is a folder that holds, or will hold, a `.failloud`. */
export interface Places {
  /** The program's own, which is the same from every working folder. */
  own: string;
  /** Those that get new records, `own` first. */
  written: string[];
  /** All that may hold records of this program, `own` first. */
  all(): string[];
}

export const ledgerIn = (folder: string): string => join(folder, ".failloud", "ledger.db");

export function placesOf(cwd: string, project = projectOf(cwd, process.argv[1])): Places {
  const home = orUndefined(() => realpathSync(homedir()));
  const spare = home && canWrite(home) ? join(home, ".failloud", "programs", hashOf(project).slice(0, 16)) : cwd;
  const own = canWrite(project) ? project : spare;
  // A deployment may replace the program's folder, and keep the working folder or a volume in it.
  const mayOutlive = own !== project || !foldersUp(cwd).includes(project) || existsSync(join(cwd, ".failloud"));
  const written = cwd !== own && mayOutlive && canWrite(cwd) ? [own, cwd] : [own];
  const notes = join(own, ".failloud", "folders");
  const isLedger = (folder: string): boolean => existsSync(ledgerIn(folder)) && canWrite(folder);
  let near: string[] | undefined;

  return {
    own,
    written,
    all() {
      // The first release wrote to the working folder alone, and these are the likely ones.
      if (!near) {
        near = [...foldersUp(project), ...foldersIn(project), home ?? project, spare].filter(isLedger);
        if (written.length > 1) {
          mkdirSync(notes, { recursive: true });
          if (!existsSync(join(notes, hashOf(cwd)))) writeFileSync(join(notes, hashOf(cwd)), cwd);
        }
      }
      // Read each time, as another process may have been started in a new folder.
      const noted = (existsSync(notes) ? readdirSync(notes) : []).map((name) =>
        readFileSync(join(notes, name), "utf8"),
      );
      return [...new Set([...written, ...near, ...noted.filter(isAbsolute).filter(isLedger)])];
    },
  };
}

/** The folder of the main script's package.json, or else of the script. An installed tool counts as its project's. */
function projectOf(cwd: string, script = ""): string {
  const hasManifest = (folder: string): boolean => existsSync(join(folder, "package.json"));
  if (!isAbsolute(script)) return foldersUp(cwd).find(hasManifest) ?? cwd;
  // Node takes a script without its extension too.
  const path = orUndefined(() => realpathSync(script)) ?? orUndefined(() => join(realpathSync(dirname(script)), "-"));
  const [start = "", installed] = path?.split(`${sep}node_modules${sep}`) ?? [];
  if (!path || (installed && !hasManifest(start))) return projectOf(cwd);
  return foldersUp(start).find(hasManifest) ?? dirname(path);
}

function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

/** The shallowest first. */
function foldersIn(root: string): string[] {
  const folders = [root];
  for (const folder of folders) {
    if (folders.length > MAX_SEARCHED) break;
    for (const entry of orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
  return folders;
}

/** Of the folder's ledger, or of the nearest thing on the way to it that exists. */
function canWrite(folder: string): boolean {
  const nearest = foldersUp(ledgerIn(folder)).find(existsSync) ?? folder;
  try {
    accessSync(nearest, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
