package debugcore

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Matches is the result of [Debugger.Find].
type Matches struct {
	// Matched counts every match, however many are listed.
	Matched int `json:"matched"`
	// Entities holds the first matches by UID, and then by index.
	Entities []Entity `json:"entities"`
	// LeftOut says what was not searched since it may not be read (see [WithOpen]), or that there is no
	// previous tick to compare with.
	LeftOut string `json:"left_out,omitempty"`
	// OfWorld reports that the search reads only resources and counts. It is then true or false once:
	// Matched is 1 or 0, and there are no Entities.
	OfWorld bool `json:"of_world,omitempty"`
}

func leftOutOf(program *search.Program) string {
	if program.LacksPrevious() {
		return noPrevious
	}
	return program.LeftOut
}

const (
	forLackOfPrevious = ", as there is no previous tick; a live world keeps one from now on"
	noPrevious        = "nothing was searched" + forLackOfPrevious
)

// SearchError is a fault in a search expression.
type SearchError struct {
	// Column counts characters from 1.
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (e *SearchError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Find counts the entities that match an expression in Go's syntax, and lists the first limit of
// them by UID; with a limit of 0 it only counts. For example:
//
//	Health.Current < 0 && !has(Dying)
//	nan(Locating.Location) || len(Moving.Current) > 2000
//	LootRuntime.State == Expired
//	AgentState.Sleeping && Name.Text == "Bob"
//	len(Position - prev(Position)) > 10
//
// A comparison on a component that an entity lacks is false. A fault in the expression is a
// [*SearchError]. The whole language is in docs/search.md.
//
// On a live world, call a search of the previous tick after [Debugger.Tick]. The first call only
// starts to keep the values that it names, and says so in LeftOut.
//
// An expression is compiled once; running it again allocates nothing. The list belongs to the
// debugger, and is valid until the next call of Find.
func (d *Debugger) Find(where string, limit int) (Matches, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Matches, error) {
		program, matched, hits, err := d.find(s, where, limit)
		if err != nil {
			return Matches{}, err
		}
		if d.reader.Results == nil {
			d.reader.Results = &[]Entity{} // [] in JSON
		}
		entities := d.reader.Results.(*[]Entity)
		*entities = slices.Grow((*entities)[:0], len(hits))
		for _, hit := range hits {
			*entities = append(*entities, Entity(inspect.EntityAt(s, hit)))
		}
		return Matches{matched, *entities, leftOutOf(program), program.OfWorld}, nil
	})
}

func (d *Debugger) find(s *snapshot.Snapshot, where string, limit int) (program *search.Program, matched int, hits []search.Hit, err error) {
	if limit < 0 {
		return nil, 0, nil, fmt.Errorf("the limit of a search is %d; it must be 0 or more", limit)
	}
	if program, err = d.reader.Program(where); err != nil {
		return nil, 0, nil, exportError(err)
	}
	matched, hits, err = d.reader.Finder.Find(s, d.reader.Driver, program, limit)
	return program, matched, hits, err
}

// filter compiles the setting Where, of which "" passes everything.
func (d *Debugger) filter(where string) (scan.Filter, error) {
	if where == "" {
		return nil, nil
	}
	program, err := d.reader.Program(where)
	if err != nil {
		return nil, fmt.Errorf("setting Where: %w", exportError(err))
	}
	return program, nil
}

// exportError gives a fault in an expression the type that users can ask for.
func exportError(err error) error {
	return search.Export(err, func(fault *search.Error) error { return (*SearchError)(fault) })
}
