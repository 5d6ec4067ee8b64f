package cli

import (
	"context"

	"github.com/wickgate/wickgate/internal/metrics"
	"github.com/wickgate/wickgate/internal/tracing/export"
)

var metricsOf = map[string][]*metrics.Set{
	"up":      {metrics.Control, metrics.Gateway, metrics.Worker},
	"control": {metrics.Control},
	"gateway": {metrics.Gateway},
	"worker":  {metrics.Worker},
}

// observe runs a server command with its metrics and traces, which last until it has drained.
func (s *serverSettings) observe(ctx context.Context, command string, run func(context.Context, *serverSettings) error) error {
	if s.metricsListen != "" {
		stop, err := metrics.Serve(s.metricsListen, s.log, metricsOf[command]...)
		if err != nil {
			return err
		}
		defer stop()
	}
	flush, err := export.Start(ctx, "wickgate-"+command, s.log)
	if err != nil {
		return err
	}
	defer flush()
	return run(ctx, s)
}
