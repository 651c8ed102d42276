import { createServer, type IncomingMessage, type Server } from "node:http";
import { checkForm, checkHost, cookieFor, tokenOf } from "./csrf.ts";
import { Refusal, type Reply, readForm } from "./http.ts";
import { type Editor, get, post } from "./routes.ts";
import { errorPage, type Visit } from "./views/layout.ts";

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  // The back button then asks again, and shows what is true now.
  "cache-control": "no-store",
};

export function createEditorServer(editor: Editor): Server {
  return createServer(async (request, response) => {
    const visit = { token: tokenOf(request), modelName: editor.modelName };
    const {
      status = 200,
      headers,
      body,
    } = await answer(editor, request, visit).catch((error) => failure(error, visit));
    // A refused form from another site comes without the cookie, and must not replace it.
    if (status < 400) response.setHeader("set-cookie", cookieFor(visit.token));
    response.writeHead(status, { ...HEADERS, ...headers }).end(body);
  });
}

async function answer(editor: Editor, request: IncomingMessage, visit: Visit): Promise<Reply> {
  checkHost(request);
  const [path = "/"] = request.url?.split("?") ?? [];
  if (request.method !== "POST") return get(editor, path, visit);
  const form = await readForm(request);
  checkForm(request, form, visit.token);
  return post(editor, path, form);
}

function failure(error: Error, visit: Visit): Reply {
  const status = error instanceof Refusal ? error.status : error.name === "UsageError" ? 400 : 500;
  if (status === 500) console.error(error);
  return { status, body: errorPage(error.message, visit) };
}
