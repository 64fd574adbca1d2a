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

// Onset is the answer of [Recording.First].
type Onset struct {
	Where string `json:"where"`
	// From and To are the first and the last tick that were searched.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Found says that there is such a Tick, and Matched counts the entities that match at its end.
	Found   bool  `json:"found"`
	Tick    int64 `json:"tick,string"`
	Matched int   `json:"matched"`
	// System is the earliest after which any of the Offenders began to match, and went on matching. It
	// is empty if that is not known, as without [Options.EachSystem].
	System string `json:"system"`
	// Offenders holds the first 10 matches by UID. A search of counts and resources alone matches
	// once, and has Values instead.
	Offenders []debugcore.Offender `json:"offenders"`
	Values    []debugcore.Value    `json:"values,omitempty"`
	// Earlier says that some matched from the start of the search, and so perhaps before it.
	Earlier bool `json:"earlier"`
	// Unfinished says that the recording ends in the middle of Tick, as it does after a panic.
	Unfinished bool `json:"unfinished"`
	// LeftOut is as in [debugcore.Matches].
	LeftOut string `json:"left_out,omitempty"`
}

// First is a tripwire after the fact. It finds the first tick at whose end anything matches an
// expression, as for [debugcore.Debugger.Find]. It reads only the columns that are named.
func (r *Recording) First(ctx context.Context, where string) (Onset, error) {
	moments, c, err := r.begin()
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
	onset, searched := Onset{Where: where, Offenders: []debugcore.Offender{}}, 0
	var found moment
	err = r.forward(ctx, ends, func() { searched = 0 }, func(i int) error {
		var lacksPrevious bool
		err := c.read(ends[i].number, func(s *snapshot.Snapshot) error {
			program, err := c.reader.Program(where)
			if err != nil {
				return err
			}
			onset.LeftOut, lacksPrevious = program.LeftOut, program.LacksPrevious()
			onset.Matched, _, err = c.reader.Finder.Find(s, c.reader.Driver, program, 0)
			onset.Found = onset.Matched > 0
			return err
		})
		if err != nil || lacksPrevious {
			return err
		}
		if searched++; searched == 1 {
			onset.From = ends[i].tick
		}
		if found, onset.To = ends[i], ends[i].tick; !onset.Found {
			return nil
		}
		asked := false
		if searched == 1 {
			onset.Earlier, asked = r.mayMatchBefore(c, where)
		}
		left, err := c.describe(&onset, moments, found)
		if err != nil {
			return err
		}
		onset.Earlier = onset.Earlier || searched == 1 && !asked && left > 0
		return errEnough
	})
	if err == nil && searched == 0 {
		err = errors.New("no tick could be searched, since none has a previous one")
	}
	if err != nil {
		return Onset{}, err
	}
	return onset, nil
}

// hasEnded reports whether a tick in progress will go no further. In a world that runs on, a later
// system may yet put right what matches now.
func (r *Recording) hasEnded(unfinished int64) bool {
	marks := r.player.Tape.Definitions().Marks
	return r.file != nil || slices.ContainsFunc(marks, func(m tape.Mark) bool { return m.Kind == tape.PanicMark && m.Tick == unfinished-1 })
}

// mayMatchBefore is for a match in the first tick that was searched. It asks the tick before the
// cursor's, if that is there.
func (r *Recording) mayMatchBefore(c *cursor, where string) (may, asked bool) {
	oldest, _ := r.player.Tape.Span()
	forgotten := oldest > 0
	before, exists := c.tick.Previous()
	if !exists {
		return forgotten, false
	}
	err := c.read(before, func(s *snapshot.Snapshot) error {
		program, err := c.reader.Program(where)
		if err != nil {
			return err
		}
		matched, _, err := c.reader.Finder.Find(s, c.reader.Driver, program, 0)
		may = matched > 0 || program.LacksPrevious() && forgotten
		return err
	})
	return may || err != nil, true
}

// describe fills in an onset. It returns how many matched at the start of the tick.
func (c *cursor) describe(onset *Onset, moments []moment, found moment) (left int, err error) {
	if err := c.tick.GoTo(found.number); err != nil {
		return 0, err
	}
	table, err := c.Select(debugcore.Query{Where: onset.Where, Limit: loop.MaxOffenders})
	if err != nil {
		return 0, err
	}
	onset.Tick, onset.Unfinished, onset.Values = found.tick, !found.endOfTick, table.Values
	onset.Offenders = make([]debugcore.Offender, len(table.Rows))
	var suspects []*debugcore.Offender
	for i, row := range table.Rows {
		onset.Offenders[i] = debugcore.Offender{Entity: row.Entity, Values: slices.DeleteFunc(row.Values, func(v debugcore.Value) bool { return v.Type == "" })}
		suspects = append(suspects, &onset.Offenders[i])
	}
	if table.OfWorld {
		suspects = append(suspects, nil)
	}
	return c.blame(onset, moments[:slices.Index(moments, found)+1], suspects)
}

// blame walks back from the last moment to the start of its tick. It settles each suspect at the moment
// before which it does not match, and returns how many are left.
func (c *cursor) blame(onset *Onset, moments []moment, suspects []*debugcore.Offender) (left int, err error) {
	onset.System = ""
	for _, at := range slices.Backward(moments) {
		if at.tick != onset.Tick || len(suspects) == 0 || !at.follows {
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
			if onset.System = cmp.Or(at.system, onset.System); suspect != nil {
				suspect.System = at.system
			}
		}
		suspects = matching
	}
	return len(suspects), nil
}

// stillMatching returns the suspects that match at a moment in the tick, or at its start. One that is
// nil stands for the world.
func (c *cursor) stillMatching(where string, number int64, suspects []*debugcore.Offender) (matching []*debugcore.Offender, err error) {
	if err := c.tick.GoTo(number); err != nil {
		return nil, err
	}
	if !c.tick.Partial {
		c.tick.AsStart()
	}
	err = c.reader.Read(loop.Search, func(s *snapshot.Snapshot) error {
		program, err := c.reader.Program(where)
		for i := 0; i < len(suspects) && err == nil; i++ {
			var hit search.Hit
			alive := true
			if suspects[i] != nil {
				hit, alive, err = subject.Of(suspects[i].Entity).Locate(c.reader, s)
			}
			if alive && program.Holds(s, c.reader.Driver, hit) {
				matching = append(matching, suspects[i])
			}
		}
		return err
	})
	return matching, err
}

// String returns a line for the tick, and one for each offender.
func (o Onset) String() string {
	where := printable.Clean(o.Where)
	lines := []string{fmt.Sprintf("no tick from %d to %d matches %s", o.From, o.To, where)}
	if when := fmt.Sprintf("tick %d%s", o.Tick, timing.After(o.System)); len(o.Offenders) > 0 {
		lines[0] = fmt.Sprintf("%s: %s matched %s", when, human.Count(o.Matched), where)
	} else if o.Found {
		lines[0] = when + ": " + where
	}
	for _, value := range o.Values {
		lines = append(lines, printable.Clean("  "+value.Name+" = "+value.Text))
	}
	for _, offender := range o.Offenders {
		if lines = append(lines, "  "+offender.String()); offender.System != o.System {
			lines[len(lines)-1] += timing.After(offender.System)
		}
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
