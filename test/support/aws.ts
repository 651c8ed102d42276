import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { createSecureServer, createServer } from "node:http2";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type ReceivedCall, replyOf, scriptedSend } from "../../src/harness/scripted-model.ts";
import { collect } from "../../src/http/message.ts";
import { Authority } from "../../src/http/proxy/authority.ts";
import { folderWith } from "./cli.ts";

export const AWS_MODEL = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.anthropic.small-v1:0";
export const API_KEY = "ABSKnotARealKey0123456789";
/** Static, so that no SDK looks for credentials anywhere else. */
export const AWS_ENV = {
  AWS_REGION: "eu-west-1",
  AWS_DEFAULT_REGION: "eu-west-1",
  AWS_ACCESS_KEY_ID: "AKIDTEST",
  AWS_SECRET_ACCESS_KEY: "not-a-real-secret",
  AWS_SESSION_TOKEN: "not-a-real-session",
  AWS_EC2_METADATA_DISABLED: "true",
};

const sha256 = (data: string | Buffer) => createHash("sha256").update(data).digest("hex");

/** Signature Version 4, for a POST with no query. */
function isSignedRightly(path: string, headers, body: Buffer): boolean {
  const [, scope, names, signature] =
    /Credential=\w+\/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)/.exec(headers.authorization) ?? [];
  if (!scope) return false;
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [
    "POST",
    path.split("/").map(encodeURIComponent).join("/"),
    "",
    lines.join(""),
    names,
    sha256(body),
  ];
  const signed = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical.join("\n"))].join("\n");
  const hmac = (key, text: string) => createHmac("sha256", key).update(text).digest();
  return (
    [...scope.split("/"), signed].reduce(hmac, `AWS4${AWS_ENV.AWS_SECRET_ACCESS_KEY}`).toString("hex") === signature
  );
}

/** A stand-in for Bedrock, which answers only `API_KEY` or a right signature. Without TLS it speaks only HTTP/2. */
export async function bedrock(script: (call: ReceivedCall) => Parameters<typeof replyOf>[0], secure = true) {
  const authority = new Authority();
  const calls: ReceivedCall[] = [];
  const refused: string[] = [];
  const send = scriptedSend(
    async (call) => replyOf(script(calls[calls.push(call) - 1]), call.request),
    () => ({ status: 404, body: {} }),
  );
  const server = secure
    ? createSecureServer({ ...authority.credentialsFor("127.0.0.1"), allowHTTP1: true })
    : createServer();
  server.on("request", async (request, response) => {
    const { url: path, method, headers } = request;
    const body = await collect(request);
    if (headers.authorization !== `Bearer ${API_KEY}` && !isSignedRightly(path, headers, body)) {
      refused.push(path);
      response.writeHead(403, { "x-amzn-errortype": "InvalidSignatureException" });
      return void response.end('{"message":"The signature does not match."}');
    }
    const answer = await send({ url: new URL(path, url), method, headers, body, signal: new AbortController().signal });
    response.writeHead(answer.status, answer.headers);
    for await (const frame of answer.body) response.write(frame);
    response.end();
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `${secure ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  const roots = join(folderWith({ "ca.pem": authority.certificate }), "ca.pem");
  return { url, calls, refused, env: { ...AWS_ENV, AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url, AWS_CA_BUNDLE: roots } };
}
