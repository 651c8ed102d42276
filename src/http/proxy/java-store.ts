import { createHash } from "node:crypto";

/** Java trusts no PEM file, so this writes the certificates in one as a JKS store with an empty password. */
export function javaStore(pem: string): Buffer {
  const int = (value: number, size = 4): Buffer => Buffer.from(value.toString(16).padStart(2 * size, "0"), "hex");
  const text = (value: string): Buffer[] => [int(value.length, 2), Buffer.from(value)];
  const certificates = Array.from(pem.matchAll(/BEGIN CERTIFICATE-+([^-]+)/g), ([, base64 = ""]) =>
    Buffer.from(base64, "base64"),
  );
  const entries = certificates.flatMap((der, index) => [
    int(2), // a trusted certificate
    ...text(`root-${index}`),
    int(Date.now(), 8),
    ...text("X.509"),
    int(der.length),
    der,
  ]);
  const body = Buffer.concat([int(0xfeedfeed), int(2), int(certificates.length), ...entries]);
  // The format fixes these words.
  return Buffer.concat([body, createHash("sha1").update("Mighty Aphrodite").update(body).digest()]);
}
