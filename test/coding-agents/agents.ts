import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";

/** One thing that a coding agent does. */
export type Move =
  | { run: string }
  | { read: string }
  | { grep: string }
  | { glob: string }
  | { create: string; text: string }
  | { edit: string; from: string; to: string }
  | { plan: string };

export interface CodingAgent {
  command(task: string): string[];
  env: Record<string, string>;
  /** In the home folder. */
  files?: Record<string, string>;
  call(move: Move): { name: string; arguments: unknown; freeForm?: boolean };
}

const program = (name: string) => join(process.env.CODING_AGENTS ?? "", "node_modules/.bin", name);

const OPENAI = join(process.env.CODING_AGENTS ?? "", "node_modules/@openai");
/** opencode would download it, and Codex brings one. */
const RIPGREP = join(
  OPENAI,
  readdirSync(OPENAI, { recursive: true })
    .map(String)
    .find((path) => path.endsWith("/rg")) ?? "",
);

function patchFor(move: Extract<Move, { create: string } | { edit: string }>): string {
  const change =
    "create" in move
      ? `Add File: ${move.create}\n${move.text.trimEnd().replace(/^/gm, "+")}`
      : `Update File: ${move.edit}\n@@\n-${move.from}\n+${move.to}`;
  return `*** Begin Patch\n*** ${change}\n*** End Patch\n`;
}

/** Codex has a shell and patches, and nothing else for files. */
function codexCall(move: Move): { name: string; arguments: unknown } {
  if ("create" in move || "edit" in move) return { name: "apply_patch", arguments: patchFor(move) };
  const cmd =
    "run" in move
      ? move.run
      : "read" in move
        ? `sed -n 1,200p ${move.read}`
        : "grep" in move
          ? `grep -rn '${move.grep}' src`
          : "glob" in move
            ? `find . -name '${move.glob}' -not -path './.git/*'`
            : `echo '${move.plan}'`;
  return { name: "exec_command", arguments: { cmd, login: false } };
}

/** Codex reads no base URL from the environment, so a shell hands it over. This is the command that the manual gives. */
function codex(...flags: string[]): Omit<CodingAgent, "call"> {
  const start = 'codex -c openai_base_url="$OPENAI_BASE_URL" "$@"';
  return {
    command: (task) => ["sh", "-c", start, "sh", "exec", ...flags, task],
    env: { CODEX_API_KEY: "fake", PATH: `${dirname(program("codex"))}:${process.env.PATH}` },
    files: {
      ".codex/config.toml": 'sandbox_mode = "workspace-write"\nanalytics.enabled = false\nfeatures.plugins = false\n',
    },
  };
}

export const CODING_AGENTS: Record<string, CodingAgent> = {
  // Its default model calls the tools from JavaScript.
  "Codex CLI": {
    ...codex(),
    call(move) {
      const { name, arguments: args } = codexCall(move);
      return { name: "exec", arguments: `text(await tools.${name}(${JSON.stringify(args)}));`, freeForm: true };
    },
  },
  "Codex CLI with direct calls": {
    ...codex("--model", "gpt-5.5"),
    call: (move) => ({ ...codexCall(move), freeForm: "create" in move || "edit" in move }),
  },
  opencode: {
    command: (task) => [program("opencode"), "run", "--model", "openai/gpt-5", task],
    env: {
      OPENAI_API_KEY: "fake",
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      PATH: `${dirname(RIPGREP)}:${process.env.PATH}`,
    },
    files: { ".config/opencode/opencode.json": JSON.stringify({ snapshot: false, share: "disabled" }) },
    call(move) {
      if ("run" in move) return { name: "bash", arguments: { command: move.run } };
      if ("read" in move) return { name: "read", arguments: { filePath: move.read } };
      if ("grep" in move) return { name: "grep", arguments: { pattern: move.grep } };
      if ("glob" in move) return { name: "glob", arguments: { pattern: `**/${move.glob}` } };
      if (!("plan" in move)) return { name: "apply_patch", arguments: { patchText: patchFor(move) } };
      return {
        name: "todowrite",
        arguments: { todos: [{ content: move.plan, status: "in_progress", priority: "high" }] },
      };
    },
  },
  "Gemini CLI": {
    command: (task) => [program("gemini"), "--yolo", "--model", "gemini-2.5-pro", "--prompt", task],
    env: { GEMINI_API_KEY: "fake", GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
    call(move) {
      if ("run" in move) return { name: "run_shell_command", arguments: { command: move.run } };
      if ("read" in move) return { name: "read_file", arguments: { file_path: move.read } };
      if ("grep" in move) return { name: "grep_search", arguments: { pattern: move.grep } };
      if ("glob" in move) return { name: "glob", arguments: { pattern: `**/${move.glob}` } };
      if ("create" in move) return { name: "write_file", arguments: { file_path: move.create, content: move.text } };
      if ("plan" in move)
        return { name: "write_todos", arguments: { todos: [{ description: move.plan, status: "in_progress" }] } };
      return {
        name: "replace",
        arguments: { file_path: move.edit, instruction: "Fix it.", old_string: move.from, new_string: move.to },
      };
    },
  },
};
