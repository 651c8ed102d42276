type Labels = Record<string, string>;

export const CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

interface Series {
  /** The series that have one more label, by its value. */
  next: Map<string, Series>;
  labels?: Labels;
  value: number;
}

/** One metric with its series, in Prometheus's text format. Every series names its labels in the same order. */
export class Metric {
  readonly #name: string;
  readonly #head: string;
  readonly #root: Series = { next: new Map(), value: 0 };
  readonly #series: Series[] = [];

  constructor(type: "counter" | "gauge", name: string, help: string) {
    this.#name = name;
    this.#head = headOf(type, name, help);
  }

  add(labels: Labels = {}, amount = 1): this {
    let series = this.#root;
    for (const name in labels) series = childOf(series, labels[name] ?? "");
    if (!series.labels) this.#series.push(Object.assign(series, { labels }));
    series.value += amount;
    return this;
  }

  toString(): string {
    return this.#head + this.#series.map(({ labels = {}, value }) => lineOf(this.#name, labels, value)).join("");
  }
}

export class Histogram {
  readonly #name: string;
  readonly #head: string;
  readonly #buckets: { bound: number; count: number }[];
  #count = 0;
  #sum = 0;

  constructor(name: string, help: string, bounds: number[]) {
    this.#name = name;
    this.#head = headOf("histogram", name, help);
    this.#buckets = bounds.map((bound) => ({ bound, count: 0 }));
  }

  observe(value: number): void {
    for (const bucket of this.#buckets) if (value <= bucket.bound) bucket.count++;
    this.#count++;
    this.#sum += value;
  }

  toString(): string {
    const buckets = [...this.#buckets, { bound: "+Inf", count: this.#count }];
    return [
      this.#head,
      ...buckets.map(({ bound, count }) => lineOf(`${this.#name}_bucket`, { le: String(bound) }, count)),
      lineOf(`${this.#name}_sum`, {}, this.#sum),
      lineOf(`${this.#name}_count`, {}, this.#count),
    ].join("");
  }
}

function childOf(series: Series, label: string): Series {
  const known = series.next.get(label);
  if (known) return known;
  const added = { next: new Map(), value: 0 };
  series.next.set(label, added);
  return added;
}

function headOf(type: string, name: string, help: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
}

function lineOf(name: string, labels: Labels, value: number): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
  return `${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}\n`;
}

function escaped(value: string): string {
  return value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
}
