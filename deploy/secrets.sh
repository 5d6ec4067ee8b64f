#!/bin/sh
# secrets.sh DIR: makes the secrets of the Compose deployment that are missing.
# Each folder of DIR is a volume that only the services which need it can see.
set -eu
cd "$1"

# put FILE VALUE replaces a file whole.
put() {
  rm -f "$1.new"
  printf '%s\n' "$2" >"$1.new"
  chmod 444 "$1.new"
  mv -f "$1.new" "$1"
}

# generate FILE [PREFIX] leaves an existing file alone.
generate() {
  [ ! -s "$1" ] || return 0
  random=$(od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n')
  [ ${#random} = 64 ] || { echo "no random bytes for $1" >&2; exit 1; }
  put "$1" "${2:-}$random"
}

generate master/key
[ -z "${WICKGATE_ADMIN_TOKEN:-}" ] || put control/admin-token "$WICKGATE_ADMIN_TOKEN"
generate control/admin-token wg
generate postgres/password
put control/database-url "postgres://wickgate:$(cat postgres/password)@postgres:5432/wickgate"

variables=
for role in control gateway worker; do
  # NATS would read a value that starts with a digit as a number.
  generate "$role/nats-password" wg
  variables="$variables WICKGATE_NATS_$(echo "$role" | tr '[:lower:]' '[:upper:]')_PASSWORD=$(cat "$role/nats-password")"
done
put nats/env "export$variables"
sync
