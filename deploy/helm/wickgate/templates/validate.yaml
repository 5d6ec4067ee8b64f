{{- /* What the schema can't say, or can't say with the fix. */ -}}
{{- $problems := list }}
{{- if not (regexMatch "^https?://[^/?#@ ]+/?$" .Values.publicUrl) }}
{{- $problems = append $problems "set publicUrl to the address that users will see, with no path, such as https://mcp.example.com" }}
{{- end }}
{{- if not .Values.image.repository }}
{{- $problems = append $problems "set image.repository to where you pushed the image of deploy/Dockerfile" }}
{{- end }}
{{- if eq (empty .Values.database.existingSecret) (empty .Values.database.url) }}
{{- $problems = append $problems "set one of database.existingSecret, a Secret that holds the URL of Postgres, and database.url" }}
{{- end }}
{{- if and .Values.nats.url (not .Values.nats.existingSecret) }}
{{- $problems = append $problems "nats.url needs nats.existingSecret, with the passwords of control, gateway and worker" }}
{{- end }}
{{- if and .Values.nats.url (or (eq .Values.tls.mode "generated") (and (eq .Values.tls.mode "certManager") (not .Values.tls.issuerRef))) }}
{{- $problems = append $problems "an outside NATS can't have a certificate from this chart's own CA: set tls.mode to existing, to certManager with tls.issuerRef, or to none" }}
{{- end }}
{{- if and .Values.tls.issuerRef (ne .Values.tls.mode "certManager") }}
{{- $problems = append $problems "tls.issuerRef needs tls.mode=certManager" }}
{{- end }}
{{- if and (compact (values .Values.tls.existingSecrets)) (ne .Values.tls.mode "existing") }}
{{- $problems = append $problems "tls.existingSecrets needs tls.mode=existing" }}
{{- end }}
{{- range $role := list "control" "gateway" "worker" }}
{{- $service := get $.Values $role }}
{{- if and $service.autoscaling.enabled (not (dig "resources" "requests" "cpu" "" $service)) }}
{{- $problems = append $problems (printf "%s.autoscaling needs %s.resources.requests.cpu" $role $role) }}
{{- end }}
{{- if and $service.autoscaling.utilizationPercent (ne $role "worker") }}
{{- $problems = append $problems (printf "%s.autoscaling.utilizationPercent is only for workers" $role) }}
{{- end }}
{{- end }}
{{- with $problems }}
{{- fail (printf "\n- %s" (join "\n- " .)) }}
{{- end }}
