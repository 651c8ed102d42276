#!/usr/bin/env bash
# Installs the package outside the checkout, as a user would, and tries what a wrong file list or dependency would break.
# It installs the committed state: globally through a git URL, and into a project from `npm pack` in a fresh clone, or
# with --git through a git URL.
set -euo pipefail
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
project="$(mktemp -d)"
trap 'rm -rf "$project"' EXIT
cd "$project"
echo '{ "private": true, "type": "module" }' >package.json

if [[ "${1:-}" == --git ]]; then
  npm install --no-audit --no-fund "git+file://$root"
else
  git clone --quiet "$root" clone
  # No install script may be needed, and so no compiler.
  npm install --no-audit --no-fund --ignore-scripts "./clone/$(cd clone && npm pack --silent | tail -n 1)"
  rm -rf clone
fi
echo "check-package: $(du -sm node_modules | cut -f 1) MB in $(npm ls --all --parseable | tail -n +2 | wc -l) packages"
failloud=node_modules/.bin/failloud
"$root/scripts/try-command.sh" "$project/$failloud"
test -f node_modules/failloud/suite.schema.json

npm install --global --prefix "$project/global" --no-audit --no-fund --loglevel error "git+file://$root"
"$root/scripts/try-command.sh" "$project/global/bin/failloud"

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
{ $failloud lint "$root/examples/python" 2>&1 || true; } | grep 'npm install @ast-grep'
{ node use.js 2>&1 || true; } | grep 'Error: .*npm install --include=optional'
$failloud init
$failloud test | grep '^PASS'
