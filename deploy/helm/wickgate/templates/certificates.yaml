{{- if eq .Values.tls.mode "certManager" }}
{{- $ca := include "wickgate.name" (list $ "ca") }}
{{- if not .Values.tls.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "wickgate.metadata" (list $ "self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "wickgate.metadata" (list $ "ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $ca }}
  secretName: {{ $ca }}
  duration: 87600h
  # The certificates that it signed must outlive its own renewal.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ include "wickgate.name" (list $ "self-signed") }}}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "wickgate.metadata" (list $ "ca") | nindent 2 }}
spec:
  ca: {secretName: {{ $ca }}}
{{- end }}
{{- range include "wickgate.roles" . | splitList " " }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "wickgate.metadata" (list $ .) | nindent 2 }}
spec:
  secretName: {{ include "wickgate.tlsSecret" (list $ .) }}
  subject: {organizationalUnits: [wickgate-{{ . }}]}
  dnsNames: {{ include "wickgate.dnsNames" (list $ .) | splitList " " | toJson }}
  usages: [digital signature, server auth, client auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {{ $.Values.tls.issuerRef | default (dict "name" $ca) | toJson }}
{{- end }}
{{- end }}
