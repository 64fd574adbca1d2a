package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// firstFinder holds the state of one call of First.
type firstFinder struct {
	*question
	onset Onset

	// searched counts the moments that have been searched, and searchedInRun those of lastRun.
	searched, searchedInRun int
	lastRun                 int
	// reached says that some moment was a candidate, even if it could not be searched.
	reached bool
}

func (f *firstFinder) find() error {
	restart := func() {
		f.noteForgotten()
		f.searched = 0
	}
	if err := f.walk.Forward(f.timeline, restart, f.tryEnd); err != nil {
		return err
	}
	if !f.reached {
		first, _ := f.timeline.First()
		return fmt.Errorf("tick %d is %w yet", first.Tick, ErrNoTick)
	}
	if f.searched == 0 {
		return errors.New("no tick could be searched, since none has a previous one")
	}
	if f.onset.Found || !f.recording.past.Player.Tape.Definitions().World.EachSystem {
		return nil
	}
	return f.walk.Forward(f.timeline, f.noteForgotten, f.tryBetweenSystems)
}

// isEnd reports whether a moment is one at which a tripwire was checked, or the last of a tick that will go no
// further. A tick that is still running does not count, since a later system may yet put a match right.
func (f *firstFinder) isEnd(m past.Moment) bool {
	switch m.Stage {
	case past.Running:
		return m.Kind == past.Panic
	case past.Starting:
		return !m.Within && f.timeline.Ticks().Has(m)
	}
	return m.Kind.EndsTick() || m.Kind == past.Panic || !m.Within
}

func (f *firstFinder) tryEnd(m past.Moment) error {
	if !f.isEnd(m) {
		return nil
	}
	f.reached = true
	matched, searched, err := f.count(m)
	if err != nil || !searched {
		return err
	}
	f.noteSearched(m)
	if matched == 0 {
		return nil
	}
	fromStart, err := f.describe(m)
	if err == nil && f.searchedInRun == 1 {
		err = f.lookEarlier(m, fromStart)
	}
	return cmp.Or(err, past.ErrStop)
}

func (f *firstFinder) tryBetweenSystems(m past.Moment) error {
	if f.isEnd(m) || m.Stage == past.Running || m.Stage == past.Starting {
		return nil
	}
	matched, _, err := f.count(m)
	if err != nil || matched == 0 {
		return err
	}
	f.onset.Transient = true
	_, err = f.describe(m)
	f.onset.Unfinished = false
	return cmp.Or(err, past.ErrStop)
}

// count returns the number of matches at a moment, or false if the search lacks a previous tick there.
func (f *firstFinder) count(m past.Moment) (matched int, searched bool, err error) {
	c := f.cursor
	err = c.Read(m, func(s *snapshot.Snapshot) error {
		program, err := c.Program(f.onset.Where)
		if err != nil {
			return err
		}
		matched, _, err = c.Finder.Find(s, c.Driver, program, 0)
		searched = !program.LacksPrevious()
		if searched {
			f.omitted.Add(program.Omissions()...)
		}
		return err
	})
	return matched, searched, err
}

func (f *firstFinder) noteSearched(m past.Moment) {
	if f.searched == 0 {
		f.onset.From = m.Tick
		f.onset.Runs = 0
	}
	if f.searched == 0 || m.Run != f.lastRun {
		f.onset.Runs++
		f.lastRun = m.Run
		f.searchedInRun = 0
	}
	f.onset.To = m.Tick
	f.searched++
	f.searchedInRun++
}

// lookEarlier is for a match at the first moment that was searched in a run. It tries the tick before, which may
// be the starting state or lie outside the range. fromStart says that the match is older than the tick's systems.
func (f *firstFinder) lookEarlier(m past.Moment, fromStart bool) error {
	oldest, _ := f.recording.past.Player.Tape.Span()
	forgotten := oldest > 0
	before, hasBefore := f.timeline.MadeFrom(f.timeline.Steps(m)[0])
	if !hasBefore || m.Previous == tape.NoMoment {
		f.onset.Earlier = forgotten || fromStart
		return nil
	}
	matched, searched, err := f.count(before)
	trimmed := f.recording.past.Player.Tape.Definitions().World.LacksEarlier
	f.onset.Earlier = err != nil || matched > 0 || !searched && (forgotten || trimmed)
	if matched == 0 || !fromStart || before.Stage != past.Starting || !f.timeline.Has(before) {
		return nil
	}
	f.onset.From = before.Tick
	f.onset.Earlier, err = f.describe(before)
	return err
}

// describe fills in the onset for a moment that matches. It reports whether some offender matched before the
// first system of that tick.
func (f *firstFinder) describe(m past.Moment) (fromStart bool, err error) {
	head := f.recording.past.Playhead(m)
	head.Names = f.cursor.Head.Names
	d, err := f.recording.debuggerOn(head)
	if err != nil {
		return false, err
	}
	table, err := d.Select(debugcore.Query{Where: f.onset.Where, Limit: loop.MaxOffenders})
	if err != nil {
		return false, err
	}
	offenders, err := f.offendersAt(m)
	if err != nil {
		return false, err
	}
	blame, err := f.cursor.Blame(f.timeline, f.onset.Where, m, offenders)
	if err != nil {
		return false, err
	}
	o := &f.onset
	o.Found = true
	o.Run = f.runOf(m)
	o.Tick = m.Tick
	o.Step = m.Step
	o.Matched = table.Matched
	o.System = blame.System
	o.Values = table.Values
	o.Unfinished = m.Stage != past.Finished && m.Stage != past.Starting
	o.Offenders = make([]debugcore.Offender, len(table.Rows))
	for i, row := range table.Rows {
		lacks := func(v debugcore.Value) bool { return v.Type == "" }
		o.Offenders[i] = debugcore.Offender{
			Entity: row.Entity,
			Values: slices.DeleteFunc(row.Values, lacks),
			System: blame.Systems[i],
		}
	}
	if err := f.findMissedWrites(m, offenders); err != nil {
		return false, err
	}
	return blame.FromStart, f.findStatements(m, offenders)
}

// findMissedWrites fills in the onset's Missed. In the middle of a tick, the usual writer may be yet to run.
func (f *firstFinder) findMissedWrites(m past.Moment, offenders []snapshot.Identity) error {
	o := &f.onset
	o.Missed = nil
	if !m.Kind.EndsTick() || !f.recording.past.Player.Tape.Definitions().World.EachSystem {
		return nil
	}
	missed, err := f.cursor.MissedWrites(f.timeline, o.Where, m, offenders)
	if errors.Is(err, tape.ErrForgotten) {
		return nil
	}
	for _, write := range missed {
		field := write.Field.String()
		i := slices.IndexFunc(o.Missed, func(w MissedWrite) bool { return w.System == write.System && w.Field == field })
		if i < 0 {
			i = len(o.Missed)
			o.Missed = append(o.Missed, MissedWrite{System: write.System, Field: field})
		}
		if write.Entity >= 0 {
			o.Missed[i].Entities = append(o.Missed[i].Entities, o.Offenders[write.Entity].Entity)
		}
	}
	return err
}

// offendersAt returns the first matches at a moment, in the order in which Select lists them.
func (f *firstFinder) offendersAt(m past.Moment) ([]snapshot.Identity, error) {
	c := f.cursor
	var offenders []snapshot.Identity
	err := c.Read(m, func(s *snapshot.Snapshot) error {
		program, err := c.Program(f.onset.Where)
		if err != nil {
			return err
		}
		_, hits, err := c.Finder.Find(s, c.Driver, program, loop.MaxOffenders)
		for _, hit := range hits {
			offenders = append(offenders, s.IdentityAt(hit.Table, hit.Row))
		}
		if program.OfWorld {
			offenders = append(offenders, snapshot.Identity{})
		}
		return err
	})
	return offenders, err
}
