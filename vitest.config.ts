import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const NEEDS_MORE_THAN_NODE = "test/**/*.full.test.ts";
const NEEDS_A_MODEL = "test/**/*.model.test.ts";
const NEEDS_CODING_AGENTS = "test/coding-agents/*.test.ts";
const NEEDS_FRAMEWORKS = "test/agents/*/*.test.ts";

/** One file at a time, after the rest: a browser, a database or a model wants a core to itself. */
const HEAVY = { fileParallelism: false, sequence: { groupOrder: 1 }, testTimeout: 300_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    globalSetup: "test/support/scratch.ts",
    projects: [
      {
        test: {
          name: "node",
          include: ["{src,test,bench}/**/*.test.ts"],
          exclude: [NEEDS_MORE_THAN_NODE, NEEDS_A_MODEL, NEEDS_CODING_AGENTS, "test/agents/**"],
          // These mostly wait on sockets and processes, so there are more workers than cores.
          maxWorkers: Math.ceil(1.5 * availableParallelism()),
          // Loading the source afresh for each file would take a quarter of the time.
          isolate: false,
          unstubEnvs: true,
          unstubGlobals: true,
          testTimeout: 60_000,
          expect: { poll: { timeout: 10_000 } },
        },
      },
      { test: { name: "full", include: [NEEDS_MORE_THAN_NODE], ...HEAVY } },
      { test: { name: "model", include: [NEEDS_A_MODEL], ...HEAVY } },
      // scripts/test-coding-agents.sh installs them, and says where.
      ...(process.env.CODING_AGENTS
        ? [{ test: { name: "coding-agents", include: [NEEDS_CODING_AGENTS], ...HEAVY } }]
        : []),
      {
        test: {
          name: "agents",
          include: [NEEDS_FRAMEWORKS],
          // A test waits on one busy process at a time.
          maxWorkers: availableParallelism(),
          sequence: { groupOrder: 2 },
          isolate: false,
          testTimeout: 300_000,
        },
      },
    ],
  },
});
