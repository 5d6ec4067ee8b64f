# Required: publicUrl, image.repository, and database.existingSecret or database.url.

# The one address that users see, such as https://mcp.example.com.
publicUrl: ""
# Addresses or ranges of the ingress controller, whose X-Forwarded-For is believed.
trustedProxies: []

image:
  # Build deploy/Dockerfile and push it to your registry.
  repository: ""
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# Postgres 15 or later, which the chart does not run.
database:
  existingSecret: ""
  key: url
  # In place of a Secret. Helm then keeps the password among the release's values.
  url: ""

# Without an existingSecret, each of these is generated once. No upgrade, rollback
# or uninstall touches it afterwards.
masterKey:
  existingSecret: ""
  key: master-key
adminToken:
  existingSecret: ""
  key: admin-token

# Lets `helm template` generate secrets, which come out new at every run. Only for a preview.
generateOffline: false

# Mutual TLS between the services, and to NATS.
tls:
  # generated, certManager, existing or none
  mode: generated
  # For certManager: an issuer that fills ca.crt. Without one, the chart sets up a CA of its own.
  issuerRef: {}
  # For existing: Secrets with tls.crt, tls.key and ca.crt.
  existingSecrets: {control: "", gateway: "", worker: "", nats: ""}

# Variables of all three services. A value is a scalar, or what valueFrom takes, such as
# {secretKeyRef: {name: otel, key: headers}}. Put a secret in the env of the service that reads it.
env: {}

# How long a stopping pod goes on serving while the ingress takes it out.
drainDelaySeconds: 10

control:
  # Leaves an empty database empty, and control unready, until a backup is restored into it.
  awaitRestore: false
  # Used while autoscaling is off.
  replicas: 2
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 70}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  env: {}
  # Network policy rules. With any, all else is closed but DNS and the release's own pods.
  egress: []
  volumes: []
  volumeMounts: []
  serviceAccountName: ""
  serviceAnnotations: {}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

# These two also take the keys of control, but for awaitRestore.
gateway:
  replicas: 2
  autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 10, cpuPercent: 70}
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1Gi}

worker:
  replicas: 2
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 20
    cpuPercent: 70
    # Above 0, also scales on wickgate_worker_utilization. A metrics adapter must serve it.
    utilizationPercent: 0
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1Gi}

# On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

nats:
  # An outside NATS, set up with deploy/nats.conf. The chart then runs none.
  url: ""
  # Passwords under the keys control, gateway and worker, and for the chart's own NATS, route.
  existingSecret: ""
  # 1, 3 or 5 servers. Each stream is created on up to three of them.
  replicas: 3
  image: nats:2.15-alpine
  # required, or preferred on a cluster with fewer nodes than servers
  antiAffinity: required
  # Three quarters of the size must hold the audit stream: 2 GiB, or WICKGATE_AUDIT_STREAM_MB.
  storage: {size: 10Gi, className: ""}
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 2Gi}
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []

ingress:
  enabled: true
  className: ""
  # The certificate of an https publicUrl. Without it, the controller's default serves.
  tlsSecret: ""
  # Answers stream, a call may last five minutes, and a bundle may have 32 MiB.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "330"
    nginx.ingress.kubernetes.io/proxy-body-size: 33m

networkPolicy:
  enabled: true
  # Who may reach the HTTP port of control and the gateways. Empty means anyone.
  httpFrom: []
  # Who may read the metrics.
  metricsFrom:
    - namespaceSelector: {}

monitoring:
  # These two need the Prometheus Operator, which selects them by their labels.
  serviceMonitor: {enabled: false, interval: 30s, labels: {}}
  prometheusRule: {enabled: false, labels: {}}
  # A ConfigMap for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
