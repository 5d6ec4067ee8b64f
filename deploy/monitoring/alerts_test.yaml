# Each case lists every alert that fires, so it also shows that the others do not.
rule_files: [../helm/wickgate/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy deployment, with steady changes and callers' mistakes
    interval: 1m
    input_series:
      - &control {series: 'wickgate_ready{role="control"}', values: 1x30}
      - &gateway {series: 'wickgate_ready{role="gateway"}', values: 1x30}
      - {series: 'wickgate_ready{role="worker"}', values: 1x17 0 0 1x10}
      - {series: 'up{job="other"}', values: 0x30}
      - {series: 'wickgate_catalog_revision{role="control"}', values: 5+10x30}
      - {series: 'wickgate_catalog_revision{role="gateway"}', values: 4+10x30}
      - {series: 'wickgate_refusals_total{reason="access"}', values: 0+900x30}
      - {series: 'wickgate_upstream_calls_total{connector="shop",outcome="http_4xx"}', values: 0+900x30}
      - {series: 'wickgate_upstream_calls_total{connector="shop",outcome="http_5xx"}', values: 0+10x30}
      - {series: 'wickgate_upstream_calls_total{connector="quiet",outcome="timeout"}', values: 0+1x30}
      - {series: wickgate_worker_utilization, values: 0.7x30}
      - {series: wickgate_audit_backlog_age_seconds, values: 0.1x30}
      - {series: 'wickgate_siem_lag_batches{format="otlp"}', values: 20x30}
      - {series: wickgate_siem_failures_total, values: 3x30}
    promql_expr_test:
      - &firing
        expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []

  - name: nothing is scraped
    interval: 1m
    input_series:
      - {series: 'up{job="wickgate-gateway"}', values: 0x30}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="WickgateNoGatewayReady"}'}
          - {value: 1, labels: '{alertname="WickgateControlDown"}'}
          - {value: 1, labels: '{alertname="WickgateReplicaDown"}'}

  - name: NATS is lost
    interval: 1m
    input_series:
      - *control
      - {series: 'wickgate_ready{role="gateway"}', values: 1x10 0x20}
      - {series: 'wickgate_nats_connected{role="gateway"}', values: 1x10 0x20}
      - {series: wickgate_workers_usable, values: 3x10 0x20}
      - {series: 'wickgate_refusals_total{reason="audit_down"}', values: 0x10 5+5x20}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="WickgateNoGatewayReady"}'}
          - {value: 1, labels: '{alertname="WickgateReplicaUnready"}'}
          - {value: 1, labels: '{alertname="WickgateNATSDown"}'}
          - {value: 1, labels: '{alertname="WickgateNoWorker"}'}
          - {value: 1, labels: '{alertname="WickgateAuditDown"}'}

  - name: Postgres is down and the stream fills
    interval: 1m
    input_series:
      - *control
      - *gateway
      - {series: wickgate_postgres_up, values: 0x30}
      - {series: wickgate_audit_backlog_age_seconds, values: 0+60x30}
      - {series: wickgate_audit_stream_fullness, values: 0+0.04x24}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="WickgatePostgresDown"}'}
          - {value: 1, labels: '{alertname="WickgateAuditBacklog"}'}
          - {value: 1, labels: '{alertname="WickgateAuditStreamFilling"}'}

  - name: overload
    interval: 1m
    input_series:
      - *control
      - *gateway
      - {series: wickgate_worker_utilization, values: 0.95x30}
      - {series: 'wickgate_shed_calls_total{lack="workers"}', values: 0+100x30}
      - {series: 'wickgate_audit_sync_duration_seconds_bucket{le="0.25"}', values: 0+90x30}
      - {series: 'wickgate_audit_sync_duration_seconds_bucket{le="0.5"}', values: 0+100x30}
      - {series: 'wickgate_audit_sync_duration_seconds_bucket{le="+Inf"}', values: 0+100x30}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="WickgateWorkersBusy"}'}
          - {value: 1, labels: '{alertname="WickgateSheddingCalls"}'}
          - {value: 1, labels: '{alertname="WickgateAuditSlow"}'}

  - name: other systems fail
    interval: 1m
    input_series:
      - *control
      - *gateway
      - {series: 'wickgate_upstream_calls_total{connector="shop",outcome="success"}', values: 0+60x30}
      - {series: 'wickgate_upstream_calls_total{connector="shop",outcome="timeout"}', values: 0+40x30}
      - {series: 'wickgate_calls_total{status="unknown"}', values: 0x15 1x15}
      - {series: 'wickgate_token_refreshes_total{outcome="failed"}', values: 0+2x30}
      - {series: 'wickgate_siem_lag_batches{format="otlp"}', values: 1+5x30}
      - {series: wickgate_siem_failures_total, values: 0+60x30}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="WickgateUpstreamFailing"}'}
          - {value: 1, labels: '{alertname="WickgateUnknownOutcomes"}'}
          - {value: 1, labels: '{alertname="WickgateTokenRefreshFailing"}'}
          - {value: 1, labels: '{alertname="WickgateSIEMBehind"}'}

  - name: a worker is stuck on a revision
    interval: 1m
    input_series:
      - *control
      - *gateway
      - {series: 'wickgate_catalog_revision{role="control"}', values: 7x10 8x20}
      - {series: 'wickgate_catalog_revision{role="worker",instance="w1"}', values: 7x30}
    promql_expr_test:
      - <<: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="WickgateCatalogBehind"}'}
    alert_rule_test:
      - eval_time: 20m
        alertname: WickgateCatalogBehind
        exp_alerts:
          - exp_labels: {severity: warning, role: worker, instance: w1}
            exp_annotations:
              summary: The worker on w1 has an old catalog. "wickgate replicas" shows why it can't apply the new one.
