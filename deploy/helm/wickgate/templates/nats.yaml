{{- define "wickgate.natsConfig" -}}
{{- $tls := "" }}
{{- if ne .Values.tls.mode "none" }}
{{- $tls = `tls {cert_file: "/etc/nats/tls/tls.crt", key_file: "/etc/nats/tls/tls.key", ca_file: "/etc/nats/tls/ca.crt", verify: true}` }}
{{- end -}}
start.sh: {{ .Files.Get "files/start-nats.sh" | toJson }}
wickgate.conf: {{ .Files.Get "files/nats.conf" | required "files/nats.conf, a link to deploy/nats.conf, is missing" | toJson }}
server.conf: |
  # A jetstream block here would replace the included one, and its sync_interval.
  include "wickgate.conf"
  server_name: $POD_NAME
  listen: "0.0.0.0:4222"
  http: "0.0.0.0:8222"
  {{ $tls }}
  {{- if gt (int .Values.nats.replicas) 1 }}
  cluster {
    name: wickgate
    listen: "0.0.0.0:6222"
    # Clients know every server by its name, which outlasts its address.
    no_advertise: true
    authorization {user: route, password: $ROUTE_PASSWORD}
    routes: $ROUTES
    {{ $tls }}
  }
  {{- end }}
{{- end }}

{{- if not .Values.nats.url }}
{{- $this := list $ "nats" }}
{{- $tls := ne .Values.tls.mode "none" }}
{{- $config := include "wickgate.natsConfig" . }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "wickgate.metadata" $this | nindent 2 }}
data: {{- $config | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "wickgate.metadata" $this | nindent 2 }}
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: {{- include "wickgate.selector" $this | nindent 4 }}
  ports:
    - {name: client, port: 4222, appProtocol: tcp}
    - {name: route, port: 6222, appProtocol: tcp}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "wickgate.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ include "wickgate.name" $this }}
  replicas: {{ .Values.nats.replicas }}
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "wickgate.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{ include "wickgate.podLabels" $this }}
      annotations: {{ merge (dict "checksum/config" (sha256sum $config)) .Values.nats.podAnnotations | toJson }}
    spec:
      {{- include "wickgate.pod" $this | nindent 6 }}
      affinity:
        podAntiAffinity:
          {{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" (include "wickgate.selector" $this | fromYaml)) | toJson }}
          {{- if eq .Values.nats.antiAffinity "required" }}
          requiredDuringSchedulingIgnoredDuringExecution: [{{ $term }}]
          {{- else }}
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {{ $term }}}]
          {{- end }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: nats
          image: {{ quote .Values.nats.image }}
          command: [sh, /etc/nats/config/start.sh, -c, /etc/nats/config/server.conf, -sd, /data]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: PEERS, value: {{ include "wickgate.natsHosts" (list $ "%s:6222 ") | trim | quote }}}
            - {name: PASSWORDS, value: /etc/nats/passwords}
            {{- if $tls }}
            - {name: CERTIFICATES, value: /etc/nats/tls}
            {{- end }}
            - {name: GOMEMLIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}
          ports:
            - {name: client, containerPort: 4222}
            - {name: route, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          # Passes once this server's streams have caught up, which paces a rolling restart.
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            timeoutSeconds: 5
          # Lame duck mode hands over the streams and the clients, and ends the container.
          lifecycle:
            preStop: {exec: {command: [sh, -c, "kill -USR2 1 && sleep 50"]}}
          resources: {{ toJson .Values.nats.resources }}
          securityContext: {{- include "wickgate.containerSecurity" $ | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /etc/nats/config, readOnly: true}
            - {name: passwords, mountPath: /etc/nats/passwords, readOnly: true}
            {{- if $tls }}
            - {name: tls, mountPath: /etc/nats/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "wickgate.name" $this }}}
        - name: passwords
          secret:
            secretName: {{ include "wickgate.natsSecret" . | quote }}
            defaultMode: 0440
            items:
              {{- range list "control" "gateway" "worker" "route" }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
        {{- if $tls }}
        {{- include "wickgate.tlsVolume" $this | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.nats.storage.size }}}
{{- end }}
