package record

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/census"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Systems is the result of [Recording.Systems].
type Systems struct {
	// From and To are the first and the last tick.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Counted reports that created, removed and changed entities were counted, which needs a recording
	// made with [Options.EachSystem]. Otherwise List has only times.
	Counted bool `json:"counted"`
	// List has the systems in the order in which they first ran. It starts with
	// [debugcore.OutsideSystems] if any entity was touched outside a system.
	List []System `json:"list"`
}

// System says how long a system took, and how many entities it created, removed and changed in total. An
// entity that the system changed in several ticks is counted once for each tick.
type System struct {
	debugcore.SystemTime
	Created int64 `json:"created"`
	Removed int64 `json:"removed"`
	Changed int64 `json:"changed"`
}

// Systems describes the systems that [debugcore.Debugger.BeginSystem] named. To count the entities that
// they touched, it reads the whole world after each system. Use [Recording.Between] to make that faster.
func (r *Recording) Systems(ctx context.Context) (Systems, error) {
	moments, c, err := r.beginQuestion()
	if err != nil {
		return Systems{}, err
	}
	defined := r.player.Tape.Definitions()
	answer := Systems{
		From:    moments[0].tick,
		To:      moments[len(moments)-1].tick,
		Counted: defined.World.EachSystem,
		List:    make([]System, len(defined.Systems)),
	}
	if answer.Counted && moments[0].hasPrevious {
		// Start one moment early, so that the first system has a world to be compared with.
		moments = slices.Insert(moments, 0, moment{number: moments[0].number - 1, tick: moments[0].tick})
	}

	// Systems are numbered from 1 on the tape, and indexed from 0 in times and answer.List.
	times := make([][]time.Duration, len(defined.Systems))
	var counter census.ChangeCounter
	restarted := false
	restart := func() {
		clear(answer.List)
		clear(times)
		counter = census.ChangeCounter{}
		restarted = true
	}
	err = r.walkForward(ctx, moments, restart, func(i int) error {
		at := moments[i]
		return c.read(at.number, func(s *snapshot.Snapshot) error {
			if restarted {
				answer.From = at.tick
				restarted = false
			}
			for _, ran := range c.tick.Times() {
				if at.endOfTick && defined.SystemName(ran.System) != "" {
					times[ran.System-1] = append(times[ran.System-1], ran.Time)
				}
			}
			if !answer.Counted {
				return nil
			}
			counts, ok, err := counter.Count(s, c.workspace.Driver)
			if ok && at.system != "" {
				system := &answer.List[c.tick.System-1]
				system.Created += int64(counts.Created)
				system.Removed += int64(counts.Removed)
				system.Changed += int64(counts.Changed)
			}
			return err
		})
	})
	if err != nil {
		return Systems{}, err
	}
	for i, summary := range timing.Summarize(defined.Systems, times) {
		answer.List[i].SystemTime = debugcore.SystemTime(summary)
	}
	didNothing := func(s System) bool { return s.Ticks == 0 && s.Created+s.Removed+s.Changed == 0 }
	answer.List = slices.DeleteFunc(answer.List, didNothing)
	return answer, nil
}

// String returns a table.
func (s Systems) String() string {
	if len(s.List) == 0 {
		return "no system was named; call BeginSystem before each"
	}
	header := []string{"system", "p50", "p99", "share"}
	if s.Counted {
		header = append(header, "created", "removed", "changed")
	}
	rows := [][]string{header}
	for _, system := range s.List {
		row := []string{system.Name, "-", "-", "-"}
		if system.Ticks > 0 {
			row[1] = human.Duration(system.P50)
			row[2] = human.Duration(system.P99)
			row[3] = fmt.Sprintf("%.1f%%", 100*system.Share)
		}
		if s.Counted {
			row = append(row, human.Count(system.Created), human.Count(system.Removed), human.Count(system.Changed))
		}
		rows = append(rows, row)
	}
	return fmt.Sprintf("ticks %d to %d\n%s", s.From, s.To, human.Table(rows, "lrrrrrr"))
}
