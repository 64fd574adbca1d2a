package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// This file says what each type costs to record: in the status, in the recording, and in the log.

// TypeCost is what a component or a resource costs to record.
type TypeCost struct {
	// Name is as [Options.Except] takes it.
	Name     string `json:"name"`
	Resource bool   `json:"resource,omitempty"`
	// Bytes is the size of its values at the newest moment, with all that they lead to. Shared data counts for one type.
	Bytes int64 `json:"bytes"`
	// Time is its share of the time that recording has taken.
	Time time.Duration `json:"time_ns"`
}

// Cost is what it cost to make a recording, up to some tick.
type Cost struct {
	// Time is what recording added to the first Ticks ticks, apart from pauses and waits for the disk.
	Ticks int64         `json:"ticks"`
	Time  time.Duration `json:"time_ns"`
	// Types shares that among the components and resources, the slowest first.
	Types []TypeCost `json:"types"`
}

func typeCostsOf(costs []tape.TypeCost) []TypeCost {
	list := make([]TypeCost, len(costs))
	for i, cost := range costs {
		list[i] = TypeCost(cost)
	}
	return list
}

const (
	// leastCostToLog is how much time recording must have taken before the log says that it takes most.
	leastCostToLog = 3 * time.Second
	// earlyCostTick is the tick at which the costs are first noted in a recording, in case the process is killed.
	earlyCostTick = 32
	// maxCostNotes limits how often panics add the costs to a recording, since a host may recover in every tick.
	maxCostNotes = 256
)

// spent returns the ticks that have been recorded, and the time that took.
func (r *Recorder) spent() (ticks int64, spent time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status.Recorded, r.status.Time - r.status.Waited - r.idle
}

func (r *Recorder) costs() tape.Costs {
	ticks, spent := r.spent()
	return tape.Costs{Ticks: ticks, Time: spent, Types: r.meter.Costs(r.ring, spent)}
}

// newCosts returns the costs so far, and reports whether they cover more ticks than those in some definitions.
func (r *Recorder) newCosts(defined tape.Definitions) (tape.Costs, bool) {
	var notedTicks int64
	if last := len(defined.Costs) - 1; last >= 0 {
		notedTicks = defined.Costs[last].Ticks
	}
	costs := r.costs()
	return costs, costs.Ticks > notedTicks
}

// noteCosts adds the costs so far to the ring's definitions, from which the file at Options.Path gets them.
func (r *Recorder) noteCosts() {
	if costs, isNew := r.newCosts(r.ring.Definitions()); isNew {
		r.ring.NoteCosts(costs)
	}
}

// noteCostsAtPanic is noteCosts for a process that may not live to close its file.
func (r *Recorder) noteCostsAtPanic() {
	if len(r.ring.Definitions().Costs) < maxCostNotes {
		r.noteCosts()
	}
}

// definitionsToSave returns the ring's definitions with the costs so far.
func (r *Recorder) definitionsToSave() tape.Definitions {
	defined := r.ring.Definitions()
	if costs, isNew := r.newCosts(defined); isNew {
		defined.Costs = append(slices.Clip(defined.Costs), costs)
	}
	return defined
}

// watchCosts is called after each tick. It notes the costs early in a file, and logs once if recording takes most of
// the host's time.
func (t *ticker) watchCosts() {
	ticks, spent := t.spent()
	if ticks == earlyCostTick && t.file != nil && !t.notedCosts {
		t.notedCosts = true
		t.noteCosts()
	}
	if t.loggedCosts || spent < leastCostToLog {
		return
	}
	share := float64(spent) / float64(time.Since(t.started))
	if share > 0.5 {
		t.loggedCosts = true
		t.log("%s", t.costAdvice(share))
	}
}

// cost returns the latest costs of a recording.
func (r *Recording) cost(defined *tape.Definitions) Cost {
	var latest tape.Costs
	switch {
	case r.recorder != nil:
		latest = r.recorder.costs()
	case len(defined.Costs) > 0:
		latest = defined.Costs[len(defined.Costs)-1]
	default:
		return Cost{}
	}
	return Cost{Ticks: latest.Ticks, Time: latest.Time, Types: typeCostsOf(latest.Types)}
}

// costAdvice names the types that cost most, and the options that would help.
func (t *ticker) costAdvice(share float64) string {
	const maxNamed = 3
	costs := t.costs()
	text := fmt.Sprintf("recording takes %.0f%% of this program's time", 100*share)
	var described, quoted, late []string
	for _, cost := range costs.Types[:min(len(costs.Types), maxNamed)] {
		if cost.Time < costs.Types[0].Time/4 {
			break
		}
		perTick := cost.Time / time.Duration(max(costs.Ticks, 1))
		description := fmt.Sprintf("%s (%s, %s a tick)", cost.Name, human.Bytes(cost.Bytes), human.Duration(perTick))
		described = append(described, description)
		quoted = append(quoted, strconv.Quote(cost.Name))
		if t.selection.WouldRefuse(cost.Name) {
			late = append(late, cost.Name)
		}
	}
	if len(described) > 0 {
		text += fmt.Sprintf(", above all for %s; the option Except: []string{%s} leaves that out",
			strings.Join(described, ", "), strings.Join(quoted, ", "))
	}
	if len(late) > 0 {
		text += ", if debugcore.WithComponents announces " + strings.Join(late, " and ")
	}
	if t.options.EachSystem {
		text += "; recording only the end of each tick (TickEndsOnly, or no EachSystem) is cheaper too, but names no systems"
	}
	return text
}
