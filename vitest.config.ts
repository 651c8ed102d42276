import { defineConfig } from "vitest/config";

const NEEDS_MORE_THAN_NODE = "test/**/*.full.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "node",
          include: ["{src,test,bench}/**/*.test.ts"],
          exclude: [NEEDS_MORE_THAN_NODE],
          // These mostly wait on sockets and processes, so no core is kept spare.
          maxWorkers: "100%",
          testTimeout: 60_000,
          expect: { poll: { timeout: 10_000 } },
        },
      },
      {
        // One file at a time, after the rest: a real model wants the processor to itself.
        test: {
          name: "full",
          include: [NEEDS_MORE_THAN_NODE],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 300_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
