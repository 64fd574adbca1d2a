// Package inspect describes single things in a snapshot for people: an entity and all of its
// components, the resources, the archetypes. Its results are copies, which outlive the snapshot.
package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The bounds on one component or resource.
const (
	wholeBytes = 64 << 10
	maxValues  = 2048 // itself included
)

// The bounds on the work of one call.
const (
	maxSortedEntries = 1 << 20 // of maps
	// Once so many Values are made, each further component or resource has minValues at most.
	maxValuesInAll, minValues = 16 << 10, 64
)

// inspector makes the values of one call.
type inspector struct {
	snapshot *snapshot.Snapshot
	printer  types.Printer
	values   int // made so far
}

func newInspector(s *snapshot.Snapshot) *inspector {
	in := &inspector{snapshot: s}
	in.printer.Allow(maxSortedEntries)
	return in
}

func (in *inspector) allowance() int { return min(maxValues, max(maxValuesInAll-in.values, minValues)) }

// Components returns every component of a live entity, sorted by name.
func Components(s *snapshot.Snapshot, entity ecs.Handle) []Value {
	in := newInspector(s)
	var values []Value
	for _, c := range s.Components {
		switch v := c.Type.At(s.Get(entity, c), 0); {
		case !v.Exists():
		case c.Relation:
			values = append(values, in.withTarget(in.tree(c.Name, v, wholeBytes, in.allowance()-1), entity, c))
		default:
			values = append(values, in.tree(c.Name, v, wholeBytes, in.allowance()))
		}
	}
	return sortedByName(values)
}

// Resources returns the resources that the world holds, sorted by name.
func Resources(s *snapshot.Snapshot) []Value {
	in := newInspector(s)
	var values []Value
	for _, c := range s.Resources {
		if v := c.Type.At(s.Resource(c), 0); v.Exists() {
			values = append(values, in.tree(c.Name, v, wholeBytes, in.allowance()))
		}
	}
	return sortedByName(values)
}

func sortedByName(values []Value) []Value {
	slices.SortFunc(values, func(a, b Value) int { return cmp.Compare(a.Name, b.Name) })
	return values
}

// Fields returns a line for each of some fields that a live entity has, or that the resources have.
func Fields(s *snapshot.Snapshot, entity ecs.Handle, fields []snapshot.Field) (values []Value) {
	in := newInspector(s)
	for _, f := range fields {
		if column := s.Get(entity, f.Component); column.Present() {
			values = append(values, in.field(f, column, 0, entity))
		}
	}
	return values
}

// Column returns a line for a field of each of some entities. It is zero for one that has none.
func Column(s *snapshot.Snapshot, f snapshot.Field, hits []search.Hit) []Value {
	in, values := newInspector(s), make([]Value, len(hits))
	for i, hit := range hits {
		if column := s.Column(hit.Table, f.Component); column.Present() {
			values[i] = in.field(f, column, hit.Row, s.Storage.Entity(hit.Table, hit.Row))
		}
	}
	return values
}

// Computed is Column for a prepared value.
func Computed(s *snapshot.Snapshot, driver *scan.Driver, value *search.Program, hits []search.Hit) ([]Value, error) {
	in, values := newInspector(s), make([]Value, len(hits))
	return values, value.Show(s, driver, hits, func(i int, v types.Value) { values[i] = in.leaf("", v, briefBytes) })
}

func (in *inspector) field(f snapshot.Field, column ecs.Column, row int, entity ecs.Handle) Value {
	value := in.leaf(f.String(), f.At(column, row), briefBytes)
	if f.Text == "" && f.Component.Relation {
		return in.withTarget(value, entity, f.Component)
	}
	return value
}

// Offender is an entity that matched a search, with the fields that the search reads.
type Offender struct {
	Entity Entity
	Values []Value
}

// Offenders describes some matches of a program.
func Offenders(s *snapshot.Snapshot, program *search.Program, hits []search.Hit) []Offender {
	in, offenders := newInspector(s), make([]Offender, len(hits))
	for i, hit := range hits {
		offenders[i].Entity = EntityAt(s, hit)
		for _, f := range program.Fields {
			if column := s.Column(hit.Table, f.Component); column.Present() {
				offenders[i].Values = append(offenders[i].Values, in.field(f, column, hit.Row, s.Storage.Entity(hit.Table, hit.Row)))
			}
		}
		offenders[i].Values = in.appendDerived(offenders[i].Values, program, &hit)
	}
	return offenders
}

// OfWorld returns what a program reads that is the same for every entity.
func OfWorld(s *snapshot.Snapshot, program *search.Program) (values []Value) {
	in := newInspector(s)
	for _, f := range program.Fields {
		if f.Component.Resource && f.Component.Registered && s.Resource(f.Component).Present() {
			values = append(values, in.leaf(f.String(), f.At(s.Resource(f.Component), 0), briefBytes))
		}
	}
	return in.appendDerived(values, program, nil)
}

func (in *inspector) appendDerived(values []Value, program *search.Program, hit *search.Hit) []Value {
	program.Derived(hit, func(r search.Reading) { values = append(values, in.leaf(r.Name, r.Value, briefBytes)) })
	return values
}

// withTarget shows a relation's target as its value, or as one more field if it has others.
func (in *inspector) withTarget(relation Value, entity ecs.Handle, c *snapshot.Component) Value {
	storage := in.snapshot.Storage
	text, link := in.link(storage.TargetOf(entity, c.ID))
	if relation.Link = link; relation.Text == "{}" {
		relation.Text = text
		return relation
	}
	relation.Text = text + " " + relation.Text
	relation.Fields = append(relation.Fields, Value{Name: "(target)", Type: entityTypeOf(in.snapshot), Text: text, Link: link})
	return relation
}

// DeadMark ends the text of a link to an entity that is not alive.
const DeadMark = " (dead)"

func (in *inspector) link(handle ecs.Handle) (text string, target *Entity) {
	switch text = string(types.AppendEntity(nil, in.snapshot.Storage, handle)); {
	case handle == 0:
		return text, nil
	case !in.snapshot.Storage.Alive(handle):
		return text + DeadMark, nil
	}
	return text, new(EntityOf(in.snapshot, handle))
}

func entityTypeOf(s *snapshot.Snapshot) string {
	if recording := s.Catalog.Recording; recording != nil {
		_, name, _ := strings.Cut(recording.EntityType, " ") // after the package's path
		return printable.Clean(name)
	}
	return s.Storage.HandleType().String()
}
