publicUrl: http://localhost:8700
image: {repository: wickgate}
database: {url: "postgres://wickgate@postgres/wickgate"}
tls: {mode: none}
nats: {replicas: 1}
control: {replicas: 1}
gateway: {replicas: 1, autoscaling: {enabled: false}}
worker: {replicas: 1, autoscaling: {enabled: false}}
