package panel

import (
	"context"
	"net/http"
	"time"
)

// timedLock is a mutex whose waiters can give up. Make it with a capacity of 1.
type timedLock chan struct{}

// lock waits for the lock, which the caller must then unlock. If the wait times out, the error uses
// holders to say what kind of request was in the way.
func (l timedLock) lock(ctx context.Context, timeout time.Duration, holders string) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(timeout):
		return statusErrorf(http.StatusTooManyRequests, "other %s have kept this one waiting for %v", holders, timeout)
	}
}

func (l timedLock) unlock() { <-l }

// gate lets only one request at a time read a recording, because each needs the memory of a whole
// world. It also limits how many requests may wait.
type gate struct {
	active timedLock
	// admitted is a semaphore that counts the active request and the waiting ones.
	admitted chan struct{}
}

func newGate() gate {
	return gate{active: make(timedLock, 1), admitted: make(chan struct{}, 1+maxPastRequests)}
}

// do calls job once no other job is active. It fails if the queue is full or the wait times out.
func (g gate) do(ctx context.Context, timeout time.Duration, job func() error) error {
	select {
	case g.admitted <- struct{}{}:
		defer func() { <-g.admitted }()
	default:
		return statusErrorf(http.StatusTooManyRequests,
			"%d requests are already waiting to read the past", maxPastRequests)
	}
	if err := g.active.lock(ctx, timeout, "requests for the past"); err != nil {
		return err
	}
	defer g.active.unlock()
	return job()
}
