import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The Chromium on PATH. Playwright starts it with a new profile and no background networking. */
export function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error("Chromium is not on PATH. Run scripts/install-test-tools.sh.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
