#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, so that other people's agents can reach nothing else.
# Servers that the command talks to must be started by it.
set -euo pipefail

own_user=()
((EUID == 0)) || own_user=(--map-root-user)
PATH="$PATH:/usr/sbin:/sbin" exec unshare --net "${own_user[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
