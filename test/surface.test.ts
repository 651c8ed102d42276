import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "./support/cli.ts";
import { definedSurface, type Entry, spelledSurface } from "./surface/definitions.ts";
import { typedSurface } from "./surface/types.ts";

const FILE = join(ROOT, "test/surface.txt");
const HEAD = `# The names that the user docs show. Each is a promise for good: none may leave the product or the docs.
# After adding one, run: npx vitest run test/surface.test.ts --update
# In a path, [] is an item of a list, * any key, (1) a function's first parameter and () its result.
# A type is the one in the source: /status prints its times as ISO 8601.
`;

it("keeps every public name, and lists each new one", async () => {
  const today = render([...(await definedSurface()), ...spelledSurface(), ...typedSurface()]);
  const kept = new Set(promisesIn(today));
  const broken = promisesIn(readFileSync(FILE, "utf8")).filter((promise) => !kept.has(promise));
  // This comes first, so that --update cannot write a removal away.
  expect(broken, "Removing, renaming or retyping these breaks the promise of compatibility. Put them back").toEqual([]);
  await expect(today, "A new public name is permanent. If it is needed, add --update").toMatchFileSnapshot(FILE);
});

function render(entries: Entry[]): string {
  const owners = new Map<string, Set<string>>();
  for (const [owner, member] of entries) owners.set(owner, (owners.get(owner) ?? new Set()).add(member));
  const lines = [...owners.keys()].sort().map((owner) => `${owner}: ${[...owners.get(owner)].sort().join("; ")}\n`);
  return `${HEAD}\n${lines.join("")}`;
}

function promisesIn(text: string): string[] {
  return [...text.matchAll(/^([^#\n].*?): (.*)$/gm)].flatMap(([, owner, members]) =>
    members.split("; ").map((member) => `${owner}: ${member}`),
  );
}
