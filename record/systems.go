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

// Systems is the answer of [Recording.Systems].
type Systems struct {
	// From and To are the first and the last tick.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Counted says that the recording has [Options.EachSystem]. Otherwise there are only times.
	Counted bool `json:"counted"`
	// List is in the order that the systems first ran. It starts with [debugcore.OutsideSystems] if any
	// entity was touched there.
	List []System `json:"list"`
}

// System is how long a system took, and what it did to entities in all. One that it changed in
// several ticks counts for each.
type System struct {
	debugcore.SystemTime
	Created int64 `json:"created"`
	Removed int64 `json:"removed"`
	Changed int64 `json:"changed"`
}

// Systems describes those that were named by [debugcore.Debugger.BeginSystem]. To count what they did,
// it reads the whole world after each; [Recording.Between] makes that shorter.
func (r *Recording) Systems(ctx context.Context) (Systems, error) {
	moments, c, err := r.begin()
	if err != nil {
		return Systems{}, err
	}
	defined := r.player.Tape.Definitions()
	answer := Systems{From: moments[0].tick, To: moments[len(moments)-1].tick, Counted: defined.World.EachSystem, List: make([]System, len(defined.Systems))}
	times, taker := make([][]time.Duration, len(defined.Systems)), new(census.ChangeCounter)
	if answer.Counted && moments[0].follows {
		moments = slices.Insert(moments, 0, moment{number: moments[0].number - 1, tick: moments[0].tick})
	}
	fresh := false
	err = r.forward(ctx, moments, func() { clear(answer.List); clear(times); *taker, fresh = census.ChangeCounter{}, true }, func(i int) error {
		return c.read(moments[i].number, func(s *snapshot.Snapshot) error {
			if fresh {
				answer.From, fresh = moments[i].tick, false
			}
			for _, ran := range c.tick.Times() {
				if moments[i].endOfTick && defined.SystemName(ran.System) != "" {
					times[ran.System-1] = append(times[ran.System-1], ran.Time)
				}
			}
			if !answer.Counted {
				return nil
			}
			counts, ok, err := taker.Count(s, c.reader.Driver)
			if ok && moments[i].system != "" {
				did := &answer.List[c.tick.System-1]
				did.Created, did.Removed, did.Changed = did.Created+int64(counts.Created), did.Removed+int64(counts.Removed), did.Changed+int64(counts.Changed)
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
	answer.List = slices.DeleteFunc(answer.List, func(s System) bool { return s.Ticks == 0 && s.Created+s.Removed+s.Changed == 0 })
	return answer, nil
}

// String returns a table.
func (s Systems) String() string {
	if len(s.List) == 0 {
		return "no system was named; call BeginSystem before each"
	}
	rows := [][]string{{"system", "p50", "p99", "share", "created", "removed", "changed"}}
	for _, system := range s.List {
		row := []string{system.Name, "-", "-", "-", human.Count(system.Created), human.Count(system.Removed), human.Count(system.Changed)}
		if system.Ticks > 0 {
			row[1], row[2], row[3] = human.Duration(system.P50), human.Duration(system.P99), fmt.Sprintf("%.1f%%", 100*system.Share)
		}
		rows = append(rows, row)
	}
	for i := 0; !s.Counted && i < len(rows); i++ {
		rows[i] = rows[i][:4]
	}
	return fmt.Sprintf("ticks %d to %d\n%s", s.From, s.To, human.Table(rows, "lrrrrrr"))
}
