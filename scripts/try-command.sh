#!/usr/bin/env bash
# Tries an installed command in an empty folder: whatever needs a native module, a worker or a file of the package.
set -euo pipefail
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
failloud="$1"
folder="$(mktemp -d)"
trap '[[ -z "${server:-}" ]] || kill "$server"; rm -rf "$folder"' EXIT
cd "$folder"

"$failloud" demo | grep 'masked'
"$failloud" init
"$failloud" test | grep '^PASS'

echo '{ "messages": [{ "role": "tool", "content": "<html><title>502 Bad Gateway</title></html>" }] }' >chat.json
{ "$failloud" scan chat.json || true; } | grep 'tool-failure'

cp "$root"/examples/{python/sales_paste.py,php/sales_agent.php,typescript/sales-agent.ts} .
"$failloud" lint sales* | grep '^PASS  3 files: .*(0 errors, 3 warnings)'

"$failloud" serve --upstream http://127.0.0.1:9 --port 0 2>serve.log &
server=$!
for _ in {1..100}; do grep -qs '"listening"' serve.log && break || sleep 0.2; done
curl --silent --fail --noproxy '*' "$(grep -o '"url":"[^"]*' serve.log | cut -d '"' -f 4)" | grep -o '<title>.*failloud'
# It ends with 0 only if the signal reaches it.
kill "$server"
wait "$server"
server=""
test -f .failloud/ledger.db
