# docker compose -f deploy/compose.yaml up -d --build [--scale worker=4 --scale gateway=2]
# A variable with no value is passed on from the shell or from deploy/.env, if it is set there.
name: wickgate

x-server: &server
  restart: unless-stopped
  # The drain delay, and then 30 seconds for the calls in flight.
  stop_grace_period: 40s
  security_opt: ["no-new-privileges:true"]
  # Unlike the default driver, this one rotates.
  logging: {driver: local}

# The image brings the ports and the health check.
x-service: &service
  <<: *server
  image: wickgate:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  depends_on:
    nats: {condition: service_started}

x-environment: &environment
  WICKGATE_NATS_URL: nats://nats:4222
  WICKGATE_NATS_PASSWORD_FILE: /secrets/own/nats-password
  WICKGATE_LOG_LEVEL:
  WICKGATE_EGRESS_ALLOW:

x-call-path: &call-path
  WICKGATE_BUFFER_MB:
  OTEL_TRACES_EXPORTER:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_TRACES_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_COMPRESSION:
  OTEL_EXPORTER_OTLP_TIMEOUT:
  OTEL_RESOURCE_ATTRIBUTES:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:
  OTEL_SDK_DISABLED:

x-behind-edge: &behind-edge
  WICKGATE_PUBLIC_URL: ${WICKGATE_PUBLIC_URL:-http://127.0.0.1:8700}
  # Only the edge publishes a port, so a private address is one of these containers.
  WICKGATE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  WICKGATE_DRAIN_DELAY: 4s

services:
  edge:
    <<: *server
    image: caddy:2.11-alpine
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    user: "65532:65532"
    read_only: true
    tmpfs: ["/data:mode=1777", "/config:mode=1777"]
    cap_drop: [ALL]
    # The image's program is marked with this capability, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    ports: ["${WICKGATE_LISTEN:-127.0.0.1:8700}:8700"]
    environment:
      WICKGATE_EDGE_TRUSTED_PROXIES:
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]
    networks: [front]
    depends_on: [control, gateway]

  control:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: {VERSION: "${WICKGATE_VERSION:-}"}
    command: [control]
    mem_limit: ${WICKGATE_CONTROL_MEMORY:-1g}
    environment:
      <<: [*environment, *behind-edge]
      WICKGATE_DATABASE_URL_FILE: /secrets/own/database-url
      WICKGATE_ADMIN_TOKEN_FILE: /secrets/own/admin-token
      WICKGATE_MASTER_KEY_FILE: /secrets/master/key
      WICKGATE_ADMIN_EMAIL:
      WICKGATE_RETENTION_DAYS:
      WICKGATE_AUDIT_STREAM_MB:
      WICKGATE_AI_PROVIDER:
      WICKGATE_AI_MODEL:
      WICKGATE_AI_URL:
      WICKGATE_AI_API_KEY:
      WICKGATE_SIEM_OTLP_URL:
      WICKGATE_SIEM_JSONL_URL:
      WICKGATE_SIEM_HEADERS:
    volumes: ["control-secrets:/secrets/own:ro", "master-key:/secrets/master:ro"]
    networks: [front, fleet, database]
    depends_on:
      nats: {condition: service_started}
      postgres: {condition: service_healthy}

  gateway:
    <<: *service
    command: [gateway]
    mem_limit: ${WICKGATE_GATEWAY_MEMORY:-1g}
    environment:
      <<: [*environment, *behind-edge, *call-path]
      WICKGATE_ALLOWED_ORIGINS:
      WICKGATE_MAX_GATEWAY_CALLS:
      WICKGATE_MAX_STREAMS:
    volumes: ["gateway-secrets:/secrets/own:ro"]
    networks: [front, fleet]
    # Compose stops in the reverse order, so a gateway's last calls still find a worker.
    depends_on: [worker]

  worker:
    <<: *service
    command: [worker]
    mem_limit: ${WICKGATE_WORKER_MEMORY:-1g}
    environment:
      <<: [*environment, *call-path]
      WICKGATE_MASTER_KEY_FILE: /secrets/master/key
      WICKGATE_MAX_CALLS:
    volumes: ["worker-secrets:/secrets/own:ro", "master-key:/secrets/master:ro"]
    networks: [fleet]

  nats:
    <<: *server
    image: nats:2.15-alpine
    read_only: true
    cap_drop: [ALL]
    command: [sh, -c, ". /secrets/own/env && exec nats-server -c /etc/nats/wickgate.conf -sd /data"]
    volumes: ["./nats.conf:/etc/nats/wickgate.conf:ro", "nats-secrets:/secrets/own:ro", "nats:/data"]
    networks: [fleet]
    depends_on:
      secrets: {condition: service_completed_successfully}

  postgres:
    <<: *server
    image: postgres:17-alpine
    command: [postgres, -c, max_wal_size=2GB, -c, checkpoint_timeout=15min, -c, log_error_verbosity=terse]
    shm_size: 256m
    environment:
      POSTGRES_USER: wickgate
      POSTGRES_PASSWORD_FILE: /secrets/own/password
    volumes: ["postgres-secrets:/secrets/own:ro", "postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, wickgate]
      interval: 2s
      retries: 60
    depends_on:
      secrets: {condition: service_completed_successfully}

  secrets:
    image: alpine:3.22
    command: [sh, /secrets.sh, /secrets]
    network_mode: none
    environment:
      WICKGATE_ADMIN_TOKEN:
    volumes:
      - ./secrets.sh:/secrets.sh:ro
      - master-key:/secrets/master
      - control-secrets:/secrets/control
      - gateway-secrets:/secrets/gateway
      - worker-secrets:/secrets/worker
      - nats-secrets:/secrets/nats
      - postgres-secrets:/secrets/postgres

networks:
  front:
  fleet:
  database: {internal: true}

volumes:
  postgres:
  nats:
  master-key:
  control-secrets:
  gateway-secrets:
  worker-secrets:
  nats-secrets:
  postgres-secrets:
