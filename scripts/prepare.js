// Builds dist/ whether or not the build tools are installed: npm leaves them out for `npm pack` in a fresh clone, and
// for a global install from git. With a folder as its argument, it puts there all that the command needs to run.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const BUILD_TOOLS = /^(?:tsx|rolldown|typescript|@types\/.*)$/;
const SOURCES = ["src", "scripts", "package-lock.json", "tsconfig.json", "tsconfig.build.json"];

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const node = (cwd, ...args) => execFileSync(process.execPath, args, { cwd, stdio: ["ignore", 2, 2] });
const build = (folder) => node(folder, "--import", "tsx", "scripts/build.ts");

/** Leaves in node_modules the runtime dependencies and these others, in the versions of the lock file. */
function install(folder, others) {
  const { name, version, type, dependencies, optionalDependencies } = manifest;
  const wanted = { name, version, type, dependencies: { ...dependencies, ...others }, optionalDependencies };
  writeFileSync(join(folder, "package.json"), JSON.stringify(wanted, null, 2));
  // The npm that runs this script passes its own settings on.
  const settings = ["--global=false", "--location=project", `--prefix=${folder}`, "--dry-run=false", "--package-lock"];
  const flags = ["--include=optional", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  node(folder, process.env.npm_execpath, "install", ...settings, ...flags);
}

function buildIn(folder, others = {}) {
  for (const path of SOURCES) cpSync(join(root, path), join(folder, path), { recursive: true });
  const tools = Object.entries(manifest.devDependencies).filter(([name]) => BUILD_TOOLS.test(name));
  install(folder, { ...others, ...Object.fromEntries(tools) });
  build(folder);
}

/**
 * To prepare a git clone, npm runs `npm install` in it, and then this script again. In a global install that inner npm
 * is global too, so it replaces the package being installed with a link to the clone, which is about to be deleted.
 */
function linkToClone() {
  const prefix = process.env.npm_config_global_prefix ?? "";
  const path = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", manifest.name);
  return root.includes("_cacache") && existsSync(path) && realpathSync(path) === realpathSync(root) ? path : undefined;
}

const link = linkToClone();
const target = process.argv[2] && resolve(process.argv[2]);
if (target) {
  // Nobody can add the optional peers to such a folder later.
  buildIn(target, manifest.peerDependencies);
  install(target, manifest.peerDependencies);
  for (const path of SOURCES) rmSync(join(target, path), { recursive: true });
} else if (existsSync(join(root, "node_modules", "rolldown"))) {
  build(root);
} else if (!(link && process.env._PACOTE_NO_PREPARE_)) {
  const folder = mkdtempSync(join(tmpdir(), "failloud-"));
  try {
    buildIn(folder);
    rmSync(join(root, "dist"), { recursive: true, force: true });
    cpSync(join(folder, "dist"), join(root, "dist"), { recursive: true });
    if (link) {
      install(folder, {});
      rmSync(link);
      cpSync(join(folder, "node_modules"), join(link, "node_modules"), { recursive: true, verbatimSymlinks: true });
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
