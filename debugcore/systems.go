package debugcore

import (
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// OutsideSystems is given in place of a system's name for what happened between a
// [Debugger.Tick] and the next [Debugger.BeginSystem].
const OutsideSystems = tape.Outside

// SystemTime describes how long a system takes, over the ticks in which it ran.
type SystemTime struct {
	Name  string        `json:"name"`
	Ticks int           `json:"ticks"`
	P50   time.Duration `json:"p50_ns"`
	P99   time.Duration `json:"p99_ns"`
	Max   time.Duration `json:"max_ns"`
	// Share is the system's part of the time of all systems, from 0 to 1.
	Share float64 `json:"share"`
}

// BeginSystem says that a system runs from now until the next BeginSystem or Tick. That times it,
// and lets a recorder or a tripwire say what it changed. It allocates only for a name that is new.
//
// It may read the world, so call it on the owning goroutine while no system is running. One name may
// be used several times in a tick. Past 1,000 or so names, new ones are lumped together.
func (d *Debugger) BeginSystem(name string) {
	if !d.detached() {
		d.host.BeginSystem(name)
	}
}

// Systems returns the times of those that [Debugger.BeginSystem] has named, over the last 1,024 ticks
// and in the order that they first ran. The debugger's own time is left out.
func (d *Debugger) Systems() []SystemTime {
	if d.detached() {
		return nil
	}
	return convert(d.host.Systems(), func(s timing.Summary) SystemTime { return SystemTime(s) })
}
