package scheduler

import "github.com/massdebug/massdebug/internal/engine/loop"

// clock counts finished ticks. The scheduler's own counter goes up only after the UI systems of an
// updating frame, so they see the same world under one number while it runs and the next once it
// is paused.
type clock struct {
	counter  *int64
	finished int64
}

func (c *clock) now() int64 { return c.finished }

func (c *clock) tickEnded() { c.finished = *c.counter + 1 }

// follow catches up with a counter that the user has set, as when loading a saved run.
func (c *clock) follow() {
	if *c.counter != c.finished-1 {
		c.finished = *c.counter
	}
}

// controls pauses and steps a scheduler. That has no single step, so one is a run that pauses
// again at the end of its tick.
type controls struct {
	paused *bool
	steps  int // still to run
	// onTrip logs a trip, and returns whether it is to pause the scheduler.
	onTrip func(name string, watched bool) bool
}

// HandleTrip implements [loop.TripHandler].
func (c *controls) HandleTrip(wire *loop.Tripwire, watched bool) bool {
	return c.onTrip(wire.Name, watched)
}

func (c *controls) Paused() bool { return *c.paused || c.steps > 0 }

func (c *controls) SetPaused(paused bool) { *c.paused, c.steps = paused, 0 }

func (c *controls) Step() {
	*c.paused = false
	c.steps++
}

func (c *controls) tickEnded() {
	if c.steps == 1 {
		*c.paused = true
	}
	c.steps = max(c.steps-1, 0)
}
