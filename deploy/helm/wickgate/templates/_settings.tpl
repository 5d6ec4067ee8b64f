{{/* A role's secrets: the name of the setting, and where its value is. */}}
{{- define "wickgate.secrets" -}}
{{- $ := first . -}}
{{- $role := last . -}}
nats-password: {name: {{ include "wickgate.natsSecret" $ | quote }}, key: {{ $role }}}
{{- if ne $role "gateway" }}
master-key: {name: {{ include "wickgate.masterKeySecret" $ | quote }}, key: {{ quote $.Values.masterKey.key }}}
{{- end }}
{{- if eq $role "control" }}
admin-token: {name: {{ include "wickgate.adminTokenSecret" $ | quote }}, key: {{ quote $.Values.adminToken.key }}}
database-url: {name: {{ $.Values.database.existingSecret | default (include "wickgate.name" (list $ "database")) | quote }}, key: {{ quote $.Values.database.key }}}
{{- end }}
{{- end -}}

{{/* A role's variables, before the user's own. */}}
{{- define "wickgate.env" -}}
{{- $ := first . -}}
{{- $role := last . -}}
WICKGATE_LISTEN: ":8700"
WICKGATE_METRICS_LISTEN: ":8720"
WICKGATE_LOG_FORMAT: json
WICKGATE_NATS_URL: {{ $.Values.nats.url | default (include "wickgate.natsHosts" (list $ "nats://%s:4222,") | trimSuffix ",") | quote }}
{{- range $setting, $_ := include "wickgate.secrets" . | fromYaml }}
WICKGATE_{{ $setting | upper | replace "-" "_" }}_FILE: /etc/wickgate/secrets/{{ $setting }}
{{- end }}
{{- if ne $.Values.tls.mode "none" }}
WICKGATE_TLS_CERT: /etc/wickgate/tls/tls.crt
WICKGATE_TLS_KEY: /etc/wickgate/tls/tls.key
WICKGATE_TLS_CA: /etc/wickgate/tls/ca.crt
{{- end }}
{{- if ne $role "worker" }}
WICKGATE_PUBLIC_URL: {{ trimSuffix "/" $.Values.publicUrl | quote }}
WICKGATE_DRAIN_DELAY: {{ int $.Values.drainDelaySeconds }}s
{{- with $.Values.trustedProxies }}
WICKGATE_TRUSTED_PROXIES: {{ join "," . | quote }}
{{- end }}
{{- end }}
{{- if eq $role "control" }}
WICKGATE_NATS_REPLICAS: {{ min 3 $.Values.nats.replicas }}
{{- if $.Values.control.awaitRestore }}
WICKGATE_AWAIT_RESTORE: true
{{- end }}
{{- else }}
WICKGATE_GRPC_LISTEN: ":8710"
{{- end }}
{{- end -}}
