import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";
import { isIPv4, isIPv6 } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import { bitString, integer, objectId, octetString, sequence, set, TRUE, tagged, time, utf8String } from "./der.ts";

const DAY_MS = 86_400_000;
const ECDSA_WITH_SHA256 = sequence(objectId("1.2.840.10045.4.3.2"));

interface Party {
  name: Buffer;
  publicKey: Buffer;
  privateKey: KeyObject;
  keyId: Buffer;
}

/** A certificate authority for one run. Its keys exist only in this process's memory. */
export class Authority {
  /** The root certificate, as PEM. */
  readonly certificate: string;
  readonly #root = party(`failloud run ${randomBytes(4).toString("hex")}`);
  readonly #server = party("failloud proxy");
  readonly #contexts = new LRUCache<string, SecureContext>({ max: 1000 });

  constructor() {
    this.certificate = this.#issue(this.#root, [
      extension("2.5.29.19", sequence(TRUE), true), // basic constraints: an authority
      extension("2.5.29.15", bitString(Buffer.from([0x06]), 1), true), // key usage: signs certificates
    ]);
  }

  /** The certificate and key, as PEM, with which a server can answer as `hostname`. */
  credentialsFor(hostname: string): { cert: string; key: string } {
    const cert = this.#issue(this.#server, [
      extension("2.5.29.15", bitString(Buffer.from([0x80]), 7), true), // key usage: signatures
      extension("2.5.29.37", sequence(objectId("1.3.6.1.5.5.7.3.1"))), // extended key usage: a TLS server
      extension("2.5.29.17", sequence(alternativeName(hostname))),
    ]);
    return { cert, key: this.#server.privateKey.export({ type: "pkcs8", format: "pem" }).toString() };
  }

  contextFor(hostname: string): SecureContext {
    const context = this.#contexts.get(hostname) ?? createSecureContext(this.credentialsFor(hostname));
    this.#contexts.set(hostname, context);
    return context;
  }

  #issue(subject: Party, extensions: Buffer[]): string {
    // Python 3.13 verifies strictly, and wants both key identifiers.
    const identifiers = [
      extension("2.5.29.14", octetString(subject.keyId)),
      extension("2.5.29.35", sequence(tagged(0x80, this.#root.keyId))),
    ];
    const body = sequence(
      tagged(0xa0, integer(Buffer.from([2]))), // version 3
      integer(Buffer.concat([Buffer.from([1]), randomBytes(15)])),
      ECDSA_WITH_SHA256,
      this.#root.name,
      sequence(time(new Date(Date.now() - DAY_MS)), time(new Date(Date.now() + 365 * DAY_MS))),
      subject.name,
      subject.publicKey,
      tagged(0xa3, sequence(...extensions, ...identifiers)),
    );
    const signature = bitString(sign("sha256", body, this.#root.privateKey));
    return new X509Certificate(sequence(body, ECDSA_WITH_SHA256, signature)).toString();
  }
}

function party(commonName: string): Party {
  const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const publicKey = keys.publicKey.export({ type: "spki", format: "der" });
  return {
    name: sequence(set(sequence(objectId("2.5.4.3"), utf8String(commonName)))),
    publicKey,
    privateKey: keys.privateKey,
    keyId: createHash("sha256").update(publicKey).digest().subarray(0, 20),
  };
}

function extension(id: string, value: Buffer, isCritical = false): Buffer {
  return sequence(objectId(id), ...(isCritical ? [TRUE] : []), octetString(value));
}

/** `hostname` is as a URL gives it, so an IPv6 address is in brackets and all hexadecimal. */
function alternativeName(hostname: string): Buffer {
  if (isIPv4(hostname)) return tagged(0x87, Buffer.from(hostname.split(".").map(Number)));
  const address = hostname.slice(1, -1);
  if (!hostname.startsWith("[") || !isIPv6(address)) return tagged(0x82, Buffer.from(hostname));
  const [head = "", tail = ""] = address
    .split("::")
    .map((half) => half.replace(/[^:]+/g, (group) => group.padStart(4, "0")).replaceAll(":", ""));
  return tagged(0x87, Buffer.from(head.padEnd(32 - tail.length, "0") + tail, "hex"));
}
