// Package timing measures how long each system takes in each tick, and summarizes the times.
package timing

import (
	"slices"
	"time"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Window is how many of the latest ticks a [Clock] remembers.
const Window = 1024

// Others is the name that all further systems share once the limit on names is reached.
const Others = "(other systems)"

// Outside is the number of [tape.Outside] on every clock.
const Outside tape.System = 1

// Clock times the systems of one world. It allocates only when it meets a new name.
type Clock struct {
	names   []string
	byName  map[string]tape.System
	systems []system // indexed by the system's number, so entry 0 is unused

	origins  []tape.Origin
	declared map[string]tape.Origin // by the names of systems whose type is known

	epoch   time.Time
	current tape.System
	started time.Duration // when the current system began, measured from epoch
	// thisTick has the times of the tick in progress, and lastTick those of the last tick that had any.
	thisTick, lastTick []tape.SystemTime
	ticks              int64
}

type system struct {
	// next is the system that followed this one last time. Trying it first saves a map lookup.
	next tape.System
	// index is the system's position in Clock.thisTick. It is stale unless the entry there names this system.
	index int
	// times is indexed by the tick modulo Window. An entry is the time plus 1, or 0 if the system did not run.
	times []time.Duration
	// ticks counts all ticks in which the system has run, and total is its time in those ticks.
	ticks int64
	total time.Duration
}

// NewClock returns a clock that is outside any system.
func NewClock() *Clock {
	c := &Clock{byName: map[string]tape.System{}, systems: make([]system, 1), epoch: time.Now()}
	c.current = c.Number(tape.Outside)
	return c
}

// Names lists the systems in the form that [tape.Definitions] uses. Existing entries never change.
func (c *Clock) Names() []string { return c.names }

// Name returns the name of a system.
func (c *Clock) Name(number tape.System) string { return c.names[number-1] }

// Current returns the system that is running, or Outside.
func (c *Clock) Current() tape.System { return c.current }

// InTick reports whether a system has begun since the last tick ended.
func (c *Clock) InTick() bool { return c.current != Outside || len(c.thisTick) > 0 }

// Number returns the number of a system, and adds the name if it is new.
func (c *Clock) Number(name string) tape.System {
	if number, known := c.byName[name]; known {
		return number
	}
	if len(c.names) >= tape.MaxSystems-1 && name != Others {
		return c.Number(Others)
	}
	c.names = append(c.names, name)
	c.systems = append(c.systems, system{next: Outside, times: make([]time.Duration, Window)})
	number := tape.System(len(c.names))
	c.byName[name] = number
	c.addOrigin(name)
	return number
}

// Begin ends the current system, and starts the named one.
func (c *Clock) Begin(name string) {
	next := c.systems[c.current].next
	if c.Name(next) != name {
		next = c.Number(name)
		c.systems[c.current].next = next
	}
	c.switchTo(next)
}

// End ends the current system. The time outside any system follows.
func (c *Clock) End() { c.switchTo(Outside) }

// Restart discards the time since Begin, so that the debugger's own work is not charged to the system.
func (c *Clock) Restart() { c.started = time.Since(c.epoch) }

func (c *Clock) switchTo(next tape.System) {
	now := time.Since(c.epoch)
	if c.current != Outside {
		s := &c.systems[c.current]
		hasEntry := s.index < len(c.thisTick) && c.thisTick[s.index].System == c.current
		if !hasEntry {
			s.index = len(c.thisTick)
			c.thisTick = append(c.thisTick, tape.SystemTime{System: c.current})
		}
		c.thisTick[s.index].Time += now - c.started
	}
	c.current = next
	c.started = now
}

// EndTick ends the current system, and returns the times of the systems that ran in the tick. The result
// is valid until the next call.
func (c *Clock) EndTick() []tape.SystemTime {
	if !c.InTick() {
		return nil
	}
	c.switchTo(Outside)
	slot := c.ticks % Window
	for _, s := range c.systems[1:] {
		s.times[slot] = 0
	}
	for _, ran := range c.thisTick {
		s := &c.systems[ran.System]
		s.times[slot] = ran.Time + 1
		s.ticks++
		s.total += ran.Time
	}
	c.ticks++
	c.lastTick, c.thisTick = c.thisTick, c.lastTick
	c.thisTick = c.thisTick[:0]
	return c.lastTick
}

// Record holds a clock's measurements of one system.
type Record struct {
	Name string
	// Ticks counts all ticks in which the system has run, and Total is its time in those ticks.
	Ticks int64
	Total time.Duration
	// Recent holds the system's times within the Window, in no particular order.
	Recent []time.Duration
}

// Records returns a copy of the measurements, in the order of Names.
func (c *Clock) Records() []Record {
	records := make([]Record, len(c.names))
	for i, s := range c.systems[1:] {
		recent := make([]time.Duration, 0, min(s.ticks, Window))
		for _, t := range s.times {
			if t > 0 {
				recent = append(recent, t-1)
			}
		}
		records[i] = Record{Name: c.names[i], Ticks: s.ticks, Total: s.total, Recent: recent}
	}
	return records
}

// Summaries describes the systems that have run within the Window, in the order of Names.
func (c *Clock) Summaries() []Summary {
	times := make([][]time.Duration, len(c.names))
	for i, record := range c.Records() {
		times[i] = record.Recent
	}
	return slices.DeleteFunc(Summarize(c.names, times), func(s Summary) bool { return s.Ticks == 0 })
}

// Summary describes a system's time in the ticks in which it ran.
type Summary struct {
	Name          string
	Ticks         int
	P50, P99, Max time.Duration
	Share         float64 // of the time of all systems, from 0 to 1
}

// Summarize describes each system's times, which it sorts in place. Percentiles use the nearest rank.
func Summarize(names []string, times [][]time.Duration) []Summary {
	list := make([]Summary, len(names))
	var totalOfAll float64
	for i, samples := range times {
		n := len(samples)
		s := &list[i]
		s.Name = names[i]
		s.Ticks = n
		if n == 0 {
			continue
		}
		slices.Sort(samples)
		s.P50 = samples[(n-1)/2]
		s.P99 = samples[(99*n-1)/100]
		s.Max = samples[n-1]
		for _, t := range samples {
			s.Share += float64(t) // divided by the total below
		}
		totalOfAll += s.Share
	}
	for i := range list {
		list[i].Share /= max(totalOfAll, 1)
	}
	return list
}

// After returns a phrase such as ", after Move" that is safe to print on a terminal. It returns "" for
// an unknown system.
func After(system string) string {
	switch system {
	case "":
		return ""
	case tape.Outside:
		return ", outside any system"
	}
	return ", after " + printable.Clean(system)
}
