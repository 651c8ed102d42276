import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { once } from "../../src/changes.ts";
import { type Cluster, startPostgres } from "../support/postgres.ts";
import { onceBetweenProcesses } from "./once-suite.ts";

describe("once, on PostgreSQL", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startPostgres();
  });
  afterAll(() => cluster.remove());

  onceBetweenProcesses(async () => ({ LEDGER: await cluster.database() }));

  it("does nothing while the database is down, and tells the truth when it goes down after the effect", async () => {
    const effect = vi.fn(() => cluster.stop().then(() => "re_1"));
    const refund = once(effect, { name: "refund", key: (id) => id, ledger: await cluster.database() });
    await cluster.stop();
    await expect(refund("A-17")).rejects.toThrow(/ledger at postgres:.* cannot be used/);
    expect(effect).not.toHaveBeenCalled();

    await cluster.start();
    expect(await refund("A-17")).toMatchObject({ status: "applied", message: expect.stringContaining("ledger") });
    await cluster.start();
    await expect
      .poll(() => refund("A-17"), { timeout: 60_000 })
      .toMatchObject({ status: "already-applied", result: "re_1" });
    expect(effect).toHaveBeenCalledTimes(1);
  });
});
