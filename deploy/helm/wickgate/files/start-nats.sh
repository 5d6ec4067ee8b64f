#!/bin/sh
# Runs nats-server with the given arguments, and the passwords in the folder $PASSWORDS.
set -eu

# Quoted, since NATS parses a variable as it does its configuration.
WICKGATE_NATS_CONTROL_PASSWORD="'$(cat "$PASSWORDS/control")'"
WICKGATE_NATS_GATEWAY_PASSWORD="'$(cat "$PASSWORDS/gateway")'"
WICKGATE_NATS_WORKER_PASSWORD="'$(cat "$PASSWORDS/worker")'"
export WICKGATE_NATS_CONTROL_PASSWORD WICKGATE_NATS_GATEWAY_PASSWORD WICKGATE_NATS_WORKER_PASSWORD

# Hashed, since a route's password must fit in a URL.
digest=$(sha256sum <"$PASSWORDS/route")
export ROUTE_PASSWORD="route${digest%% *}"
routes=
for peer in $PEERS; do
  routes="$routes'nats://route:$ROUTE_PASSWORD@$peer',"
done
export ROUTES="[${routes%,}]"

# NATS reads a renewed certificate only on SIGHUP.
if [ -n "${CERTIFICATES:-}" ]; then
  fingerprint() { cat "$CERTIFICATES"/* | cksum; }
  loaded=$(fingerprint)
  while sleep 5; do
    current=$(fingerprint)
    [ "$current" = "$loaded" ] || kill -HUP $$
    loaded=$current
  done &
fi

exec nats-server "$@"
