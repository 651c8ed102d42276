import type { ModelRequest, Reply } from "../core/index.ts";
import type { Dialect } from "./dialects.ts";
import { FRAMINGS, type WrittenFrame } from "./frames.ts";

export interface RenderedReply {
  contentType: string;
  /** One for a reply that is not streamed. */
  frames: WrittenFrame[];
}

/** A reply as a server of the dialect would send it for `request`: whole, or streamed word by word. */
export function renderReply(dialect: Dialect, { model = "", stream }: ModelRequest, reply: Reply): RenderedReply {
  if (!stream) return { contentType: "application/json", frames: [JSON.stringify(dialect.writeReply(reply, model))] };
  return {
    contentType: FRAMINGS[dialect.framing("?alt=sse")].contentType,
    frames: dialect.writeStream(reply, model, reply.text.match(/\S+\s*|\s+/g) ?? []),
  };
}
