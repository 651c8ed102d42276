import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Cluster, startPostgres } from "../support/postgres.ts";
import { crashSuite } from "./crash-suite.ts";
import { CLUB, CLUB_MOVED, editing, moved, propose, site } from "./support.ts";

describe("changes on PostgreSQL", () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startPostgres();
  });
  afterAll(() => cluster.remove());
  const ledger = () => cluster.database();

  crashSuite(ledger);

  it("says unknown when the database goes in mid-change, and finishes when it is back", async () => {
    let outages = 1;
    const wrap = (real) => ({
      async replace(...args) {
        if (outages-- > 0) await cluster.stop();
        return real.replace(...args);
      },
    });
    const club = await site(CLUB, editing(moved), { ledger, wrap });
    const changes = await club.open();
    const { id, digest } = await propose(changes);
    expect(await changes.approve(id, digest)).toMatchObject({ status: "unknown" });
    await expect(changes.get(id)).rejects.toThrow("cannot be used");
    await expect(club.open()).rejects.toThrow("cannot be used");
    await cluster.start();
    expect(await changes.approve(id, digest)).toMatchObject({ status: "applied" });
    expect(club.files()).toEqual(CLUB_MOVED);
  });
});
