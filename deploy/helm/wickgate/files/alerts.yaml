# Prometheus alert rules for Wickgate. docs/monitoring.md describes the metrics.
# The rules take all that one Prometheus scrapes to be one deployment.
groups:
  - name: wickgate.calls
    rules:
      - alert: WickgateNoGatewayReady
        expr: max(wickgate_ready{role="gateway"}) == 0 or absent(wickgate_ready{role="gateway"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No gateway can serve calls. Read a gateway's /readyz for the cause, and run "wickgate doctor".
      - alert: WickgateNoWorker
        expr: wickgate_workers_usable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no worker. Start one, or check that gateways can reach the workers' gRPC port."
      - alert: WickgateReplicaUnready
        expr: wickgate_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} on {{ $labels.instance }} is unready. Read its /readyz and its log for the cause."
      - alert: WickgateReplicaDown
        expr: up{job=~".*wickgate.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} can't be scraped. Check that it runs, with --metrics-listen set."
      - alert: WickgateSheddingCalls
        expr: sum by (lack) (rate(wickgate_shed_calls_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Calls are being shed. Add {{ $labels.lack }}."
      - alert: WickgateWorkersBusy
        expr: avg(wickgate_worker_utilization) > 0.85
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The workers are nearly full. Add workers, or raise the autoscaler's maximum.
      - alert: WickgateUpstreamFailing
        # A 4xx is usually the caller's mistake, and a few failures on a quiet connector are no outage.
        expr: |
          sum by (connector) (rate(wickgate_upstream_calls_total{outcome=~"http_5xx|timeout|unknown|error"}[5m]))
            / sum by (connector) (rate(wickgate_upstream_calls_total[5m])) > 0.25
          and sum by (connector) (increase(wickgate_upstream_calls_total[5m])) >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: 'Over a quarter of the calls to {{ $labels.connector }} fail. Read the errors with "wickgate runs list --status error".'
      - alert: WickgateUnknownOutcomes
        expr: sum(increase(wickgate_calls_total{status="unknown"}[10m])) > 0 or sum(increase(wickgate_audit_lost_outcomes_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Some calls may or may not have taken effect. List them with "wickgate runs list --status unknown", and check each write upstream.

  - name: wickgate.audit
    rules:
      - alert: WickgateAuditDown
        expr: sum(rate(wickgate_refusals_total{reason="audit_down"}[2m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Calls are refused because the audit can't be written. Check that NATS has a quorum and free disk.
      - alert: WickgateAuditSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(wickgate_audit_sync_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls wait over 250 ms for the audit. Give NATS a faster disk, or one of its own.
      - alert: WickgateAuditBacklog
        expr: max(wickgate_audit_backlog_age_seconds) > 120
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Audit records are piling up in NATS. Bring back control and Postgres before the stream is full.
      - alert: WickgateAuditStreamFilling
        expr: max(wickgate_audit_stream_fullness) > 0.7
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The audit stream is nearly full, and then all calls are refused. Bring back control and Postgres, or raise --audit-stream-mb.
      - alert: WickgateSIEMBehind
        expr: max by (format) (wickgate_siem_lag_batches) > 0 and on () sum(rate(wickgate_siem_failures_total[5m])) > 0 or max by (format) (wickgate_siem_lag_batches) > 10000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.format }} SIEM is not getting the trail. Control's log has its answer; check its address and headers."

  - name: wickgate.control
    rules:
      - alert: WickgateControlDown
        expr: absent(wickgate_ready{role="control"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No control replica runs. Calls go on, but changes, sign-in and token refresh wait. Start one.
      - alert: WickgatePostgresDown
        expr: max(wickgate_postgres_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Control can't reach Postgres. Calls go on until the audit stream is full. Check the database and WICKGATE_DATABASE_URL.
      - alert: WickgateNATSDown
        expr: wickgate_nats_connected == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.role }} on {{ $labels.instance }} has lost NATS. Check NATS and the network to it."
      - alert: WickgateCatalogBehind
        # Against an older revision, so that a steady flow of changes is no lag.
        expr: wickgate_catalog_revision{role!="control"} < scalar(max(wickgate_catalog_revision offset 1m))
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: 'The {{ $labels.role }} on {{ $labels.instance }} has an old catalog. "wickgate replicas" shows why it can''t apply the new one.'
      - alert: WickgateTokenRefreshFailing
        expr: sum(increase(wickgate_token_refreshes_total{outcome="failed"}[10m])) >= 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Upstream OAuth tokens can't be renewed. Control's log names the accounts; check their authorization server.
