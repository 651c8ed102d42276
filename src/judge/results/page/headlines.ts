import type { Page } from "./page.ts";
import { FILLER } from "./wording.ts";

const SEPARATOR = /\s(?:[|–—·•»~/-]|::?)\s|[|｜]|[!！?？] /;

/** The parts of the title, and of the headings down to a level. */
export function titles(page: Page, level: number): string[] {
  const headings = page.lines.filter((line) => line.level > 0 && line.level <= level).slice(0, 12);
  return partsOf([page.title, ...headings.map((line) => line.text)]);
}

export function partsOf(texts: string[]): string[] {
  return texts.slice(0, 400).flatMap((text) => text.split(SEPARATOR).map((part) => part.trim()));
}

export function headlineIn(parts: string[], pattern: RegExp): string | undefined {
  return parts.find((part) => pattern.test(part) && part.replace(pattern, " ").replace(FILLER, "") === "");
}

export function messageOn(page: Page, pattern: RegExp): string | undefined {
  return pattern.exec(page.text)?.[0];
}

/** Markup, or the many short lines that are left of a site's menus. */
export function isWebPage(page: Page): boolean {
  return page.markup !== undefined || page.links > 50 || page.lines.length > 8;
}
