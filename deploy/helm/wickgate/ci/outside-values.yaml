publicUrl: https://mcp.example.com
image: {repository: registry.example.com/wickgate}
database: {existingSecret: postgres-app}
masterKey: {existingSecret: keys}
adminToken: {existingSecret: keys}
nats: {url: "nats://nats.messaging:4222", existingSecret: nats}
tls:
  mode: existing
  existingSecrets: {control: control-tls, gateway: gateway-tls, worker: worker-tls}
ingress: {enabled: false}
networkPolicy: {enabled: false}
podSecurityContext: {runAsUser: null, runAsGroup: null, fsGroup: null}
