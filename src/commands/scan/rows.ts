import { type JudgeSettings, mayBeJson } from "../../judge/index.ts";
import { History, type Recording, readRow, UnreadableRow } from "../../wire/index.ts";
import { type Judged, judgeNewTurns, type Place, type Row, unreadable } from "./item.ts";
import { Joiner } from "./joiner.ts";

const MOST_UNANSWERED = 100;
const MOST_EARLY = 1000;

/** Judges rows as they come, except that a call may wait a while for another that it depends on. */
export class Rows {
  readonly #joiner = new Joiner();
  readonly #history = new History(32 * 2 ** 20);
  /** Calls with no reply, which a second try may answer. */
  readonly #unanswered: Row[] = [];
  /** Calls that go on from a stored reply which has not come yet, as in an export with the newest first. */
  readonly #early = new Map<unknown, Row>();
  readonly #settings: JudgeSettings;

  constructor(settings: JudgeSettings) {
    this.#settings = settings;
  }

  add(logged: Row["logged"], place: Place): Judged[] {
    try {
      const row = { logged, place, recording: read(logged) };
      if (logged.is !== "call") return [judgeNewTurns(row, this.#joiner, this.#settings)];
      const { request, reply } = row.recording;
      const after = request.stored?.after;
      if (after === undefined || this.#history.holds(after)) return this.#judgeCall(row);
      const id = reply?.ids?.[0];
      this.#early.set(id === undefined || this.#early.has(id) ? row : id, row);
      return this.#early.size > MOST_EARLY ? this.#releaseEarly() : [];
    } catch (error) {
      if (!(error instanceof UnreadableRow)) throw error;
      return [unreadable(place, error.message, logged.row.id)];
    }
  }

  end(): Judged[] {
    return [...this.#releaseEarly(), ...this.#releaseUnanswered(0)];
  }

  #judgeCall(row: Row): Judged[] {
    const { recording } = row;
    recording.request = this.#history.join(recording.request);
    if (row.logged.hasGap) recording.request.hiddenHistory = true;
    if (!recording.reply) {
      this.#unanswered.push(row);
      return this.#releaseUnanswered(MOST_UNANSWERED);
    }
    this.#history.keep(recording.request, recording.reply);
    return [judgeNewTurns(row, this.#joiner, this.#settings)];
  }

  #releaseEarly(): Judged[] {
    const release = (id: unknown): Judged[] => {
      const row = this.#early.get(id);
      if (!row) return [];
      this.#early.delete(id);
      return [...release(row.recording.request.stored?.after), ...this.#judgeCall(row)];
    };
    return [...this.#early.keys()].flatMap(release);
  }

  #releaseUnanswered(kept: number): Judged[] {
    return this.#unanswered
      .splice(0, Math.max(0, this.#unanswered.length - kept))
      .filter(({ recording }) => !this.#joiner.isAnswered(recording.request.turns))
      .map((row) => judgeNewTurns(row, this.#joiner, this.#settings));
  }
}

function read({ row, options, hasGap, cutMark }: Row["logged"]): Recording {
  const recording = readRow(row, options);
  if (hasGap) recording.request.hiddenHistory = true;
  if (!cutMark) return recording;
  for (const turn of recording.request.turns) {
    if (turn.role === "assistant" || turn.role === "system" || !turn.text.includes(cutMark)) continue;
    // What was cut may hold any value, as a picture may, and it was not the tool that broke its JSON.
    Object.assign(turn, { hasMedia: true, text: mayBeJson(turn.text) ? "" : turn.text });
  }
  return recording;
}
