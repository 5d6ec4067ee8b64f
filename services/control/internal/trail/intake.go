package trail

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/internal/bus"
)

const (
	consumerName = "trail"
	// ackWait is how long the messages of a killed replica stay out of reach.
	ackWait = 2 * time.Second
	// commitEvery spaces transactions out, so that each carries many runs under
	// load. A run that follows a quiet spell, or that a reader waits for, is stored at once.
	commitEvery = 150 * time.Millisecond
	// pullMessages keeps one pull below what NATS buffers for a connection.
	pullMessages = 48
)

// join returns the consumer that all replicas share.
func join(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error) {
	return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable:       consumerName,
		AckPolicy:     jetstream.AckExplicitPolicy,
		AckWait:       ackWait,
		MaxAckPending: -1,
	})
}

// intake copies the audit stream to Postgres until NATS fails or ctx is done.
func (t *Trail) intake(ctx context.Context) error {
	stream, err := t.js.Stream(ctx, bus.AuditStream)
	if err != nil {
		return fmt.Errorf("find the audit stream: %w", err)
	}
	consumer, err := join(ctx, stream)
	if err != nil {
		return fmt.Errorf("join the audit stream: %w", err)
	}
	for {
		d, err := gather(ctx, consumer)
		if err != nil {
			return fmt.Errorf("read the audit stream: %w", err)
		}
		next := time.Now().Add(commitEvery)
		if !t.persist(ctx, "store runs", func(ctx context.Context) error { return t.store(ctx, d.runs, d.repeated) }) {
			return ctx.Err()
		}
		recordsStored.Add(float64(len(d.runs)))
		if err := d.release(ctx, stream); err != nil {
			return fmt.Errorf("acknowledge stored runs: %w", err)
		}
		if !d.full() {
			select {
			case <-ctx.Done():
			case <-t.wanted:
			case <-time.After(time.Until(next)):
			}
		}
	}
}

// gather waits for a message, and takes with it whatever else is waiting.
func gather(ctx context.Context, consumer jetstream.Consumer) (*delivery, error) {
	first, err := await(ctx, consumer)
	if err != nil {
		return nil, err
	}
	d := &delivery{}
	if err := d.add(first); err != nil {
		return nil, err
	}
	for more := true; more && !d.full(); {
		pulled, err := consumer.FetchNoWait(pullMessages)
		if err != nil {
			return nil, err
		}
		before := len(d.messages)
		for msg := range pulled.Messages() {
			if err := d.add(msg); err != nil {
				return nil, err
			}
		}
		more = len(d.messages)-before == pullMessages
	}
	return d, nil
}

// await returns the next message. Its pulls are short, because a NATS server
// that restarts forgets them.
func await(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	for ctx.Err() == nil {
		pull, cancel := context.WithTimeout(ctx, 2*time.Second)
		msg, err := consumer.Next(jetstream.FetchContext(pull))
		cancel()
		if !errors.Is(err, nats.ErrTimeout) && !errors.Is(err, context.DeadlineExceeded) {
			return msg, err
		}
	}
	return nil, ctx.Err()
}
