type Labels = Record<string, string>;

export const CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** One metric with its series, in Prometheus's text format. */
export class Metric {
  readonly #name: string;
  readonly #head: string;
  readonly #series = new Map<string, number>();

  constructor(type: "counter" | "gauge" | "histogram", name: string, help: string) {
    this.#name = name;
    this.#head = `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
  }

  add(labels: Labels = {}, amount = 1, suffix = ""): this {
    const pairs = Object.entries(labels).map(([name, value]) => `${name}="${escaped(value)}"`);
    const series = this.#name + suffix + (pairs.length > 0 ? `{${pairs.join(",")}}` : "");
    this.#series.set(series, (this.#series.get(series) ?? 0) + amount);
    return this;
  }

  toString(): string {
    return this.#head + Array.from(this.#series, ([series, value]) => `${series} ${value}\n`).join("");
  }
}

export class Histogram extends Metric {
  readonly #bounds: number[];

  constructor(name: string, help: string, bounds: number[]) {
    super("histogram", name, help);
    this.#bounds = bounds;
  }

  observe(value: number): void {
    for (const bound of this.#bounds) this.add({ le: String(bound) }, value <= bound ? 1 : 0, "_bucket");
    this.add({ le: "+Inf" }, 1, "_bucket").add({}, value, "_sum").add({}, 1, "_count");
  }
}

function escaped(value: string): string {
  return value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
}
