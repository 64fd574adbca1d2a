package record

import (
	"fmt"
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
	// Time is what recording added to the first Ticks ticks, apart from waits for the disk.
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
	// maxCostNotes limits how often the costs are added to a recording, apart from its end.
	maxCostNotes = 64
)

// costWatch is the ticker's state for telling of costs.
type costWatch struct {
	start time.Time
	// ticks is how many had been recorded when the costs were last noted in the recording.
	ticks  int64
	notes  int
	logged bool
}

// spent returns the ticks that have been recorded, and the time that took.
func (t *ticker) spent() (ticks int64, spent time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status.Recorded, t.status.Time - t.status.Waited
}

// watchCosts is called after each tick. A process may die at any time, so it notes the costs in the recording each time
// that the ticks have grown fourfold.
func (t *ticker) watchCosts() {
	ticks, spent := t.spent()
	if ticks >= 4*t.costs.ticks {
		t.noteCosts()
	}
	if t.costs.logged || spent < leastCostToLog {
		return
	}
	if share := float64(spent) / float64(time.Since(t.costs.start)); share > 0.5 {
		t.costs.logged = true
		t.log("%s", costAdvice(share, ticks, t.meter.Costs(t.ring, spent), t.options.EachSystem))
	}
}

func (t *ticker) noteCosts() {
	ticks, spent := t.spent()
	if ticks > t.costs.ticks && t.costs.notes < maxCostNotes {
		t.costs.ticks = ticks
		t.costs.notes++
		t.ring.NoteCosts(tape.Costs{Ticks: ticks, Time: spent, Types: t.meter.Costs(t.ring, spent)})
	}
}

// costAdvice names the types that cost most, and the options that would help.
func costAdvice(share float64, ticks int64, costs []tape.TypeCost, eachSystem bool) string {
	const maxNamed = 3
	text := fmt.Sprintf("recording takes %.0f%% of this program's time", 100*share)
	var described, quoted []string
	for _, cost := range costs[:min(len(costs), maxNamed)] {
		if cost.Time < costs[0].Time/4 {
			break
		}
		perTick := cost.Time / time.Duration(max(ticks, 1))
		described = append(described, fmt.Sprintf("%s (%s, %s a tick)", cost.Name, human.Bytes(cost.Bytes), human.Duration(perTick)))
		quoted = append(quoted, strconv.Quote(cost.Name))
	}
	if len(described) > 0 {
		text += fmt.Sprintf(", above all for %s; the option Except: []string{%s} leaves that out",
			strings.Join(described, ", "), strings.Join(quoted, ", "))
	}
	if eachSystem {
		text += "; recording only the end of each tick is cheaper too, but names no systems"
	}
	return text
}
