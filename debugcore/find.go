package debugcore

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Matches is the result of [Debugger.Find].
type Matches struct {
	// Matched counts every match, however many are listed.
	Matched int `json:"matched"`
	// Entities holds the first matches, sorted by UID and then by index.
	Entities []Entity `json:"entities"`
	// LeftOut says what the search could not check, or is empty. That may be data which may not be read (see
	// [WithOpen] and [WithClosed]) or was not recorded, a previous tick that was not kept, or a name that no
	// value has had.
	LeftOut string `json:"left_out,omitempty"`
	// Unread reports that a match may have been missed for a reason that you did not choose: private, locked
	// or shared data, a name that looks misspelt or whose value is unknown, an integer that overflowed, too
	// few ticks for held, or a link in a resource. It is not set for the lack of a previous tick.
	Unread bool `json:"unread,omitempty"`
	// Unseen reports that the search names something that has not occurred so far: the name of an enum's
	// value, a field or a type in an interface, or a UID.
	Unseen bool `json:"-"`
	// OfWorld reports that the search reads only resources and totals, and so is true or false for
	// the world as a whole. Matched is then 1 or 0, and Entities is empty.
	OfWorld bool `json:"of_world,omitempty"`
}

var unreadKinds = []omit.Kind{
	omit.Private, omit.Locked, omit.MisspeltName, omit.UnknownValue, omit.FewTicks, omit.Overflow, omit.InResource,
}

// SearchError is an error in a search expression.
type SearchError struct {
	// Column is where the error is in the expression, in characters, counting from 1.
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (e *SearchError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Find counts the entities that match an expression in Go's syntax, and lists the first limit of
// them in UID order. With a limit of 0 it only counts. For example:
//
//	Health.Current < 0 && !has(Dying)
//	nan(Locating.Location) || len(Moving.Current) > 2000
//	LootRuntime.State == Expired
//	AgentState.Sleeping && Name.Text == "Bob"
//	len(Position - prev(Position)) > 10
//
// A comparison is false for an entity that lacks the component. An error in the expression is
// returned as a [*SearchError]. The whole language is in docs/reference/search.md.
//
// On a live world, run a search that uses prev after [Debugger.Tick]. The first call only starts
// saving the values that prev needs, and says so in LeftOut. From then on each Tick reads the world to
// save them, for the 16 latest such expressions, until one has gone unused for 1,000 ticks.
// It holds two ticks of those values, with 8 to 16 bytes more for each entity. If the clock repeats, the next
// tick looks back at the last repeat.
//
// An expression is compiled once, and running it again allocates nothing, unless it reads maps or big
// numbers, or an integer in it outgrows 64 bits. The list of entities belongs to the debugger, and is
// valid until the next call of Find.
func (d *Debugger) Find(where string, limit int) (Matches, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Matches, error) {
		if limit < 0 {
			return Matches{}, fmt.Errorf("the limit of a search is %d; it must be 0 or more", limit)
		}
		program, err := d.workspace.Program(where)
		if err != nil {
			return Matches{}, exportError(err)
		}
		matched, hits, err := d.workspace.Finder.Find(s, d.workspace.Driver, program, limit)
		if err != nil {
			return Matches{}, err
		}
		if d.found == nil {
			d.found = []Entity{} // not a nil slice, which would be null in JSON
			d.workspace.OnDrop = func() { d.found = nil }
		}
		d.found = slices.Grow(d.found[:0], len(hits))
		for _, hit := range hits {
			d.found = append(d.found, Entity(inspect.EntityAt(s, hit)))
		}
		return Matches{
			Matched:  matched,
			Entities: d.found,
			LeftOut:  program.LeftOut(),
			Unread:   slices.ContainsFunc(unreadKinds, program.Omissions().Has),
			Unseen:   program.Omissions().Has(omit.UnseenName),
			OfWorld:  program.OfWorld,
		}, nil
	})
}

// filter compiles the Where setting. For "" it returns a nil filter, which passes every entity.
func (d *Debugger) filter(where string) (scan.Filter, error) {
	if where == "" {
		return nil, nil
	}
	program, err := d.workspace.Program(where)
	if err != nil {
		return nil, fmt.Errorf("setting Where: %w", exportError(err))
	}
	return program, nil
}

// exportError converts an error in a search expression to the public type [*SearchError].
func exportError(err error) error {
	return search.Export(err, func(fault *search.Error) error { return (*SearchError)(fault) })
}
