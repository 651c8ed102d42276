import { readFileSync, statSync } from "node:fs";
import { type Document, isMap, isNode, isScalar, LineCounter, type Node, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { asObject, decodeText, type Mistake, messageOf, UsageError, validate } from "../../core/index.ts";

const MAX_BYTES = 2 ** 20;
/** The parser's messages for these quote the file. */
const QUOTING = /BAD_DIRECTIVE|BAD_DQ_ESCAPE|TAG_RESOLVE_FAILED|UNEXPECTED_TOKEN/;
const TYPE_NAMES = {
  object: "a mapping of `key: value` lines",
  record: "a mapping of `name: value` lines",
  string: "text; put quotes around it",
};

type Path = readonly PropertyKey[];

/** A YAML file whose every mistake is reported with file, line and fix. Values are never quoted: they may be keys. */
export class YamlFile {
  readonly #name: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(name: string) {
    this.#name = name;
    this.#document = parseDocument(read(name), { lineCounter: this.#lines, prettyErrors: false });
    const [error] = this.#document.errors;
    if (error) {
      const fix =
        error.code === "DUPLICATE_KEY"
          ? "Remove one of them"
          : "Indent with spaces, and quote values that hold : # or {";
      const problem = QUOTING.test(error.code) ? error.code.toLowerCase().replaceAll("_", " ") : error.message;
      throw this.#errorAt(error.pos[0], `This is not valid YAML: ${problem}. ${fix}.`);
    }
  }

  /** `${NAME}` in a value is replaced from `env`. A key with no value counts as left out, as do those in `ignored`. */
  parse<T>(schema: z.ZodType<T>, env: NodeJS.ProcessEnv, ignored: string[] = []): T {
    const anchored = this.#remove(ignored);
    visit(this.#document, {
      Alias: (_, node) => {
        if (node.resolve(this.#document)) return;
        if (anchored.has(node.source)) return anchored.get(node.source);
        throw this.#errorAt(node.range?.[0], "A value that starts with * must name one of the anchors (&). Quote it.");
      },
      Pair: (_, { key, value }) => {
        if (value !== null) return isScalar(value) && value.value === null ? visit.REMOVE : undefined;
        const offset = isNode(key) ? key.range?.[0] : undefined;
        throw this.#errorAt(
          offset,
          "Within { }, this is a key with no value. Quote text that holds a comma or braces.",
        );
      },
      Scalar: (key, node) => {
        if (key === "key" || typeof node.value !== "string") return;
        node.value = node.value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
          if (env[name]) return env[name];
          throw this.#errorAt(
            node.range?.[0],
            `The environment variable ${name} is not set. Set it, or remove this line.`,
          );
        });
      },
    });
    const explain = (mistakes: Mistake[]): string[] =>
      mistakes
        .sort((a, b) => this.#offsetOf(a.path) - this.#offsetOf(b.path))
        .map(({ path, message }) => this.errorAt(path, message).message);
    return validate(schema, this.#toJs() ?? {}, { typeNames: TYPE_NAMES, explain });
  }

  /** The value of a top-level key as it was written: unchecked, and with no `${NAME}` replaced. Ask before `parse`. */
  peek(key: string): unknown {
    return asObject(this.#toJs())[key];
  }

  errorAt(path: Path, message: string): UsageError {
    const where = path.length > 0 ? `${path.join(".")}: ` : "";
    return this.#errorAt(this.#offsetOf(path), where + message);
  }

  /** Returns the removed values that have an anchor, since an alias in the rest may name one. */
  #remove(keys: string[]): Map<string, Node> {
    const anchored = new Map<string, Node>();
    for (const path of keys.map((key) => key.split(".")).filter((each) => this.#document.hasIn(each))) {
      visit(this.#document.getIn(path, true) as Node, {
        Value: (_, node) => void (node.anchor && anchored.set(node.anchor, node)),
      });
      this.#document.deleteIn(path);
    }
    return anchored;
  }

  #toJs(): unknown {
    try {
      return this.#document.toJS();
    } catch (error) {
      throw this.#errorAt(0, `${messageOf(error)}. Check the anchors (&) and aliases (*).`);
    }
  }

  /** Of the key where there is one, and otherwise of the nearest thing that exists. */
  #offsetOf(path: Path): number {
    if (path.length === 0) return 0;
    const parent = this.#document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : this.#document.getIn(path, true);
    return (isNode(node) ? node.range?.[0] : undefined) ?? this.#offsetOf(path.slice(0, -1));
  }

  #errorAt(offset = 0, message: string): UsageError {
    return new UsageError(`${this.#name}:${this.#lines.linePos(offset).line}: ${message}`);
  }
}

function read(name: string): string {
  try {
    if (statSync(name).size > MAX_BYTES) throw new Error("it is larger than 1 MB");
    return decodeText(readFileSync(name)).replace(/\r(?!\n)/g, "\n");
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new UsageError(
      `Cannot read ${name}: ${isMissing ? "there is no such file" : messageOf(error)}. Check the path.`,
    );
  }
}
