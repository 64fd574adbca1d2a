// Package writes tells what each system did in a recording: which values it wrote, which entities it created and
// removed, and which components it added and took away.
//
//   - To go through a recording's moments, use a [Reader].
//   - To see what one of them changed, look at its [Step].
//   - To compare the rows of two worlds in another way, use a [Pairing].
//
// Every value of a world belongs to a [Site], such as Health.Current or Route.Points[*].X, and is one word. A step
// lists, for each site, the values that were written, those that appeared and those that vanished. So code that
// reads steps needs to know nothing of types, tables, lists or references.
//
// A delta says which bytes differ, so only those are compared. But it pairs rows, and an ECS moves its rows. So the
// entities that have moved are paired first, by their handles.
package writes

import (
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Step is the changes between two moments. It is valid until the reader moves on. Several goroutines may read it
// at once.
type Step struct {
	Before, After *snapshot.Snapshot
	// Fresh means that there is no moment before: everything has appeared. Such a world comes as several steps, the
	// first of which has Restart set.
	Fresh, Restart bool
	// Retyped means that the world's types are not those of the step before.
	Retyped bool
	// Subjects lists whose values have changed. The first is the [World].
	Subjects []Subject
	// Moved is the index after the subjects that were created or removed, or have changed their row.
	Moved int32
	// Changes has an element for each site that has any.
	Changes []*Changes

	reader *Reader
	places []place
}

// World is the subject that has the resources.
const World = 0

// Subject is an entity, and where it is before and after a step.
type Subject struct {
	Handle        ecs.Handle
	Before, After Row
}

// Row is a row of a table. The Table is negative if there is no such row.
type Row struct{ Table, Row int32 }

// NoRow is the row of an entity that does not exist.
var NoRow = Row{Table: -1}

// Exists reports whether there is such a row.
func (r Row) Exists() bool { return r.Table >= 0 }

// Created reports whether the step made the entity.
func (s *Subject) Created() bool { return s.Handle != 0 && !s.Before.Exists() }

// Removed reports whether the step removed the entity.
func (s *Subject) Removed() bool { return s.Handle != 0 && !s.After.Exists() }

// Changes is what a step did at one site.
type Changes struct {
	*Site
	// A value appears with its entity, its component or its element of a list, and has no Old. One that vanishes has
	// no New.
	Written, Appeared, Vanished []Write

	isListed bool // in the step's Changes
}

// Write is the change of one value.
type Write struct {
	// Subject is an index into the step's Subjects.
	Subject int32
	// place is the element or the reference that the value is in, as an index into the step's places. It is 0 for
	// a value in the component itself.
	place    int32
	Old, New Value
}

// Value is a handle for a [Link] or a [Key], an offset for [Storage], a hash for [Text], and otherwise the bits of a float64.
type Value uint64

// Number returns a number as a Value.
func Number(x float64) Value { return Value(math.Float64bits(x)) }

// Float returns the number in a Value.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v)) }

// Of returns the changes at a site, which may be empty.
func (s *Step) Of(site *Site) *Changes { return s.reader.changes[site.ID] }

// Stayed reports whether a subject has the same components before and after the step.
func (s *Step) Stayed(subject int32) bool {
	if subject >= s.Moved || subject == World {
		return true
	}
	e := &s.Subjects[subject]
	return e.Before.Exists() && e.After.Exists() &&
		s.Before.Tables[e.Before.Table].Mask == s.After.Tables[e.After.Table].Mask
}
