package record

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/census"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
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
	// LeftOut says what was passed over: data as in [debugcore.Matches], and ticks that the recording lacks.
	LeftOut string `json:"left_out,omitempty"`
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
// It is about one run, by default the latest.
func (r *Recording) Systems(ctx context.Context) (Systems, error) {
	q, err := r.ask(ctx, latestRun)
	if err != nil {
		return Systems{}, err
	}
	defined := r.past.Player.Tape.Definitions()
	tally := &systemTally{question: q, defined: &defined}
	tally.reset()
	restart := func() {
		q.noteForgotten()
		tally.reset()
	}
	if err := q.walk.Forward(q.timeline, restart, tally.add); err != nil {
		return Systems{}, err
	}
	answer := tally.answer
	for i, summary := range timing.Summarize(defined.Systems, tally.times) {
		answer.List[i].SystemTime = debugcore.SystemTime(summary)
	}
	didNothing := func(s System) bool { return s.Ticks == 0 && s.Created+s.Removed+s.Changed == 0 }
	answer.List = slices.DeleteFunc(answer.List, didNothing)
	q.omitted.Add(tally.counter.Omissions()...)
	answer.LeftOut = q.omitted.String()
	return answer, nil
}

// systemTally adds up the moments of a call of Systems. answer.List and times follow defined.Systems.
type systemTally struct {
	*question
	defined *tape.Definitions

	answer  Systems
	times   [][]time.Duration
	counter census.ChangeCounter
	// counted is the last moment that the counter has seen, and hasTicks says that answer.From is set.
	counted  int64
	hasTicks bool
}

func (t *systemTally) reset() {
	t.answer = Systems{Counted: t.defined.World.EachSystem, List: make([]System, len(t.defined.Systems))}
	t.times = make([][]time.Duration, len(t.defined.Systems))
	t.counted = tape.NoMoment
	t.hasTicks = false
}

func (t *systemTally) add(m past.Moment) error {
	if !t.hasTicks {
		t.answer.From = m.Tick
		t.hasTicks = m.Stage != past.Starting
	}
	t.answer.To = m.Tick
	// To build the starting state is no work of the time outside systems.
	counts := t.answer.Counted && m.System != "" && (m.Stage != past.Starting || m.System != tape.Outside)
	before, hasBefore := t.timeline.Before(m)
	counts = counts && hasBefore
	if counts && before.Seq != t.counted {
		if err := t.cursor.Read(before, t.count(before, new(System))); err != nil {
			return err
		}
	}
	return t.cursor.Read(m, func(s *snapshot.Snapshot) error {
		if m.Kind == past.End || m.Kind == past.Gap {
			t.addTimes(t.cursor.Head.Times())
		}
		if !counts {
			return nil
		}
		return t.count(m, &t.answer.List[slices.Index(t.defined.Systems, m.System)])(s)
	})
}

func (t *systemTally) addTimes(times []tape.SystemTime) {
	for _, ran := range times {
		if t.defined.SystemName(ran.System) != "" {
			t.times[ran.System-1] = append(t.times[ran.System-1], ran.Time)
		}
	}
}

// count returns a pass that adds to a system what has changed since the counter's last moment.
func (t *systemTally) count(m past.Moment, system *System) func(*snapshot.Snapshot) error {
	return func(s *snapshot.Snapshot) error {
		counts, _, err := t.counter.Count(s, t.cursor.Driver)
		t.counted = m.Seq
		system.Created += int64(counts.Created)
		system.Removed += int64(counts.Removed)
		system.Changed += int64(counts.Changed)
		return err
	}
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
	return withLeftOut(fmt.Sprintf("ticks %d to %d\n%s", s.From, s.To, human.Table(rows, "lrrrrrr")), s.LeftOut)
}
