package past

import (
	"slices"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// RunSummary describes the ticks of one run.
type RunSummary struct {
	Run int
	// First and Last are the first and the last finished tick, and Finished counts those that are recorded.
	// If there are none, both are the number of the last tick that the run does have.
	First, Last int64
	Finished    int
	// Start is the number of the starting state, and Unfinished that of a tick that the run ends in. Each is nil
	// if there is none.
	Start, Unfinished *int64
	Gaps              []GapSummary
}

// GapSummary has the recorded ticks on either side of some that were skipped.
type GapSummary struct {
	After, Before int64
	Reason        string
}

// Damage says why the recording ends early, or is nil.
func (t Timeline) Damage() error { return t.damage }

// reasonForGap returns the reason for the last gap that began before a tick.
func (t *Timeline) reasonForGap(tk *tick) string {
	for _, mark := range slices.Backward(t.defined.Marks) {
		if mark.Kind == tape.GapMark && (mark.Run < tk.run || mark.Run == tk.run && mark.Tick < tk.number) {
			return mark.Text
		}
	}
	return "the disk was behind" // the first files had no other kind of gap, and no marks of them
}

// Summaries describes each run. A live world's run is left out until one of its ticks has ended.
func (t Timeline) Summaries() []RunSummary {
	var runs []RunSummary
	for _, s := range t.spans {
		if run := t.summarize(s); run.Finished > 0 || run.Unfinished != nil || !t.live {
			runs = append(runs, run)
		}
	}
	return runs
}

func (t *Timeline) summarize(s span) RunSummary {
	last := t.tick(s.end - 1)
	run := RunSummary{Run: s.run, First: last.number, Last: last.number}
	if last.stage == Panicked || last.stage == Unfinished {
		run.Unfinished = new(last.number)
	}
	for i := s.first; i < s.end; i++ {
		tk := t.tick(i)
		if tk.afterGap && run.Finished > 0 && tk.number > run.Last+1 {
			run.Gaps = append(run.Gaps, GapSummary{After: run.Last, Before: tk.number, Reason: t.reasonForGap(tk)})
		}
		if tk.stage == Starting {
			run.Start = new(tk.number)
		}
		if tk.stage != Finished {
			continue
		}
		if run.Finished == 0 {
			run.First = tk.number
		}
		run.Last = tk.number
		run.Finished++
	}
	return run
}

// Omissions says what is missing from the timeline's range: skipped ticks, and the end of a damaged file.
func (t Timeline) Omissions() omit.List {
	var list omit.List
	var gaps int
	var firstGap int64
	for _, s := range t.spans {
		first, end := t.within(s)
		for i := first; i < end; i++ {
			if !t.tick(i).afterGap {
				continue
			}
			if gaps == 0 {
				firstGap = t.tick(i).number
			}
			gaps++
		}
	}
	if gaps == 1 {
		list.Addf(omit.Skipped, "the recorder skipped what came before the end of tick %d", firstGap)
	} else if gaps > 1 {
		list.Addf(omit.Skipped, "the recording has %s gaps, the first before tick %d", human.Count(gaps), firstGap)
	}
	for _, mark := range t.defined.Marks {
		if mark.Kind == tape.DoubtMark {
			list.Addf(omit.Skipped, "at tick %d, the recorder found that %s", mark.Tick, printable.Clean(mark.Text))
		}
	}
	if t.damage == nil || len(t.spans) == 0 {
		return list
	}
	last := t.tick(t.spans[len(t.spans)-1].end - 1)
	if _, to := t.bounds(); to >= last.number {
		list.Addf(omit.Damaged, "the recording ends early, at tick %d: %v", last.number, t.damage)
	}
	return list
}

// Len returns the number of ticks on the timeline.
func (t Timeline) Len() int {
	count := 0
	for _, s := range t.spans {
		first, end := t.within(s)
		for i := first; i < end; i++ {
			if t.includes(t.tick(i)) {
				count++
			}
		}
	}
	return count
}
