// Package export sends spans to an OTLP collector, as the standard OTEL_* variables say.
// It is apart from package tracing so that the connector SDK need not import the exporters.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/time/rate"

	"github.com/wickgate/wickgate/internal/tracing"
	"github.com/wickgate/wickgate/internal/version"
)

// flushTimeout is how long a collector that is down can hold up a stop.
const flushTimeout = 2 * time.Second

// Start turns tracing on if the variables ask for it. Stop sends the spans that still wait.
func Start(ctx context.Context, service string, log *slog.Logger) (stop func(), err error) {
	if wanted, err := wanted(); !wanted {
		return func() {}, err
	}
	complaint := &rate.Sometimes{Interval: time.Minute}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		complaint.Do(func() { log.Warn("can't export traces; check the collector and the OTEL_* variables", "error", err) })
	}))
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	origin, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version.String())),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES must be key=value pairs, separated by commas: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(origin))
	tracing.Use(provider)
	// These are for Go connectors, and the libraries that they use.
	otel.SetTracerProvider(provider)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	log.Info("exporting traces")
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}

// setting returns an OTLP setting, and the variable that has it.
func setting(name string) (value, variable string) {
	for _, variable = range []string{"OTEL_EXPORTER_OTLP_TRACES_" + name, "OTEL_EXPORTER_OTLP_" + name} {
		if value = strings.TrimSpace(os.Getenv(variable)); value != "" {
			break
		}
	}
	return value, variable
}

// wanted also refuses the settings that the exporters would pass over, or quote in a log.
func wanted() (bool, error) {
	endpoint, variable := setting("ENDPOINT")
	switch exporter := strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_TRACES_EXPORTER"))); {
	case strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true"), exporter == "none", exporter == "" && endpoint == "":
		return false, nil
	case exporter != "" && exporter != "otlp":
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; choose otlp or none", exporter)
	}
	if u, err := url.Parse(endpoint); endpoint != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return false, errors.New(variable + " must be a URL such as http://collector:4318")
	}
	if headers, variable := setting("HEADERS"); headers != "" {
		for header := range strings.SplitSeq(headers, ",") {
			name, value, found := strings.Cut(header, "=")
			if _, err := url.PathUnescape(value); !found || err != nil || !httpguts.ValidHeaderFieldName(strings.TrimSpace(name)) {
				return false, errors.New(variable + " must be name=value pairs, separated by commas, with the values percent-encoded")
			}
		}
	}
	return true, nil
}

func newExporter(ctx context.Context) (sdk.SpanExporter, error) {
	protocol, variable := setting("PROTOCOL")
	switch cmp.Or(protocol, "http/protobuf") {
	case "http/protobuf", "http/json":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	}
	return nil, fmt.Errorf("%s is %q; choose http/protobuf, http/json or grpc", variable, protocol)
}
