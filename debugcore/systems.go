package debugcore

import (
	"reflect"
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// OutsideSystems is reported in place of a system's name for whatever happened between a
// [Debugger.Tick] and the next [Debugger.BeginSystem].
const OutsideSystems = tape.Outside

// SystemTime describes how long a system takes, over the ticks in which it ran.
type SystemTime struct {
	Name  string        `json:"name"`
	Ticks int           `json:"ticks"`
	P50   time.Duration `json:"p50_ns"`
	P99   time.Duration `json:"p99_ns"`
	Max   time.Duration `json:"max_ns"`
	// Share is the system's fraction of the total time of all systems, from 0 to 1.
	Share float64 `json:"share"`
}

// BeginSystem marks the start of a system, which runs until the next BeginSystem or Tick. The debugger
// times the system, and a recorder or a tripwire can then say what the system changed. BeginSystem
// allocates only the first time that it sees a name.
//
// It may read the world, so call it on the owning goroutine while no system is running. A name may be
// used several times in a tick. After about 1,000 distinct names, further systems share one name.
func (d *Debugger) BeginSystem(name string) {
	if !d.detached() {
		d.loop.BeginSystem(name)
	}
}

// BeginBetweenTicks is like [Debugger.BeginSystem], but for code that is no part of a tick, such as setting up or
// handling input. That code is not timed, and its changes belong to the tick that has ended, or before the first tick
// to the starting state. It runs until the next call of either method, or of Tick. To end it sooner, pass
// [OutsideSystems].
func (d *Debugger) BeginBetweenTicks(name string) {
	if !d.detached() {
		d.loop.BeginBetweenTicks(name)
	}
}

// DeclareSystem says that the system of a name is the Update method, and the other methods, of a value's type. A
// recording then leads to the system's source. It is for a scheduler, to call before that system first begins.
func (d *Debugger) DeclareSystem(name string, system any) {
	if !d.detached() && system != nil {
		d.loop.DeclareSystem(name, reflect.TypeOf(system))
	}
}

// Systems returns timings over the last 1,024 ticks for the systems that [Debugger.BeginSystem] has
// named, in the order in which they first ran. The debugger's own time is left out.
func (d *Debugger) Systems() []SystemTime {
	if d.detached() {
		return nil
	}
	return convert(d.loop.Systems(), func(s timing.Summary) SystemTime { return SystemTime(s) })
}
