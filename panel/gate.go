package panel

import (
	"context"
	"net/http"
	"time"
)

// turn is held by one request at a time.
type turn chan struct{}

// take waits for the turn, which the caller must then end. An error names the others that have it.
func (t turn) take(ctx context.Context, patience time.Duration, others string) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return refuse(http.StatusTooManyRequests, "other %s have kept this one waiting for %v", others, patience)
	}
}

func (t turn) end() { <-t }

// gate lets one request at a time at a recording, since each takes the memory of a whole world.
type gate struct {
	inside   turn
	admitted chan struct{}
}

func newGate() gate { return gate{make(turn, 1), make(chan struct{}, 1+maxPastRequests)} }

// pass calls job in its turn, unless that does not come within patience.
func (g gate) pass(ctx context.Context, patience time.Duration, job func() error) error {
	select {
	case g.admitted <- struct{}{}:
		defer func() { <-g.admitted }()
	default:
		return refuse(http.StatusTooManyRequests, "%d requests are already waiting to read the past", maxPastRequests)
	}
	if err := g.inside.take(ctx, patience, "requests for the past"); err != nil {
		return err
	}
	defer g.inside.end()
	return job()
}
