{{- /*
A generated Secret is a hook, rendered only while it is missing. That keeps it out
of the release, so that no rollback puts back a key that has been rotated.
*/ -}}
{{- define "wickgate.generated" }}
{{- $ := .root }}
{{- if not (or $.Values.generateOffline (lookup "v1" "Secret" $.Release.Namespace "")) }}
{{- fail "without a cluster to ask, as under helm template or Argo CD, every run would replace the generated secrets, and the master key with them. Set masterKey.existingSecret, adminToken.existingSecret, nats.existingSecret and a tls.mode other than generated. For a preview, set generateOffline=true" }}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "wickgate.metadata" (list $ .name) | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
type: {{ .type | default "Opaque" }}
stringData: {{ toJson .data }}
{{- end }}

{{- define "wickgate.missing" }}
{{- if not (lookup "v1" "Secret" (first .).Release.Namespace (include "wickgate.name" .)) }}missing{{ end }}
{{- end }}

{{- if and (not .Values.masterKey.existingSecret) (include "wickgate.missing" (list $ "master-key")) }}
{{- include "wickgate.generated" (dict "root" $ "name" "master-key" "data" (dict .Values.masterKey.key (randBytes 32 | sha256sum))) }}
{{- end }}

{{- if and (not .Values.adminToken.existingSecret) (include "wickgate.missing" (list $ "admin-token")) }}
{{- include "wickgate.generated" (dict "root" $ "name" "admin-token" "data" (dict .Values.adminToken.key (randAlphaNum 48))) }}
{{- end }}

{{- if and (not .Values.nats.existingSecret) (include "wickgate.missing" (list $ "nats-passwords")) }}
{{- $passwords := dict "control" (randAlpha 48) "gateway" (randAlpha 48) "worker" (randAlpha 48) "route" (randAlpha 48) }}
{{- include "wickgate.generated" (dict "root" $ "name" "nats-passwords" "data" $passwords) }}
{{- end }}

{{- /* The CA's key is thrown away, so if one certificate is missing, all are made again. */ -}}
{{- if eq .Values.tls.mode "generated" }}
{{- $roles := include "wickgate.roles" . | splitList " " }}
{{- $missing := "" }}
{{- range $roles }}
{{- $missing = or $missing (include "wickgate.missing" (list $ (print . "-tls"))) }}
{{- end }}
{{- if $missing }}
{{- $ca := genCAWithKey (include "wickgate.name" (list $ "ca")) 3650 (genPrivateKey "ecdsa") }}
{{- range $roles }}
{{- $names := include "wickgate.dnsNames" (list $ .) | splitList " " | toJson | fromJsonArray }}
{{- $pair := genSignedCertWithKey (print "wickgate-" .) nil $names 3650 $ca (genPrivateKey "ecdsa") }}
{{- $data := dict "tls.crt" $pair.Cert "tls.key" $pair.Key "ca.crt" $ca.Cert }}
{{- include "wickgate.generated" (dict "root" $ "name" (print . "-tls") "type" "kubernetes.io/tls" "data" $data) }}
{{- end }}
{{- end }}
{{- end }}

{{- with .Values.database.url }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "wickgate.metadata" (list $ "database") | nindent 2 }}
data:
  {{ $.Values.database.key }}: {{ b64enc . }}
{{- end }}
