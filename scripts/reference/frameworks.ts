import { readFileSync } from "node:fs";
import { GENERAL_REPAIRS, REPAIRS } from "../../src/commands/drill/repairs.ts";
import { AGENTS, type TestedAgent } from "../../test/agents/table.ts";
import { paragraphs, table } from "./markdown.ts";

const anyFramework = (language: string): string => `Any framework in ${language}`;

export function agentTable(): string {
  return table(
    ["Framework", "Version", "Tested with"],
    AGENTS.map((agent) => {
      const title = agent.isUnmarked ? anyFramework("Python") : agent.framework;
      const anchor = title.toLowerCase().replaceAll("'", "").replaceAll(" ", "-");
      const link = `[${agent.framework}](reference/frameworks.md#${anchor})`;
      return [link, pinOf(agent), Object.keys(agent.variants).join(", ")];
    }),
  );
}

export function repairSections(): string {
  const general = Object.entries(GENERAL_REPAIRS).map(([name, each]) => ({ ...each, framework: anyFramework(name) }));
  return paragraphs(
    ...[...REPAIRS, ...general].flatMap(({ framework, advice, diff }) => [
      `## ${framework}`,
      `Have each tool raise when it fails. ${advice}`,
      `\`\`\`diff\n${diff}\n\`\`\``,
    ]),
  );
}

function pinOf({ pins, dependency }: TestedAgent): string {
  const text = readFileSync(new URL(`../../${pins}`, import.meta.url), "utf8");
  const version = pins.endsWith(".json")
    ? JSON.parse(text).packages[`node_modules/${dependency}`]?.version
    : new RegExp(`^${dependency}==(.+)$`, "m").exec(text)?.[1];
  if (!version) throw new Error(`${pins} does not pin ${dependency}.`);
  return version;
}
