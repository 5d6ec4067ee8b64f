package export

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/internal/tracing"
)

func TestTracingStaysOffUnlessSoundSettingsAskForIt(t *testing.T) {
	const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1 "
	for settings, want := range map[string]string{
		"":                                     "",
		endpoint + "OTEL_SDK_DISABLED=TRUE":    "",
		endpoint + "OTEL_TRACES_EXPORTER=none": "",
		"OTEL_TRACES_EXPORTER=zipkin":          "choose otlp or none",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=collector:4317":          "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be a URL",
		endpoint + "OTEL_EXPORTER_OTLP_PROTOCOL=thrift":              "choose http/protobuf",
		endpoint + "OTEL_EXPORTER_OTLP_HEADERS=Authorization:s3cret": "OTEL_EXPORTER_OTLP_HEADERS must be name=value",
		endpoint + "OTEL_EXPORTER_OTLP_HEADERS=key=s3cret%":          "percent-encoded",
	} {
		t.Run(settings, func(t *testing.T) {
			for _, name := range []string{"OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"} {
				t.Setenv(name, "")
			}
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			_, err := Start(t.Context(), "test", slog.New(slog.DiscardHandler))
			if tracing.On() || (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret")) {
				t.Errorf("on: %v, error: %v; want off and %q", tracing.On(), err, want)
			}
		})
	}
}
