// Builds dist/. Our own source is bundled, because Node takes about a millisecond to load each module.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { build } from "rolldown";
import ts from "typescript";

type Files = Map<string, string>;

const LIBRARY = { index: "src/index.ts", changes: "src/changes.ts", testing: "src/testing.ts" };

// Shared code lands in dist/chunks/, so a program that it starts by path must be where that path leads from there.
const PROGRAMS = {
  "cli/main": "src/cli/main.ts",
  "bridge/main": "src/bridge/main.ts",
  "chunks/judge-worker": "src/guard/judge-worker.ts",
  "chunks/node-preload": "src/http/proxy/node-preload.ts",
  "chunks/sqlite-worker": "src/ledger/sqlite-worker.js",
  "commands/demo/agent": "src/commands/demo/agent.ts",
};

async function bundle(): Promise<Files> {
  const { output } = await build({
    input: { ...LIBRARY, ...PROGRAMS },
    platform: "node",
    // Every entry needs zod, which takes five times as long to load whole as the part of it that we use.
    external: (id, importer) => importer !== undefined && !id.startsWith(".") && !isAbsolute(id) && id !== "zod",
    // A folder's index.ts names all that it offers, and a program must load only what it uses of that.
    treeshake: { moduleSideEffects: false },
    // Otherwise a command's chunk could import main.js, which is waiting for that chunk.
    preserveEntrySignatures: "strict",
    output: { chunkFileNames: "chunks/[name].js", minifyInternalExports: false },
    write: false,
  });
  return new Map(output.filter((file) => file.type === "chunk").map((it) => [resolve("dist", it.fileName), it.code]));
}

/** Only those that the library's types lead to. */
function declarations(): Files {
  const { config } = ts.readConfigFile("tsconfig.build.json", ts.sys.readFile);
  const sources = new Set(Object.values(LIBRARY).map((path) => resolve(path)));
  const program = ts.createProgram([...sources], ts.parseJsonConfigFileContent(config, ts.sys, resolve()).options);
  const files: Files = new Map();
  for (const source of sources) {
    const keep = (path: string, text: string): void => {
      files.set(resolve(path), text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith(".")) sources.add(resolve(dirname(source), fileName));
      }
    };
    const { emitSkipped } = program.emit(program.getSourceFile(source), keep, undefined, true);
    if (emitSkipped) throw new Error(`The types of ${source} cannot be written. Run tsc to see why.`);
  }
  return files;
}

/** Tests may be running from dist/, so a file is replaced in one step, and only if it has changed. */
function replaceDist(files: Files): void {
  for (const [path, text] of files) {
    if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    renameSync(`${path}.new`, path);
  }
  for (const entry of readdirSync(resolve("dist"), { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && !files.has(path)) rmSync(path);
  }
}

const zodLicense = readFileSync(new URL("LICENSE", import.meta.resolve("zod")), "utf8");
replaceDist(new Map([...(await bundle()), ...declarations(), [resolve("dist/chunks/zod.LICENSE"), zodLicense]]));
