import { defineConfig } from "vitest/config";

const NEEDS_MORE_THAN_NODE = "test/**/*.full.test.ts";
const NEEDS_A_MODEL = "test/**/*.model.test.ts";

/** One file at a time, after the rest: a browser, a database or a model wants a core to itself. */
const HEAVY = { fileParallelism: false, sequence: { groupOrder: 1 }, testTimeout: 300_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "node",
          include: ["{src,test,bench}/**/*.test.ts"],
          exclude: [NEEDS_MORE_THAN_NODE, NEEDS_A_MODEL],
          // These mostly wait on sockets and processes, so no core is kept spare.
          maxWorkers: "100%",
          testTimeout: 60_000,
          expect: { poll: { timeout: 10_000 } },
        },
      },
      { test: { name: "full", include: [NEEDS_MORE_THAN_NODE], ...HEAVY } },
      { test: { name: "model", include: [NEEDS_A_MODEL], ...HEAVY } },
    ],
  },
});
