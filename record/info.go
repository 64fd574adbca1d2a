package record

import (
	"maps"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Info is what a recording holds.
type Info struct {
	// Name is the world's name, and Platform is where it ran, such as "linux/amd64".
	Name     string `json:"name"`
	Platform string `json:"platform"`
	// Build is zero for a file from before builds were recorded.
	Build Build `json:"build,omitzero"`
	// Labels is a copy of [Options.Labels], or nil if there were none.
	Labels map[string]string `json:"labels,omitempty"`
	// Every and EachSystem are the [Options] that the recording was made with.
	Every      int       `json:"every"`
	EachSystem bool      `json:"each_system"`
	Runs       []RunInfo `json:"runs"`
	// Systems lists the names that were given to [debugcore.Debugger.BeginSystem].
	Systems []string `json:"systems"`
	// Components and Resources list the types that the world has registered by the end, sorted by name.
	Components []TypeInfo `json:"components"`
	Resources  []TypeInfo `json:"resources"`
	// NotRecorded names the components and resources that the options left out.
	NotRecorded []string `json:"not_recorded"`
	// RecordedAnyway says what the recording has of those types even so, such as a field that was declared as the UID.
	RecordedAnyway []string `json:"recorded_anyway,omitempty"`
	// Cost is zero for a file from before costs were recorded.
	Cost Cost `json:"cost,omitzero"`
	// Damage says why the recording ends early, or is empty: a file may be cut short, or the last ticks may have been
	// skipped. Damage inside a tick is found only when that tick is read.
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
// recorded ticks on either side of it. Recording resumes at the end of a tick, so Before has no systems.
type Gap struct {
	After  int64 `json:"after,string"`
	Before int64 `json:"before,string"`
	// Reason is a phrase such as "the disk was behind".
	Reason string `json:"reason"`
}

// Mark is an event that the recorder noted, such as a trip. For a panic, Tick is the last tick that
// finished before the panic.
type Mark struct {
	Tick int64    `json:"tick,string"`
	Kind MarkKind `json:"kind"`
	Text string   `json:"text"`
	// System and Stack say where a panic happened. Each is empty if it is not known.
	System string `json:"system,omitempty"`
	Stack  string `json:"stack,omitempty"`
}

// MarkKind is the kind of a [Mark]. A file from a later release may have others.
type MarkKind string

// The kinds of mark.
const (
	TripMark  MarkKind = "trip"  // a tripwire tripped
	PanicMark MarkKind = "panic" // the host panicked
	DoubtMark MarkKind = "doubt" // the earlier ticks may lack changes; see [Options.CompareAll]
)

// Info describes all runs of the recording. It does not read the contents of any tick.
func (r *Recording) Info() Info {
	info := Info{
		Runs:        []RunInfo{},
		Systems:     []string{},
		Components:  []TypeInfo{},
		Resources:   []TypeInfo{},
		NotRecorded: []string{},
	}
	if r == nil || r.past == nil {
		return info
	}
	timeline := r.everyRun()
	runs := timeline.Summaries()
	defined := r.past.Player.Tape.Definitions()
	info.Name = defined.World.Name
	info.Platform = defined.World.Platform
	info.Build = Build(defined.World.Build)
	if len(defined.World.Labels) > 0 {
		info.Labels = maps.Clone(defined.World.Labels)
	}
	info.Every = defined.World.Every
	info.EachSystem = defined.World.EachSystem
	if damage := timeline.Damage(); damage != nil {
		info.Damage = damage.Error()
	}
	for _, name := range defined.Systems {
		if name != tape.Outside {
			info.Systems = append(info.Systems, name)
		}
	}
	info.Cost = r.cost(&defined)
	info.addNotRecorded(&defined)
	info.addTypes(r.past.Layouts())

	for _, run := range runs {
		info.Runs = append(info.Runs, runInfoOf(run))
	}
	for _, mark := range defined.Marks {
		info.addMark(mark)
	}
	return info
}

// panicIn returns the last panic of a run.
func (r *Recording) panicIn(run int) tape.Mark {
	for _, mark := range slices.Backward(r.past.Player.Tape.Definitions().Marks) {
		if mark.Kind == tape.PanicMark && int(mark.Run)+1 <= run {
			return mark
		}
	}
	return tape.Mark{Text: "panic"}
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
	if mark.Kind == tape.PanicMark && at > 0 && at == len(info.Runs) {
		// Nothing of the panic's own run could be recorded.
		at--
		found = true
		mark.Tick = info.Runs[at].Last
	}
	if !found || mark.Kind == tape.CloseMark || mark.Kind == tape.GapMark {
		return
	}
	run := &info.Runs[at]
	if mark.Kind == tape.PanicMark && mark.Tick == tape.BeforeTicks {
		mark.Tick = run.First - 1 // it happened in the run's first tick
	}
	if mark.Tick >= run.First || mark.Kind == tape.PanicMark && mark.Tick == run.First-1 {
		run.Marks = append(run.Marks, Mark{
			Tick:   mark.Tick,
			Kind:   MarkKind(mark.Kind),
			Text:   mark.Text,
			System: mark.System,
			Stack:  mark.Stack,
		})
	}
}
