{{- if and .Values.ingress.enabled .Values.publicUrl }}
{{- $url := urlParse .Values.publicUrl }}
{{- $host := lower $url.hostname }}
{{- $gateway := dict "service" (dict "name" (include "wickgate.name" (list $ "gateway")) "port" (dict "name" "http")) | toJson }}
{{- $control := dict "service" (dict "name" (include "wickgate.name" (list $ "control")) "port" (dict "name" "http")) | toJson }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "wickgate.metadata" (list $ "edge") | nindent 2 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if eq $url.scheme "https" }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - {path: /mcp, pathType: Prefix, backend: {{ $gateway }}}
          - {path: /.well-known/oauth-protected-resource, pathType: Prefix, backend: {{ $gateway }}}
          - {path: /readyz, pathType: Exact, backend: {{ $gateway }}}
          - {path: /, pathType: Prefix, backend: {{ $control }}}
{{- end }}
