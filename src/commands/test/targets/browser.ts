import { type Service, type ServiceReply, sendToService } from "../../../harness/index.ts";
import { headerOf } from "../../../http/index.ts";
import type { RequestMeter } from "./meter.ts";

export interface Page extends ServiceReply {
  /** Where the redirects ended. */
  url: URL;
  /** Whether loading it again would be a POST. */
  isPosted: boolean;
}

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** As much of a browser as a form needs: cookies and redirects, on one origin and never beyond it. */
export class Browser {
  readonly #cookies = new Map<string, string>();
  readonly #origin: string;
  readonly #signal: AbortSignal;

  constructor(origin: string, signal: AbortSignal) {
    this.#origin = origin;
    this.#signal = signal;
  }

  /** Rejects when there is no reply. Each hop is measured by `meter`. */
  async open(request: Service, meter?: RequestMeter, redirects = 0): Promise<Page> {
    const { url, data, headers } = request;
    if (url.origin !== this.#origin) throw new Error("it leads away from the service");
    const cookie = Array.from(this.#cookies, (pair) => pair.join("=")).join("; ");
    const own = Object.entries({ ...(cookie && { cookie }), ...(data !== undefined && { origin: this.#origin }) });
    const given = new Set(headers.map(([name]) => name.toLowerCase()));
    const sent = { ...request, headers: [...own.filter(([name]) => !given.has(name)), ...headers] };
    const send = (): Promise<ServiceReply> => sendToService(sent, this.#signal);
    const reply = await (meter ? meter.measure(send) : send());
    for (const line of [reply.headers["set-cookie"] ?? []].flat()) this.#keep(line);

    const location = REDIRECTS.includes(reply.status) && headerOf(reply.headers, "location");
    if (!location) return { ...reply, url, isPosted: data !== undefined };
    if (redirects === MOST_REDIRECTS) throw new Error(`it was redirected more than ${MOST_REDIRECTS} times`);
    const next = { url: new URL(location, url), data: reply.status >= 307 ? data : undefined, headers };
    return this.open(next, meter, redirects + 1);
  }

  #keep(line: string): void {
    const [, name, value = ""] = /^\s*([^=;\s]+)\s*=\s*([^;]*)/.exec(line) ?? [];
    if (!name) return;
    const maxAge = /;\s*max-age=(-?\d+)/i.exec(line)?.[1];
    const isExpired = maxAge
      ? Number(maxAge) <= 0
      : Date.parse(/;\s*expires=([^;]+)/i.exec(line)?.[1] ?? "") < Date.now();
    if (isExpired) this.#cookies.delete(name);
    else this.#cookies.set(name, value);
  }
}
