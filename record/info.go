package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Info is what a recording holds.
type Info struct {
	// Name is the world's name, and Platform is where it ran, such as "linux/amd64".
	Name     string `json:"name"`
	Platform string `json:"platform"`
	// Every and EachSystem are the [Options] that the recording was made with.
	Every      int       `json:"every"`
	EachSystem bool      `json:"each_system"`
	Runs       []RunInfo `json:"runs"`
	// Systems lists the names that were given to [debugcore.Debugger.BeginSystem].
	Systems []string `json:"systems"`
	// NotRecorded names the components and resources that the options left out.
	NotRecorded []string `json:"not_recorded"`
	// Damage says why a file ends early, or is empty. Damage inside a tick is found only when that tick
	// is read.
	Damage string `json:"damage,omitempty"`
}

// RunInfo describes the ticks of one run.
type RunInfo struct {
	// Run counts from 1.
	Run int `json:"run"`
	// First and Last are the first and the last tick that ended.
	First int64 `json:"first,string"`
	Last  int64 `json:"last,string"`
	// Recorded counts the ticks from First to Last that the recording has.
	Recorded int `json:"recorded"`
	// Start is the tick that stands for the starting state, and Unfinished is a tick that the run ends in the middle
	// of, as at a panic. [Recording.At] takes both. Each is nil if there is none.
	Start      *int64 `json:"start,string,omitempty"`
	Unfinished *int64 `json:"unfinished,string,omitempty"`

	Gaps  []Gap  `json:"gaps"`
	Marks []Mark `json:"marks"`
}

// Gap is a stretch of ticks that were skipped, as when the disk was behind. After and Before are the
// recorded ticks on either side of it.
type Gap struct {
	After  int64 `json:"after,string"`
	Before int64 `json:"before,string"`
}

// Mark is an event that the recorder noted, such as a trip. For a panic, Tick is the last tick that
// finished before the panic.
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

// Info describes all runs of the recording. It does not read the contents of any tick.
func (r *Recording) Info() Info {
	info := Info{Runs: []RunInfo{}, Systems: []string{}, NotRecorded: []string{}}
	if r == nil || r.past == nil {
		return info
	}
	runs := r.everyRun().Summaries()
	defined := r.past.Player.Tape.Definitions()
	info.Name = defined.World.Name
	info.Platform = defined.World.Platform
	info.Every = defined.World.Every
	info.EachSystem = defined.World.EachSystem
	if r.past.Damage != nil {
		info.Damage = r.past.Damage.Error()
	}
	for _, name := range defined.Systems {
		if name != tape.Outside {
			info.Systems = append(info.Systems, name)
		}
	}
	for _, t := range defined.Types {
		if t.LeftOut == types.NotRecorded {
			info.NotRecorded = append(info.NotRecorded, t.Text)
		}
	}
	slices.Sort(info.NotRecorded)
	info.NotRecorded = slices.Compact(info.NotRecorded)

	for _, run := range runs {
		info.Runs = append(info.Runs, runInfoOf(run))
	}
	for _, mark := range defined.Marks {
		info.addMark(mark)
	}
	return info
}

func runInfoOf(summary past.RunSummary) RunInfo {
	run := RunInfo{
		Run:        summary.Run,
		First:      summary.First,
		Last:       summary.Last,
		Recorded:   summary.Finished,
		Start:      summary.Start,
		Unfinished: summary.Unfinished,
		Gaps:       []Gap{},
		Marks:      []Mark{},
	}
	for _, gap := range summary.Gaps {
		run.Gaps = append(run.Gaps, Gap(gap))
	}
	return run
}

// addMark adds a mark to its run, unless the mark is older than the ticks that the recording holds.
func (info *Info) addMark(mark tape.Mark) {
	byNumber := func(run RunInfo, number int) int { return run.Run - number }
	at, found := slices.BinarySearchFunc(info.Runs, int(mark.Run)+1, byNumber)
	if !found || mark.Tick < info.Runs[at].First {
		return
	}
	run := &info.Runs[at]
	run.Marks = append(run.Marks, Mark{Tick: mark.Tick, Kind: MarkKind(mark.Kind), Text: mark.Text})
}

// String returns a summary of a few lines, which is safe to print to a terminal.
func (info Info) String() string {
	const (
		maxListed  = 10 // runs, and gaps and marks in each run
		maxSystems = 30
	)
	lines := []string{fmt.Sprintf("%s, recorded on %s", info.Name, info.Platform)}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	more := func(count int, what string) {
		if count > 0 {
			add("  and %s more %s", human.Count(count), what)
		}
	}
	for _, run := range info.Runs[:min(len(info.Runs), maxListed)] {
		name := "ticks"
		if run.Run > 1 || len(info.Runs) > 1 {
			name = fmt.Sprintf("run %d: ticks", run.Run)
		}
		add("%s %d to %d, %s recorded", name, run.First, run.Last, human.Count(run.Recorded))
		if run.Start != nil {
			add("  tick %d is the starting state", *run.Start)
		}
		for _, gap := range run.Gaps[:min(len(run.Gaps), maxListed)] {
			add("  skipped between ticks %d and %d, since the disk was behind", gap.After, gap.Before)
		}
		more(len(run.Gaps)-maxListed, "gaps")
		for _, mark := range run.Marks[:min(len(run.Marks), maxListed)] {
			when := "at"
			if mark.Kind == PanicMark {
				when = "after"
			}
			add("  %s tick %d: %s", when, mark.Tick, mark.Text)
		}
		more(len(run.Marks)-maxListed, "marks")
		if run.Unfinished != nil {
			add("  it ends in the middle of tick %d", *run.Unfinished)
		}
	}
	more(len(info.Runs)-maxListed, "runs")
	if len(info.Systems) > 0 {
		how := "systems, timed only"
		if info.EachSystem {
			how = "recorded after each system"
		}
		add("%s: %s", how, strings.Join(info.Systems[:min(len(info.Systems), maxSystems)], ", "))
		more(len(info.Systems)-maxSystems, "systems")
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
