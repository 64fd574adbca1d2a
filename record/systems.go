package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/census"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Systems is the result of [Recording.Systems].
type Systems struct {
	// From and To are the first and the last tick.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Counted reports that entities were counted and writes were listed, which needs a recording
	// made with [Options.EachSystem]. Otherwise List has only times.
	Counted bool `json:"counted"`
	// List has the systems in the order in which they first ran. It starts with
	// [debugcore.OutsideSystems] if anything was touched outside a system.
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
	// Writes lists the fields of components and resources that it changed, in the order of their names.
	Writes []Write `json:"writes"`
}

// Write is a field that a system has changed.
type Write struct {
	// Field is a path such as "Position.X". It ends at the first list, map, pointer or interface, and stands for
	// what that leads to. A component's own name also stands for adding it, removing it, and changing its target.
	Field string `json:"field"`
	// Resource reports that the field is in a resource.
	Resource bool `json:"resource,omitempty"`
	// Ticks counts the ticks in which the system changed the field, in any entity.
	Ticks int `json:"ticks"`
}

// Systems describes the systems that [debugcore.Debugger.BeginSystem] named. To find what
// they touched, it reads every change in the recording. It is about one run, by default the latest.
//
// It does not count changes to the schedulers' own resources, or to what [Options.Only] and [Options.Except] leave out.
// A change behind a list, a map or a pointer costs one pass over that field in all entities, and over all pointers of the
// world if the field shares data. If a live recorder forgets ticks meanwhile, Systems starts again further on.
func (r *Recording) Systems(ctx context.Context) (Systems, error) {
	q, err := r.ask(ctx, latestRun)
	if err != nil {
		return Systems{}, err
	}
	defined := r.past.Player.Tape.Definitions()
	tally := &systemTally{question: q, defined: &defined}
	if err := tally.read(); err != nil {
		return Systems{}, err
	}
	answer := tally.answer
	for i, summary := range timing.Summarize(defined.Systems, tally.times) {
		answer.List[i].SystemTime = debugcore.SystemTime(summary)
		answer.List[i].Writes = tally.writesOf(i)
	}
	didNothing := func(s System) bool { return s.Ticks == 0 && s.Created+s.Removed+s.Changed == 0 && len(s.Writes) == 0 }
	answer.List = slices.DeleteFunc(answer.List, didNothing)
	q.omitted.Add(tally.counter.Omissions()...)
	answer.LeftOut = q.omitted.String()
	return answer, nil
}

// systemTally adds up the moments of a call of Systems. answer.List, times and writes follow defined.Systems.
type systemTally struct {
	*question
	defined *tape.Definitions
	pair    *replay.Pair
	// isPlaced says that the pair has been moved to a moment, and has not failed since.
	isPlaced bool

	answer  Systems
	times   [][]time.Duration
	writes  []map[census.Field]writeCount
	counter *census.ChangeCounter
	// hasTicks says that answer.From is set.
	hasTicks bool
}

type writeCount struct {
	ticks    int
	lastTick int64
}

func (t *systemTally) read() error {
	t.pair = t.recording.past.NewPair()
	defer t.pair.Close()
	t.counter = census.NewChangeCounter(t.pair)
	t.reset()
	restart := func() {
		t.noteForgotten()
		t.reset()
	}
	return t.walk.Forward(t.timeline, restart, t.add)
}

func (t *systemTally) reset() {
	t.answer = Systems{Counted: t.defined.World.EachSystem, List: make([]System, len(t.defined.Systems))}
	t.times = make([][]time.Duration, len(t.defined.Systems))
	t.writes = make([]map[census.Field]writeCount, len(t.defined.Systems))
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
	if !counts {
		return t.cursor.Read(m, func(*snapshot.Snapshot) error {
			t.addTimes(m, t.cursor.Head.Times())
			return nil
		})
	}
	return past.ReadPair(t.pair, m, func() error {
		if err := t.movePair(before.Seq, m.Seq); err != nil {
			return err
		}
		t.addChanges(m, t.counter.Count())
		t.addTimes(m, t.pair.After.State().Times)
		t.isPlaced = true
		return nil
	})
}

// movePair moves the pair to two moments, by a delta if it can.
func (t *systemTally) movePair(before, after int64) error {
	isThere := t.isPlaced && t.pair.After.Moment() == before
	t.isPlaced = false
	if after != before+1 {
		return t.pair.Jump(before, after)
	}
	if !isThere {
		if err := t.pair.Jump(before, before); err != nil {
			return err
		}
	}
	err := t.pair.Step()
	if errors.Is(err, tape.ErrDamaged) {
		return t.pair.Jump(before, after) // a key may lead around the damage
	}
	return err
}

// addTimes adds the times of a tick that ends at a moment.
func (t *systemTally) addTimes(m past.Moment, times []tape.SystemTime) {
	if m.Kind != past.End && m.Kind != past.Gap {
		return
	}
	for _, ran := range times {
		if t.defined.SystemName(ran.System) != "" {
			t.times[ran.System-1] = append(t.times[ran.System-1], ran.Time)
		}
	}
}

// addChanges adds what the system that ends at a moment has done.
func (t *systemTally) addChanges(m past.Moment, changes census.Changes) {
	i := slices.Index(t.defined.Systems, m.System)
	system := &t.answer.List[i]
	system.Created += int64(changes.Created)
	system.Removed += int64(changes.Removed)
	system.Changed += int64(changes.Changed)
	if t.writes[i] == nil {
		t.writes[i] = map[census.Field]writeCount{}
	}
	for _, field := range changes.Written {
		count := t.writes[i][field]
		if count.ticks == 0 || count.lastTick != m.Tick { // a system may run several times in a tick
			t.writes[i][field] = writeCount{ticks: count.ticks + 1, lastTick: m.Tick}
		}
	}
}

func (t *systemTally) writesOf(system int) []Write {
	writes := []Write{}
	for field, count := range t.writes[system] {
		writes = append(writes, Write{Field: field.Path, Resource: field.Resource, Ticks: count.ticks})
	}
	slices.SortFunc(writes, func(a, b Write) int { return cmp.Compare(a.Field, b.Field) })
	return writes
}

// String returns a table of the systems, and one of their writes.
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
	text := fmt.Sprintf("ticks %d to %d\n%s", s.From, s.To, human.Table(rows, "lrrrrrr"))
	writes := [][]string{{"system", "ticks", "writes"}}
	for _, system := range s.List {
		writes = append(writes, system.writeRows()...)
	}
	if len(writes) > 1 {
		text += "\n\n" + human.Table(writes, "lrl")
	}
	return withLeftOut(text, s.LeftOut)
}

// writeRows returns the system's rows in the table of writes, the most frequent first. Fields that were written in
// equally many ticks share a row, as far as they fit.
func (s System) writeRows() [][]string {
	const width = 80
	writes := slices.Clone(s.Writes)
	slices.SortStableFunc(writes, func(a, b Write) int { return b.Ticks - a.Ticks })
	var rows [][]string
	for i, write := range writes {
		continues := i > 0 && writes[i-1].Ticks == write.Ticks
		if continues && len(rows[len(rows)-1][2])+len(write.Field) < width {
			rows[len(rows)-1][2] += ", " + write.Field
			continue
		}
		rows = append(rows, []string{s.Name, human.Count(write.Ticks), write.Field})
	}
	return rows
}
