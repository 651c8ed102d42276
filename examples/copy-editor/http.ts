import type { IncomingMessage } from "node:http";

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body?: string | Uint8Array;
}

/** Its message is for the person at the browser. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const LARGEST_FORM = 64 * 1024;

/** Every form ends in this, so a refresh repeats only a GET. */
export function redirect(location: string): Reply {
  return { status: 303, headers: { location } };
}

export async function readForm(request: IncomingMessage): Promise<URLSearchParams> {
  let body = "";
  for await (const chunk of request.setEncoding("utf8").iterator({ destroyOnReturn: false })) {
    body += chunk;
    if (body.length > LARGEST_FORM) throw new Refusal(413, "That form is too large.");
  }
  return new URLSearchParams(body);
}
