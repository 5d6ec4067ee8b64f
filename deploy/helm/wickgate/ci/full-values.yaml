publicUrl: https://mcp.example.com/
trustedProxies: [10.42.0.0/16, "fd00::/8"]
image: {repository: registry.example.com/wickgate, tag: v0.1.0}
imagePullSecrets: [{name: registry}]
database: {existingSecret: postgres-app, key: uri}
masterKey: {existingSecret: keys}
adminToken: {existingSecret: keys}
tls: {mode: certManager}
env:
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector.monitoring:4318
control:
  awaitRestore: true
  autoscaling: {enabled: true}
  env:
    WICKGATE_AI_API_KEY: {secretKeyRef: {name: ai, key: key}}
  volumes: [{name: database-ca, configMap: {name: database-ca}}]
  volumeMounts: [{name: database-ca, mountPath: /etc/database-ca}]
gateway:
  serviceAnnotations: {example.com/team: platform}
  podLabels: {team: platform}
  nodeSelector: {kubernetes.io/os: linux}
worker:
  autoscaling: {utilizationPercent: 60}
  env: {WICKGATE_MAX_CALLS: 1000000}
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 443}]}]
  tolerations: [{key: egress, operator: Exists}]
nats:
  existingSecret: nats
  replicas: 5
  antiAffinity: preferred
  storage: {className: fast}
ingress: {className: nginx, tlsSecret: mcp-example-com}
networkPolicy:
  httpFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress-nginx}}}]
monitoring:
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  prometheusRule: {enabled: true, labels: {release: prometheus}}
  dashboard: {enabled: true}
