import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import { Authority } from "./authority.ts";
import { javaStore } from "./java-store.ts";
import { PYTHON_PRELUDE } from "./python-prelude.ts";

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
  /** While this file exists, Node and Python add to it the port of each connection that they open. */
  readonly portsFile = join(this.#folder, "ports");
  readonly #env: NodeJS.ProcessEnv;
  readonly #variables: Record<string, string>;

  constructor(env: NodeJS.ProcessEnv) {
    process.once("exit", this.remove);
    const { certificate } = this.authority;
    // The earlier roots stay, for connections that do not pass a proxy, such as those to a database.
    const roots = contentOf(env.SSL_CERT_FILE) ?? rootCertificates.join("\n");
    const trusted = `${certificate}\n${roots}\n`;
    const bundle = this.#write("bundle.pem", trusted);
    this.#write("java.jks", javaStore(trusted));
    this.#write("sitecustomize.py", PYTHON_PRELUDE);
    const prelude = this.#write("failloud-prelude.php", PHP_PRELUDE);
    this.#write(
      "failloud.ini",
      `curl.cainfo="${bundle}"\nopenssl.cafile="${bundle}"\nauto_prepend_file="${prelude}"\n`,
    );
    this.#env = env;
    this.#variables = {
      ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, bundle])),
      // An empty first entry keeps PHP's own folder.
      PHP_INI_SCAN_DIR: `${env.PHP_INI_SCAN_DIR ?? ""}${delimiter}${this.#folder}`,
      NODE_EXTRA_CA_CERTS: this.#write("node.pem", `${certificate}\n${contentOf(env.NODE_EXTRA_CA_CERTS) ?? ""}`),
      FAILLOUD_PORTS: this.portsFile,
      NODE_USE_ENV_PROXY: "1",
    };
  }

  /** The child has no exceptions, not even loopback. The user's own proxy and exceptions apply on our way out. */
  envFor(proxy: string): Record<string, string> {
    const values = { http_proxy: proxy, https_proxy: proxy, all_proxy: proxy, no_proxy: "" };
    const inCapitals = Object.entries(values).map(([name, value]) => [name.toUpperCase(), value]);
    const plain = { ...this.#variables, ...values, ...Object.fromEntries(inCapitals), FAILLOUD_PROXY: proxy };
    const { hostname, port } = new URL(proxy);
    const java = [
      ...["http", "https"].flatMap((scheme) => [`${scheme}.proxyHost=${hostname}`, `${scheme}.proxyPort=${port}`]),
      "http.nonProxyHosts=",
      `javax.net.ssl.trustStore=${join(this.#folder, "java.jks")}`,
    ];
    // One with a separator goes before the value that the process has.
    const all: [name: string, value: string, separator: string][] = [
      ...Object.entries<string>(plain).map(([name, value]): [string, string, string] => [name, value, ""]),
      ["NODE_OPTIONS", `--import=${new URL("./node-preload.js", import.meta.url)}`, " "],
      ["PYTHONPATH", this.#folder, delimiter],
      ["JAVA_TOOL_OPTIONS", java.map((property) => `"-D${property}"`).join(" "), " "],
    ];
    const joined = all.map(([name, value, separator]) => {
      const own = separator && this.#env[name];
      return [name, own ? value + separator + own : value];
    });
    return { ...Object.fromEntries(joined), FAILLOUD_CHILD_ENV: JSON.stringify(all) };
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.#folder, { recursive: true, force: true });
  };

  #write(name: string, content: string | Buffer): string {
    const path = join(this.#folder, name);
    writeFileSync(path, content);
    return path;
  }
}

function contentOf(path: string | undefined): string | undefined {
  return path && existsSync(path) ? readFileSync(path, "utf8") : undefined;
}
