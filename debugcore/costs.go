package debugcore

import (
	"time"

	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Costs says where the host's time has gone since the debugger was attached. It is the result of [Debugger.Costs].
type Costs struct {
	// Tripwires, Previous and Viewers are how long the debugger has held up Tick and BeginSystem: to check the
	// tripwires, to keep the previous tick's values for searches, and to serve calls of Do. A recorder counts its
	// own time.
	Tripwires, Previous, Viewers time.Duration
	// Systems lists the systems that have run, in the order in which they first did.
	Systems []SystemTotal

	recent [][]time.Duration // for each of the Systems
}

// SystemTotal counts all ticks in which a system has run, and its time in those ticks.
type SystemTotal struct {
	Name  string
	Ticks int64
	Time  time.Duration
}

// Costs returns the totals so far. It only copies numbers, so it is cheap enough to call inside [Debugger.Do].
func (d *Debugger) Costs() Costs {
	if d.detached() {
		return Costs{}
	}
	own := d.loop.Cost()
	costs := Costs{Tripwires: own.Tripwires, Previous: own.Searches, Viewers: own.Viewers}
	for _, system := range d.loop.SystemRecords() {
		if system.Ticks > 0 {
			costs.Systems = append(costs.Systems, SystemTotal{Name: system.Name, Ticks: system.Ticks, Time: system.Total})
			costs.recent = append(costs.recent, system.Recent)
		}
	}
	return costs
}

// Recent returns the timings of each of the Systems over the last 1,024 ticks, as [Debugger.Systems] does. It sorts
// the times, so call it after Do has returned.
func (c Costs) Recent() []SystemTime {
	names := convert(c.Systems, func(s SystemTotal) string { return s.Name })
	if len(names) != len(c.recent) {
		return nil // the caller has made or changed the list
	}
	return convert(timing.Summarize(names, c.recent), func(s timing.Summary) SystemTime { return SystemTime(s) })
}
