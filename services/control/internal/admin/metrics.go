package admin

import "github.com/wickgate/wickgate/internal/metrics"

var (
	refreshes = metrics.Control.Counter("token_refreshes_total", "Attempts to renew an upstream's OAuth token, by outcome.", "outcome")

	refreshed     = refreshes.WithLabelValues("success")
	refreshFailed = refreshes.WithLabelValues("failed")
	refreshEnded  = refreshes.WithLabelValues("ended")
)

// countRefresh tells a failure that may pass from one that needs a person to sign in again.
func countRefresh(failure error, ended bool) {
	switch {
	case ended:
		refreshEnded.Inc()
	case failure != nil:
		refreshFailed.Inc()
	default:
		refreshed.Inc()
	}
}
