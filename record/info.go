package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Info is what a recording holds.
type Info struct {
	// Name is the world's, and Platform is where it ran, such as "linux/amd64".
	Name     string `json:"name"`
	Platform string `json:"platform"`
	// Every and EachSystem are those of the [Options].
	Every      int       `json:"every"`
	EachSystem bool      `json:"each_system"`
	Runs       []RunInfo `json:"runs"`
	// Systems lists the names that were given to [debugcore.Debugger.BeginSystem].
	Systems []string `json:"systems"`
	// NotRecorded names the components and resources that the options left out.
	NotRecorded []string `json:"not_recorded"`
	// Damage says why a file ends early, or is empty. Damage inside a tick shows when that is read.
	Damage string `json:"damage,omitempty"`
}

// RunInfo is the ticks of one run.
type RunInfo struct {
	// Run counts from 1.
	Run   int   `json:"run"`
	First int64 `json:"first,string"`
	Last  int64 `json:"last,string"`
	// Recorded counts those from First to Last that are there.
	Recorded int    `json:"recorded"`
	Gaps     []Gap  `json:"gaps"`
	Marks    []Mark `json:"marks"`
}

// Gap is the ticks between two that were skipped, since the disk was behind.
type Gap struct {
	After  int64 `json:"after,string"`
	Before int64 `json:"before,string"`
}

// Mark is something that happened. A panic has the last tick that was finished before it.
type Mark struct {
	Tick int64    `json:"tick,string"`
	Kind MarkKind `json:"kind"`
	Text string   `json:"text"`
}

// MarkKind is the kind of a [Mark]. A file from a later release may have others.
type MarkKind string

// The kinds of mark.
const (
	TripMark  MarkKind = "trip"  // a tripwire tripped
	PanicMark MarkKind = "panic" // [Recorder.SaveOnPanic] saw a panic
)

// Info describes all runs of the recording. It reads no tick.
func (r *Recording) Info() Info {
	info := Info{Runs: []RunInfo{}, Systems: []string{}, NotRecorded: []string{}}
	if r == nil || r.player == nil {
		return info
	}
	first, end := r.player.Tape.Span()
	defined := r.player.Tape.Definitions()
	info.Name, info.Platform = defined.World.Name, defined.World.Platform
	info.Every, info.EachSystem = defined.World.Every, defined.World.EachSystem
	if r.damage != nil {
		info.Damage = r.damage.Error()
	}
	info.Systems = slices.DeleteFunc(append(info.Systems, defined.Systems...), func(name string) bool { return name == tape.Outside })
	for _, t := range defined.Types {
		if t.LeftOut == types.NotRecorded {
			info.NotRecorded = append(info.NotRecorded, t.Text)
		}
	}
	slices.Sort(info.NotRecorded)
	info.NotRecorded = slices.Compact(info.NotRecorded)

	for n := first; n < end; n++ {
		m, err := r.player.Tape.Moment(n)
		if err != nil || m.Partial {
			continue // a recorder may have forgotten it meanwhile
		}
		if len(info.Runs) == 0 || info.Runs[len(info.Runs)-1].Run != int(m.Run)+1 {
			info.Runs = append(info.Runs, RunInfo{Run: int(m.Run) + 1, First: m.Tick, Gaps: []Gap{}, Marks: []Mark{}})
		}
		run := &info.Runs[len(info.Runs)-1]
		if m.AfterGap && run.Recorded > 0 && m.Tick > run.Last+1 {
			run.Gaps = append(run.Gaps, Gap{run.Last, m.Tick})
		}
		run.Last, run.Recorded = m.Tick, run.Recorded+1
	}
	for _, mark := range defined.Marks {
		at, found := slices.BinarySearchFunc(info.Runs, int(mark.Run)+1, func(run RunInfo, number int) int { return run.Run - number })
		if found && mark.Tick >= info.Runs[at].First {
			info.Runs[at].Marks = append(info.Runs[at].Marks, Mark{mark.Tick, MarkKind(mark.Kind), mark.Text})
		}
	}
	return info
}

// String returns a few lines for people, which are safe for a terminal.
func (info Info) String() string {
	const most, mostSystems = 10, 30 // most is of runs, and of the gaps and the marks in each
	lines := []string{fmt.Sprintf("%s, recorded on %s", info.Name, info.Platform)}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	more := func(count int, what string) {
		if count > 0 {
			add("  and %s more %s", human.Count(count), what)
		}
	}
	for _, run := range info.Runs[:min(len(info.Runs), most)] {
		name := "ticks"
		if run.Run > 1 || len(info.Runs) > 1 {
			name = fmt.Sprintf("run %d: ticks", run.Run)
		}
		add("%s %d to %d, %s recorded", name, run.First, run.Last, human.Count(run.Recorded))
		for _, gap := range run.Gaps[:min(len(run.Gaps), most)] {
			add("  skipped between ticks %d and %d, since the disk was behind", gap.After, gap.Before)
		}
		more(len(run.Gaps)-most, "gaps")
		for _, mark := range run.Marks[:min(len(run.Marks), most)] {
			when := "at"
			if mark.Kind == PanicMark {
				when = "after"
			}
			add("  %s tick %d: %s", when, mark.Tick, mark.Text)
		}
		more(len(run.Marks)-most, "marks")
	}
	more(len(info.Runs)-most, "runs")
	if len(info.Systems) > 0 {
		how := "systems, timed only"
		if info.EachSystem {
			how = "recorded after each system"
		}
		add("%s: %s", how, strings.Join(info.Systems[:min(len(info.Systems), mostSystems)], ", "))
		more(len(info.Systems)-mostSystems, "systems")
	}
	if len(info.NotRecorded) > 0 {
		add("not recorded: %s", strings.Join(info.NotRecorded, ", "))
	}
	if info.Damage != "" {
		add("it ends early: %s", info.Damage)
	}
	for i, line := range lines {
		lines[i] = printable.Clean(line)
	}
	return strings.Join(lines, "\n")
}
