import { AsyncLocalStorage } from "node:async_hooks";
import { LRUCache } from "lru-cache";
import { allFindings, type CallRecord, describeCrash, type Recorder, untilAborted } from "../../core/index.ts";
import { carriesModelCall, createPolicy, type GuardSettings } from "../../guard/index.ts";
import { hasModelPath } from "../../wire/index.ts";
import { notify } from "./notify.ts";
import { type GuardedFetchOptions, settingsFrom } from "./options.ts";
import { ResponseWriter } from "./response-writer.ts";
import { headerMapOf, sendBy } from "./send.ts";

const MAX_REMEMBERED_WARNINGS = 100;

/** A `fetch` for any SDK that takes one. Model calls get the gateway's policy, in this process. */
export function guardedFetch(options: GuardedFetchOptions = {}): typeof fetch {
  return fetchThrough(settingsFrom(options), options);
}

interface FetchHooks extends Pick<GuardedFetchOptions, "fetch" | "onFinding"> {
  /** Hears of each model call before its response's body ends. */
  onRecord?: Recorder;
}

export function fetchThrough(settings: GuardSettings, options: FetchHooks): typeof fetch {
  // Taken now, so that the result can replace the global one.
  const { fetch: send = globalThis.fetch, onFinding } = options;
  // One policy serves all calls, and each may bring options of its own for `fetch`.
  const transport = new AsyncLocalStorage<RequestInit | undefined>();
  const warned = new LRUCache<string, true>({ max: MAX_REMEMBERED_WARNINGS });
  const handle = createPolicy(settings, {
    send: (request) => sendBy(send, request, transport.getStore()),
    run: "guardedFetch",
    record(record) {
      options.onRecord?.(record);
      for (const finding of allFindings(record)) notify(onFinding, finding);
      for (const gap of gapsIn(record)) {
        if (!warned.has(gap)) process.emitWarning(`failloud did not check a model call. ${gap}`);
        warned.set(gap, true);
      }
    },
  });

  return async (input, init) => {
    const given = typeof input === "object" && "url" in input ? input : undefined;
    const href = given?.url ?? String(input);
    const url = /^https?:/i.test(href) ? URL.parse(href) : null;
    const method = (init?.method ?? given?.method ?? "GET").toUpperCase();
    if (!url || !hasModelPath({ method, path: url.pathname }) || init?.body instanceof FormData)
      return send(input, init);

    const { signal = given?.signal, method: _method, headers: _headers, body: _body, ...rest } = init ?? {};
    signal?.throwIfAborted();
    const request = new Request(given?.clone() ?? input, { ...init, signal: null });
    const { origin, pathname, search } = url;
    const head = { method, path: pathname + search, headers: headerMapOf(request.headers) };
    const read = (): Promise<ArrayBuffer> => request.arrayBuffer();
    const body = Buffer.from(await (signal ? untilAborted(signal, read) : read()));
    if (!(await carriesModelCall(head, body))) {
      const isSpent = Symbol.asyncIterator in Object(init?.body);
      return send(input, isSpent ? { ...init, body } : init);
    }

    signal?.throwIfAborted();
    const outgoing = new ResponseWriter(signal);
    const incoming = {
      ...head,
      body: [body],
      signal: outgoing.signal,
      // The signal of a `Request` stops following its source once the request is collected.
      given,
    };
    const own = { ...rest, ...(request.redirect !== "follow" && { redirect: request.redirect }) };
    void transport
      .run(Object.keys(own).length > 0 ? own : undefined, () =>
        handle(incoming, outgoing, { url: new URL(origin + pathname), verbatim: true }),
      )
      .then(() => outgoing.close());
    return Object.defineProperty(await outgoing.response, "url", { value: request.url });
  };
}

function gapsIn({ crashes, outcome, reason }: CallRecord): string[] {
  return [...crashes.map(describeCrash), ...(outcome === "unjudged" && reason ? [reason] : [])];
}
