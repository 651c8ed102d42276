#!/usr/bin/env bash
# Installs the package outside the checkout, as a user would, and tries what a wrong file list or dependency would break.
# It installs from `npm pack`, or with --git from the committed state through a git URL.
set -euo pipefail
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
project="$(mktemp -d)"
trap 'kill "${server:-}" 2>/dev/null || true; rm -rf "$project"' EXIT
cd "$project"
echo '{ "private": true, "type": "module" }' >package.json

if [[ "${1:-}" == --git ]]; then
  npm install --no-audit --no-fund "git+file://$root"
else
  # No install script may be needed, and so no compiler.
  npm install --no-audit --no-fund --ignore-scripts "./$(npm pack --silent "$root" | tail -n 1)"
fi
echo "check-package: $(du -sm node_modules | cut -f 1) MB in $(npm ls --all --parseable | tail -n +2 | wc -l) packages"
failloud=node_modules/.bin/failloud

$failloud demo | grep 'masked'
$failloud init
$failloud test | grep '^PASS'
test -f node_modules/failloud/suite.schema.json

cp "$root"/examples/{python/sales_paste.py,php/sales_agent.php,typescript/sales-agent.ts} .
{ $failloud lint sales* || true; } | grep '^FAIL  3 files: 3 failed'

$failloud serve --upstream http://127.0.0.1:9 --port 0 2>serve.log &
server=$!
for _ in {1..100}; do grep -q '"listening"' serve.log && break || sleep 0.2; done
url="$(grep -o '"url":"[^"]*' serve.log | cut -d '"' -f 4)"
node -e 'fetch(process.argv[1]).then((page) => page.ok && page.text()).then(console.log)' "$url" | grep '<title>.*failloud'
kill "$server"
wait "$server"
server=""

cat >use.ts <<'EOF'
import { runAgent } from "failloud";
import { once } from "failloud/changes";
import { startScriptedModel } from "failloud/testing";

const server = await startScriptedModel(() => "The library works.");
const result = await runAgent({ model: { url: server.url, name: "any" }, prompt: "Does it work?" });
await server.close();
// @ts-expect-error There is no text until `ok` has been read.
result.text;
if (result.ok) await once(console.log, { name: "print", key: () => 1 })(result.text);
EOF
tsc=("$root/node_modules/.bin/tsc" --strict --target es2023 --typeRoots "$root/node_modules/@types" --types node use.ts)
"${tsc[@]}" --module preserve --moduleResolution bundler --noEmit
"${tsc[@]}" --module node16
node use.js | grep 'The library works.'
node -e 'for (const path of ["", "/changes", "/testing"]) require("failloud" + path)'

# A user's own bundle, run where there is no node_modules.
cat >app.js <<'EOF'
import { inspect } from "failloud";
console.log(inspect({ messages: [{ role: "tool", content: "<html><title>502 Bad Gateway</title></html>" }] }));
EOF
"$root/node_modules/.bin/rolldown" app.js --platform node --dir bundle >/dev/null
mv node_modules aside
node bundle/app.js | grep 'tool-failure'
mv aside node_modules

# What needs a native package says how to get it, and the rest works.
rm -r node_modules/{@ast-grep,@libsql}
{ $failloud lint sales* 2>&1 || true; } | grep 'npm install @ast-grep'
{ node use.js 2>&1 || true; } | grep 'Error: .*npm install --include=optional'
$failloud test | grep '^PASS'
