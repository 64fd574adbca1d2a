package modeldebug

import (
	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/resource"

	"github.com/massdebug/massdebug/internal/engine/host"
)

// clock counts finished ticks. The model's own counter goes up only after the UI systems of an
// updating frame, so they see the same world under one number while it runs and the next once it
// is paused.
type clock struct {
	model    *resource.Tick
	finished int64
}

func (c *clock) now() int64 { return c.finished }

func (c *clock) tickEnded() { c.finished = c.model.Tick + 1 }

// follow catches up with a counter that the user has set, as when loading a saved run.
func (c *clock) follow() {
	if c.model.Tick != c.finished-1 {
		c.finished = c.model.Tick
	}
}

// controls pauses and steps a model. The model has no single step, so one is a run that pauses
// again at the end of its tick.
type controls struct {
	systems *model.Systems
	steps   int // still to run
	// onTrip logs a trip, and returns whether it is to pause the model.
	onTrip func(name string, watched bool) bool
}

// HandleTrip implements [host.TripHandler].
func (c *controls) HandleTrip(wire *host.Tripwire, watched bool) bool {
	return c.onTrip(wire.Name, watched)
}

func (c *controls) Paused() bool { return c.systems.Paused || c.steps > 0 }

func (c *controls) SetPaused(paused bool) { c.systems.Paused, c.steps = paused, 0 }

func (c *controls) Step() {
	c.systems.Paused = false
	c.steps++
}

func (c *controls) tickEnded() {
	if c.steps == 1 {
		c.systems.Paused = true
	}
	c.steps = max(c.steps-1, 0)
}
