#!/usr/bin/env bash
# Has promtool check and test the alert rules, and parse the dashboard's queries.
set -euo pipefail
cd "$(dirname "$0")"
files=../helm/wickgate/files

command -v promtool >/dev/null || {
  echo "promtool is not on PATH; it comes with Prometheus, from Debian, Homebrew or prometheus.io" >&2
  exit 1
}
promtool check rules --lint-fatal "$files/alerts.yaml"
promtool test rules alerts_test.yaml
for alert in $(sed -n 's/.*- alert: //p' "$files/alerts.yaml"); do
  grep -q "alertname=\"$alert\"" alerts_test.yaml || { echo "alerts_test.yaml never fires $alert" >&2; exit 1; }
done

node -e '
  const queries = require(process.argv[1]).panels.flatMap((panel) => panel.targets ?? []);
  const rules = queries.map(({ expr }, i) => ({ record: `query_${i}`, expr: expr.replaceAll("$__rate_interval", "1m") }));
  console.log(JSON.stringify({ groups: [{ name: "dashboard", rules }] }));
' "$files/dashboard.json" | promtool check rules /dev/stdin
