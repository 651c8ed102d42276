import { isAbsolute, relative, sep } from "node:path";

/** With forward slashes on every system. */
export function pathFrom(folder: string, path: string): string {
  return relative(folder, path).split(sep).join("/");
}

export function contains(folder: string, path: string): boolean {
  const way = pathFrom(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}
