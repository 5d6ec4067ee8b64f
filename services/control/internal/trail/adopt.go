package trail

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Adopt stores a message of the audit stream, whose runs may have rows already.
// Nobody but tx may be able to write runs.
func (t *Trail) Adopt(ctx context.Context, tx pgx.Tx, message []byte, stored time.Time) error {
	return t.write(ctx, tx, decode(message, stored), true)
}
