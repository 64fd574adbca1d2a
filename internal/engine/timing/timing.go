// Package timing measures how long each system takes in each tick, and sums that up.
package timing

import (
	"slices"
	"time"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Window is how many of the latest ticks a [Clock] remembers.
const Window = 1024

// Others stands for all systems whose names are past the limit.
const Others = "(other systems)"

// Outside is the number of [tape.Outside] on every clock.
const Outside tape.System = 1

// Clock times the systems of one world. It allocates only for a name that is new.
type Clock struct {
	names   []string
	byName  map[string]tape.System
	systems []system // by number

	epoch   time.Time
	current tape.System
	since   time.Duration
	// running is the tick in progress, and ended the last one in which a system ran.
	running, ended []tape.SystemTime
	ticks          int64
}

type system struct {
	// next is the one that followed it last time, which saves a look-up.
	next tape.System
	// at is its place in the running tick, if that entry is its own.
	at int
	// times goes by the tick modulo Window. It is the time plus 1, or 0 if the system did not run.
	times []time.Duration
	// ticks counts all in which it has run, and total is its time in those.
	ticks int64
	total time.Duration
}

// NewClock returns a clock that is outside any system.
func NewClock() *Clock {
	c := &Clock{byName: map[string]tape.System{}, systems: make([]system, 1), epoch: time.Now()}
	c.current = c.findOrAdd(tape.Outside)
	return c
}

// Names lists the systems as [tape.Definitions] does. Entries never change.
func (c *Clock) Names() []string { return c.names }

// Name returns that of a system.
func (c *Clock) Name(number tape.System) string { return c.names[number-1] }

// Current returns the system that is running, or Outside.
func (c *Clock) Current() tape.System { return c.current }

// InTick reports whether a system has begun since the last tick ended.
func (c *Clock) InTick() bool { return c.current != Outside || len(c.running) > 0 }

func (c *Clock) findOrAdd(name string) tape.System {
	if number, known := c.byName[name]; known {
		return number
	}
	if len(c.names) >= tape.MaxSystems-1 && name != Others {
		return c.findOrAdd(Others)
	}
	c.names, c.systems = append(c.names, name), append(c.systems, system{next: Outside, times: make([]time.Duration, Window)})
	c.byName[name] = tape.System(len(c.names))
	return tape.System(len(c.names))
}

// Begin ends the current system, and starts another.
func (c *Clock) Begin(name string) {
	next := c.systems[c.current].next
	if c.Name(next) != name {
		next = c.findOrAdd(name)
		c.systems[c.current].next = next
	}
	c.switchTo(next)
}

// Restart leaves the time since Begin out, as it was the debugger's own.
func (c *Clock) Restart() { c.since = time.Since(c.epoch) }

func (c *Clock) switchTo(next tape.System) {
	now := time.Since(c.epoch)
	if s := &c.systems[c.current]; c.current != Outside {
		if s.at >= len(c.running) || c.running[s.at].System != c.current {
			s.at, c.running = len(c.running), append(c.running, tape.SystemTime{System: c.current})
		}
		c.running[s.at].Time += now - c.since
	}
	c.current, c.since = next, now
}

// EndTick ends the current system, and returns the times of those that ran. They are valid until
// the next call.
func (c *Clock) EndTick() []tape.SystemTime {
	if !c.InTick() {
		return nil
	}
	c.switchTo(Outside)
	slot := c.ticks % Window
	for _, s := range c.systems[1:] {
		s.times[slot] = 0
	}
	for _, ran := range c.running {
		s := &c.systems[ran.System]
		s.times[slot], s.ticks, s.total = ran.Time+1, s.ticks+1, s.total+ran.Time
	}
	c.ticks, c.ended, c.running = c.ticks+1, c.running, c.ended[:0]
	return c.ended
}

// Record is what a clock has measured of one system.
type Record struct {
	Name string
	// Ticks counts all in which it has run, and Total is its time in those.
	Ticks int64
	Total time.Duration
	// Recent has its times within the Window, in no order.
	Recent []time.Duration
}

// Records returns a copy of what has been measured, in the order of the names.
func (c *Clock) Records() []Record {
	records := make([]Record, len(c.names))
	for i, s := range c.systems[1:] {
		recent := make([]time.Duration, 0, min(s.ticks, Window))
		for _, t := range s.times {
			if t > 0 {
				recent = append(recent, t-1)
			}
		}
		records[i] = Record{c.names[i], s.ticks, s.total, recent}
	}
	return records
}

// Summaries describes the systems that have run within the Window, in the order of their names.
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
	Share         float64
}

// Summarize sorts each system's times, and describes them. A percentile is the nearest rank.
func Summarize(names []string, times [][]time.Duration) []Summary {
	list, all := make([]Summary, len(names)), 0.0
	for i, each := range times {
		s, n := &list[i], len(each)
		if s.Name, s.Ticks = names[i], n; n > 0 {
			slices.Sort(each)
			s.P50, s.P99, s.Max = each[(n-1)/2], each[(99*n-1)/100], each[n-1]
		}
		for _, t := range each {
			s.Share += float64(t)
		}
		all += s.Share
	}
	for i := range list {
		list[i].Share /= max(all, 1)
	}
	return list
}

// After returns words such as ", after Move" for a terminal, or nothing for a system that is not known.
func After(system string) string {
	switch system {
	case "":
		return ""
	case tape.Outside:
		return ", outside any system"
	}
	return ", after " + printable.Clean(system)
}
