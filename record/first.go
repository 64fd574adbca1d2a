package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/timing"
	"github.com/massdebug/massdebug/internal/subject"
)

// Onset is the result of [Recording.First].
type Onset struct {
	Where string `json:"where"`
	// From and To are the first and the last tick that were searched.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Found reports whether any tick matched. If so, Tick is the first such tick, and Matched counts
	// the entities that match at its end.
	Found   bool  `json:"found"`
	Tick    int64 `json:"tick,string"`
	Matched int   `json:"matched"`
	// System is the earliest system after which any of the Offenders began to match and kept matching.
	// It is empty if that is not known, for example without [Options.EachSystem].
	System string `json:"system"`
	// Offenders holds the first 10 matches by UID. A search that reads only counts and resources has
	// no Offenders: Matched is 1, and Values holds what the search reads.
	Offenders []debugcore.Offender `json:"offenders"`
	Values    []debugcore.Value    `json:"values,omitempty"`
	// Earlier reports that something already matched where the search started, so the real onset may
	// be earlier.
	Earlier bool `json:"earlier"`
	// Unfinished reports that the recording ends in the middle of Tick, as it does after a panic.
	Unfinished bool `json:"unfinished"`
	// LeftOut is as in [debugcore.Matches].
	LeftOut string `json:"left_out,omitempty"`
}

// First finds the first tick at whose end anything matches an expression, like a tripwire that is set
// after the fact. The expression is as for [debugcore.Debugger.Find]. First reads only the columns that
// the expression names.
func (r *Recording) First(ctx context.Context, where string) (Onset, error) {
	moments, c, err := r.beginQuestion()
	if err != nil {
		return Onset{}, err
	}
	ends := endsOfTicks(moments)
	if last := moments[len(moments)-1]; !last.endOfTick && r.hasEnded(last.tick) {
		ends = append(ends, last)
	}
	if len(ends) == 0 {
		return Onset{}, fmt.Errorf("tick %d is %w yet", moments[0].tick, ErrNoTick)
	}
	onset := Onset{Where: where, Offenders: []debugcore.Offender{}}
	ticksSearched := 0
	restart := func() { ticksSearched = 0 }
	err = r.walkForward(ctx, ends, restart, func(i int) error {
		lacksPrevious, err := c.countMatches(&onset, ends[i])
		if err != nil || lacksPrevious {
			return err
		}
		ticksSearched++
		isFirst := ticksSearched == 1
		if isFirst {
			onset.From = ends[i].tick
		}
		onset.To = ends[i].tick
		if !onset.Found {
			return nil
		}

		checkedBefore := false
		if isFirst {
			onset.Earlier, checkedBefore = r.mayMatchBefore(c, where)
		}
		matchedAtStart, err := c.describe(&onset, moments, ends[i])
		if err != nil {
			return err
		}
		if isFirst && !checkedBefore && matchedAtStart > 0 {
			onset.Earlier = true
		}
		return errStop
	})
	if err != nil {
		return Onset{}, err
	}
	if ticksSearched == 0 {
		return Onset{}, errors.New("no tick could be searched, since none has a previous one")
	}
	return onset, nil
}

// countMatches runs the onset's search at a moment, and sets its Matched, Found and LeftOut. It reports
// whether the search needs a previous tick that the recording lacks.
func (c *cursor) countMatches(onset *Onset, at moment) (bool, error) {
	lacksPrevious := false
	err := c.read(at.number, func(s *snapshot.Snapshot) error {
		program, err := c.workspace.Program(onset.Where)
		if err != nil {
			return err
		}
		lacksPrevious = program.LacksPrevious()
		onset.LeftOut = program.LeftOut
		onset.Matched, _, err = c.workspace.Finder.Find(s, c.workspace.Driver, program, 0)
		onset.Found = onset.Matched > 0
		return err
	})
	return lacksPrevious, err
}

// hasEnded reports whether an unfinished tick will go no further, because the recording is a file or the
// tick panicked. Otherwise the world is still running, and a later system may yet undo a match.
func (r *Recording) hasEnded(unfinished int64) bool {
	marks := r.player.Tape.Definitions().Marks
	panicked := func(m tape.Mark) bool { return m.Kind == tape.PanicMark && m.Tick == unfinished-1 }
	return r.file != nil || slices.ContainsFunc(marks, panicked)
}

// mayMatchBefore reports whether a search may already have matched before the cursor's tick. It runs the
// search on the previous tick if the recording has that tick, and checked says whether it did.
func (r *Recording) mayMatchBefore(c *cursor, where string) (mayMatch, checked bool) {
	oldest, _ := r.player.Tape.Span()
	forgotten := oldest > 0
	before, exists := c.tick.Previous()
	if !exists {
		return forgotten, false
	}
	err := c.read(before, func(s *snapshot.Snapshot) error {
		program, err := c.workspace.Program(where)
		if err != nil {
			return err
		}
		matched, _, err := c.workspace.Finder.Find(s, c.workspace.Driver, program, 0)
		mayMatch = matched > 0 || (program.LacksPrevious() && forgotten)
		return err
	})
	return mayMatch || err != nil, true
}

// describe fills in an onset's tick, offenders and system from the moment at which the search matched. It
// returns how many of the offenders already matched at the start of the tick.
func (c *cursor) describe(onset *Onset, moments []moment, found moment) (int, error) {
	if err := c.tick.GoTo(found.number); err != nil {
		return 0, err
	}
	table, err := c.Select(debugcore.Query{Where: onset.Where, Limit: loop.MaxOffenders})
	if err != nil {
		return 0, err
	}
	onset.Tick = found.tick
	onset.Unfinished = !found.endOfTick
	onset.Values = table.Values
	onset.Offenders = make([]debugcore.Offender, len(table.Rows))
	isMissing := func(v debugcore.Value) bool { return v.Type == "" }
	var suspects []*debugcore.Offender
	for i, row := range table.Rows {
		onset.Offenders[i] = debugcore.Offender{Entity: row.Entity, Values: slices.DeleteFunc(row.Values, isMissing)}
		suspects = append(suspects, &onset.Offenders[i])
	}
	if table.OfWorld {
		suspects = append(suspects, nil) // nil stands for the world as a whole
	}
	return c.blame(onset, moments[:slices.Index(moments, found)+1], suspects)
}

// blame finds the system after which each suspect began to match. It walks back from the last of the
// moments to the start of that tick, and blames a system for the suspects that did not match just before
// the system ran. It returns the number of suspects that are left when the walk ends.
func (c *cursor) blame(onset *Onset, moments []moment, suspects []*debugcore.Offender) (int, error) {
	onset.System = ""
	for _, at := range slices.Backward(moments) {
		if at.tick != onset.Tick || len(suspects) == 0 || !at.hasPrevious {
			break
		}
		matching, err := c.stillMatching(onset.Where, at.number-1, suspects)
		if err != nil {
			return 0, err
		}
		for _, suspect := range suspects {
			if slices.Contains(matching, suspect) {
				continue
			}
			onset.System = cmp.Or(at.system, onset.System)
			if suspect != nil {
				suspect.System = at.system
			}
		}
		suspects = matching
	}
	return len(suspects), nil
}

// stillMatching returns the suspects that match at the moment with the given number, which is within the
// tick or at its start. A nil suspect stands for the world as a whole.
func (c *cursor) stillMatching(
	where string, number int64, suspects []*debugcore.Offender,
) ([]*debugcore.Offender, error) {
	if err := c.tick.GoTo(number); err != nil {
		return nil, err
	}
	if !c.tick.Partial {
		c.tick.AsStart()
	}
	var matching []*debugcore.Offender
	err := c.workspace.Read(loop.Search, func(s *snapshot.Snapshot) error {
		program, err := c.workspace.Program(where)
		if err != nil {
			return err
		}
		for _, suspect := range suspects {
			var hit search.Hit
			alive := true
			if suspect != nil {
				hit, alive, err = subject.Of(suspect.Entity).Locate(c.workspace, s)
				if err != nil {
					return err
				}
			}
			if alive && program.Holds(s, c.workspace.Driver, hit) {
				matching = append(matching, suspect)
			}
		}
		return nil
	})
	return matching, err
}

// String returns a line for the tick, and one for each offender.
func (o Onset) String() string {
	where := printable.Clean(o.Where)
	lines := []string{fmt.Sprintf("no tick from %d to %d matches %s", o.From, o.To, where)}
	when := fmt.Sprintf("tick %d%s", o.Tick, timing.After(o.System))
	if len(o.Offenders) > 0 {
		lines[0] = fmt.Sprintf("%s: %s matched %s", when, human.Count(o.Matched), where)
	} else if o.Found {
		lines[0] = when + ": " + where
	}
	for _, value := range o.Values {
		lines = append(lines, printable.Clean("  "+value.Name+" = "+value.Text))
	}
	for _, offender := range o.Offenders {
		line := "  " + offender.String()
		if offender.System != o.System {
			line += timing.After(offender.System)
		}
		lines = append(lines, line)
	}
	if more := o.Matched - len(o.Offenders); more > 0 && len(o.Offenders) > 0 {
		lines = append(lines, "  and "+human.Count(more)+" more")
	}
	if o.Earlier {
		lines = append(lines, "it matched from the start, so it may have begun earlier")
	}
	if o.Unfinished {
		lines = append(lines, "the recording ends before that tick does, so a later system might have put it right")
	}
	if o.LeftOut != "" {
		lines = append(lines, printable.Clean(o.LeftOut))
	}
	return strings.Join(lines, "\n")
}
