import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { Authority } from "./authority.ts";

const BUNDLE_VARIABLES = [
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "AWS_CA_BUNDLE",
  "HTTPLIB2_CA_CERTS",
  "DENO_CERT",
];

// PHP's own URL wrappers read no proxy variable. This takes the place of the user's prepended file, so it runs that too.
const PHP_PRELUDE = `<?php
stream_context_set_default(['http' => [
    'proxy' => str_replace('http://', 'tcp://', (string) getenv('FAILLOUD_PROXY')),
    'request_fulluri' => true,
]]);
$failloudEarlier = array_reduce(
    [php_ini_loaded_file(), ...explode(',', (string) php_ini_scanned_files())],
    function ($found, $ini) {
        $own = is_file(trim($ini)) ? @parse_ini_file(trim($ini))['auto_prepend_file'] ?? $found : $found;
        return basename($own) === basename(__FILE__) ? $found : $own;
    },
    ''
);
if ($failloudEarlier) require $failloudEarlier;
`;

/** What makes a child, and only that child, use our proxy and believe its certificates. Nothing is installed. */
export class Trust {
  readonly authority = new Authority();
  readonly #folder = mkdtempSync(join(tmpdir(), "failloud-"));
  readonly #env: Record<string, string>;

  constructor(env: NodeJS.ProcessEnv) {
    process.once("exit", this.remove);
    const { certificate } = this.authority;
    // The earlier roots stay, for connections that do not pass a proxy, such as those to a database.
    const roots = contentOf(env.SSL_CERT_FILE) ?? rootCertificates.join("\n");
    const bundle = this.#write("bundle.pem", `${certificate}\n${roots}\n`);
    const prelude = this.#write("failloud-prelude.php", PHP_PRELUDE);
    this.#write(
      "failloud.ini",
      `curl.cainfo="${bundle}"\nopenssl.cafile="${bundle}"\nauto_prepend_file="${prelude}"\n`,
    );
    this.#env = {
      ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, bundle])),
      // An empty first entry keeps PHP's own folder.
      PHP_INI_SCAN_DIR: `${env.PHP_INI_SCAN_DIR ?? ""}${delimiter}${this.#folder}`,
      NODE_EXTRA_CA_CERTS: this.#write("node.pem", `${certificate}\n${contentOf(env.NODE_EXTRA_CA_CERTS) ?? ""}`),
      NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} --import=${new URL("./node-preload.js", import.meta.url)}`.trim(),
      NODE_USE_ENV_PROXY: "1",
    };
  }

  /** The child has no exceptions, not even loopback. The user's own proxy and exceptions apply on our way out. */
  envFor(proxy: string): Record<string, string> {
    const values = { http_proxy: proxy, https_proxy: proxy, all_proxy: proxy, no_proxy: "" };
    const inCapitals = Object.entries(values).map(([name, value]) => [name.toUpperCase(), value]);
    return { ...this.#env, ...values, ...Object.fromEntries(inCapitals), FAILLOUD_PROXY: proxy };
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.#folder, { recursive: true, force: true });
  };

  #write(name: string, content: string): string {
    const path = join(this.#folder, name);
    writeFileSync(path, content);
    return path;
  }
}

function contentOf(path: string | undefined): string | undefined {
  return path && existsSync(path) ? readFileSync(path, "utf8") : undefined;
}
