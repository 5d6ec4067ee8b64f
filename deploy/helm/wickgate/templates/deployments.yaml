{{- range $role := list "control" "gateway" "worker" }}
{{- $this := list $ $role }}
{{- $service := get $.Values $role }}
{{- $tls := ne $.Values.tls.mode "none" }}
{{- $annotations := deepCopy ($service.podAnnotations | default dict) }}
{{- if and (eq $role "control") $.Values.database.url }}
{{- /* Enough to restart on a change, and too little to guess the password from. */}}
{{- $_ := set $annotations "checksum/database" (sha256sum $.Values.database.url | trunc 6) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "wickgate.metadata" $this | nindent 2 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "wickgate.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{ include "wickgate.podLabels" $this }}
      annotations: {{ toJson $annotations }}
    spec:
      {{- include "wickgate.pod" $this | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.drainDelaySeconds 35 }}
      containers:
        - name: {{ $role }}
          image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [{{ $role }}]
          env:
            {{- range $name, $value := mergeOverwrite (include "wickgate.env" $this | fromYaml) (deepCopy $.Values.env) ($service.env | default dict) }}
            - name: {{ quote $name }}
              {{- if kindIs "map" $value }}
              valueFrom: {{ toJson $value }}
              {{- else }}
              value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
              {{- end }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8700}
            {{- if ne $role "control" }}
            - {name: grpc, containerPort: 8710}
            {{- end }}
            - {name: metrics, containerPort: 8720}
          # Ten minutes leave room for a migration.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
          resources: {{ toJson $service.resources }}
          securityContext: {{- include "wickgate.containerSecurity" $ | nindent 12 }}
          volumeMounts:
            - {name: secrets, mountPath: /etc/wickgate/secrets, readOnly: true}
            {{- if $tls }}
            - {name: tls, mountPath: /etc/wickgate/tls, readOnly: true}
            {{- end }}
            {{- range $service.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              {{- range $setting, $from := include "wickgate.secrets" $this | fromYaml }}
              - secret:
                  name: {{ quote $from.name }}
                  items: [{key: {{ quote $from.key }}, path: {{ $setting }}}]
              {{- end }}
        {{- if $tls }}
        {{- include "wickgate.tlsVolume" $this | nindent 8 }}
        {{- end }}
        {{- range $service.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
