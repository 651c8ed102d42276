import { asObject, asString, type JsonObject, parseJson } from "../../core/index.ts";
import { hasModelPath } from "../../wire/index.ts";
import type { Half } from "./forms/form.ts";
import type { Place } from "./item.ts";

interface Waiting {
  is: Half["is"];
  /** As text, which takes far less room. */
  json: string;
  place: Place;
  /** Another batch uses its id too. */
  isAmbiguous?: boolean;
}

export type Paired = { place: Place; id: string } & ({ row: JsonObject } | { problem: string });

/** OpenAI takes 200 MB in one batch. */
const MOST_CHARACTERS = 256 * 2 ** 20;
const AMBIGUOUS = "several batches use this `custom_id`; scan each input with its own output";

/** Joins the requests of a batch with its replies, which come in another file and in any order. */
export class Halves {
  readonly #waiting = new Map<string, Waiting>();
  #size = 0;

  add({ is, id, row }: Half, place: Place): Paired[] {
    const other = this.#waiting.get(id);
    if (other?.isAmbiguous || other?.is === is) {
      other.isAmbiguous = true;
      return [{ place, id, problem: AMBIGUOUS }];
    }
    if (other) {
      const whole = { ...this.#take(id, other), ...row };
      const isModelCall = !whole.url || hasModelPath({ method: "POST", path: asString(whole.url) ?? "" });
      return isModelCall ? [{ place: is === "reply" ? place : other.place, id, row: whole }] : [];
    }
    const json = JSON.stringify(row);
    this.#waiting.set(id, { is, json, place });
    this.#size += json.length;
    return [...this.giveUp(MOST_CHARACTERS)];
  }

  /** The oldest, until no more than `room` is taken. */
  *giveUp(room = -1): Generator<Paired> {
    for (const [id, waiting] of this.#waiting) {
      if (this.#size <= room) return;
      this.#take(id, waiting);
      const lacks = `the batch's ${waiting.is === "request" ? "reply" : "request"} with this \`custom_id\` was not found`;
      const problem = waiting.isAmbiguous ? AMBIGUOUS : `${lacks}; scan each input with its own output`;
      yield { place: waiting.place, id, problem };
    }
  }

  #take(id: string, { json }: Waiting): JsonObject {
    this.#waiting.delete(id);
    this.#size -= json.length;
    return asObject(parseJson(json));
  }
}
