import type { Argument, Command, Option } from "commander";
import { capitalised, code, codes, paragraphs, table } from "./markdown.ts";

/** A section for each command. A flag that three or more of them share is listed once, before those. */
export function commandSections(commands: readonly Command[]): string {
  const flags = commands.flatMap(({ options }) => options.map(flagRow));
  const isShared = (row: string[]): boolean => flags.filter((other) => `${other}` === `${row}`).length >= 3;
  const shared = new Map(flags.filter(isShared).map((row) => [`${row}`, row]));

  const sections = commands.map((command) => {
    const own = command.options.map(flagRow).filter((row) => !isShared(row));
    const others = command.options
      .filter((option) => isShared(flagRow(option)))
      .map(({ long, flags }) => long ?? flags);
    const usage = code(`failloud ${command.name()} ${command.usage()}`);
    return paragraphs(
      `## ${command.name()}`,
      `${command.description()}: ${usage}.${others.length > 0 ? ` Shared flags: ${codes(others)}.` : ""}`,
      table(["Argument or flag", "Meaning"], [...command.registeredArguments.map(argumentRow), ...own]),
    );
  });
  return paragraphs("## Shared flags", table(["Flag", "Meaning"], [...shared.values()]), ...sections);
}

const argumentRow = (argument: Argument): string[] => [code(argument.name()), meaningOf(argument)];

const flagRow = (option: Option): string[] => [code(option.flags), meaningOf(option)];

function meaningOf({ description, argChoices, defaultValue, defaultValueDescription }: Argument | Option): string {
  const byDefault = defaultValueDescription ?? `${defaultValue ?? ""}`;
  const choices = argChoices ? `. Values: ${codes(argChoices)}` : "";
  return capitalised(description) + (byDefault && ` (default: ${byDefault})`) + choices;
}
