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

// The limits for one component or resource.
const (
	maxTextBytes = 64 << 10 // the length of its text
	maxNodes     = 2048     // the nodes in its tree, including the root
)

// The limits on the work of one call.
const (
	maxSortedEntries = 1 << 20 // of maps
	// After maxNodesInAll nodes, each further component or resource gets at most minNodes.
	maxNodesInAll = 16 << 10
	minNodes      = 64
)

// inspector builds the nodes for one call.
type inspector struct {
	snapshot *snapshot.Snapshot
	printer  types.Printer
	nodes    int // the number of nodes built so far
	// maxElements is how many elements of one list or map get a node.
	maxElements int
}

func newInspector(s *snapshot.Snapshot) *inspector {
	in := &inspector{snapshot: s, maxElements: maxElements}
	in.printer.MarksDead = true
	in.printer.NamesHeld = true
	in.printer.Allow(maxSortedEntries)
	return in
}

// allowance returns how many nodes the next component or resource may have.
func (in *inspector) allowance() int {
	remaining := maxNodesInAll - in.nodes
	return min(maxNodes, max(remaining, minNodes))
}

// Components returns every component of a live entity, sorted by name.
func Components(s *snapshot.Snapshot, entity ecs.Handle) []Node {
	in := newInspector(s)
	var values []Node
	for _, c := range s.Components {
		if s.Get(entity, c).Present() {
			values = append(values, in.treeOf(entity, c.Whole(), in.allowance()))
		}
	}
	return sortedByName(values)
}

// Tree returns a field of a live entity or of a resource as at most limit nodes, all of which one list or map may
// take. It reports false if the field's component is absent.
func Tree(s *snapshot.Snapshot, entity ecs.Handle, f snapshot.Field, limit int) (Node, bool) {
	if !s.Get(entity, f.Component).Present() {
		return Node{}, false
	}
	in := newInspector(s)
	in.maxElements = limit
	return in.treeOf(entity, f, limit), true
}

// TreeOfValue is like [Tree], for any value of the snapshot.
func TreeOfValue(s *snapshot.Snapshot, name string, v types.Value, limit int) Node {
	in := newInspector(s)
	in.maxElements = limit
	return in.tree(name, v, maxTextBytes, limit)
}

func (in *inspector) treeOf(entity ecs.Handle, f snapshot.Field, maxNodes int) Node {
	v := f.At(in.snapshot.Get(entity, f.Component), 0)
	if f.Text != "" || !f.Component.Relation {
		return in.tree(f.String(), v, maxTextBytes, maxNodes)
	}
	relation := in.tree(f.String(), v, maxTextBytes, maxNodes-1) // the target may take one node
	return in.withTarget(relation, entity, f.Component)
}

// Resources returns the resources that the world holds, sorted by name.
func Resources(s *snapshot.Snapshot) []Node {
	in := newInspector(s)
	var values []Node
	for _, c := range s.Resources {
		if v := c.Type.At(s.Resource(c), 0); v.Exists() {
			values = append(values, in.tree(c.Name, v, maxTextBytes, in.allowance()))
		}
	}
	return sortedByName(values)
}

func sortedByName(values []Node) []Node {
	slices.SortFunc(values, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	return values
}

// Fields returns a one-line node for each of the fields that a live entity or a resource has.
func Fields(s *snapshot.Snapshot, entity ecs.Handle, fields []snapshot.Field) []Node {
	in := newInspector(s)
	var values []Node
	for _, f := range fields {
		if column := s.Get(entity, f.Component); column.Present() {
			values = append(values, in.field(f, column, 0, entity))
		}
	}
	return values
}

// Column returns a one-line node of a field for each hit. The node is zero if the entity lacks the
// field's component.
func Column(s *snapshot.Snapshot, f snapshot.Field, hits []search.Hit) []Node {
	in := newInspector(s)
	values := make([]Node, len(hits))
	for i, hit := range hits {
		if column := s.Column(hit.Table, f.Component); column.Present() {
			values[i] = in.field(f, column, hit.Row, s.Storage.Entity(hit.Table, hit.Row))
		}
	}
	return values
}

// Computed is like Column, for the value of a search expression. The program must be prepared.
func Computed(s *snapshot.Snapshot, driver *scan.Driver, value *search.Program, hits []search.Hit) ([]Node, error) {
	in := newInspector(s)
	values := make([]Node, len(hits))
	err := value.Show(s, driver, hits, func(i int, v types.Value) { values[i] = in.leaf("", v, briefBytes) })
	return values, err
}

func (in *inspector) field(f snapshot.Field, column ecs.Column, row int, entity ecs.Handle) Node {
	value := in.leaf(f.String(), f.At(column, row), briefBytes)
	if f.Text == "" && f.Component.Relation {
		return in.withTarget(value, entity, f.Component)
	}
	return value
}

// Offender is an entity that matched a search, with the fields that the search reads.
type Offender struct {
	Entity Entity
	Values []Node
}

// Offenders describes some matches of a program.
func Offenders(s *snapshot.Snapshot, program *search.Program, hits []search.Hit) []Offender {
	in := newInspector(s)
	offenders := make([]Offender, len(hits))
	for i, hit := range hits {
		offender := &offenders[i]
		offender.Entity = EntityAt(s, hit)
		for _, f := range program.Fields {
			if column := s.Column(hit.Table, f.Component); column.Present() {
				entity := s.Storage.Entity(hit.Table, hit.Row)
				offender.Values = append(offender.Values, in.field(f, column, hit.Row, entity))
			}
		}
		offender.Values = in.appendDerived(offender.Values, program, &hit)
	}
	return offenders
}

// OfWorld returns the values that a program reads and that are the same for every entity, such as the
// fields of resources.
func OfWorld(s *snapshot.Snapshot, program *search.Program) []Node {
	in := newInspector(s)
	var values []Node
	for _, f := range program.Fields {
		if !f.Component.Resource || !f.Component.Registered {
			continue
		}
		if column := s.Resource(f.Component); column.Present() {
			values = append(values, in.leaf(f.String(), f.At(column, 0), briefBytes))
		}
	}
	return in.appendDerived(values, program, nil)
}

func (in *inspector) appendDerived(values []Node, program *search.Program, hit *search.Hit) []Node {
	program.Derived(in.snapshot, hit, func(r search.Reading) {
		value := in.leaf(r.Name, r.Value, briefBytes)
		if r.Path != "" {
			value.Text += " at " + printable.Clean(r.Path)
		}
		values = append(values, value)
	})
	return values
}

// withTarget adds a relation's target to its node. If the relation has no fields, the target becomes
// its text. Otherwise the target goes before the text, and is added as one more field.
func (in *inspector) withTarget(relation Node, entity ecs.Handle, c *snapshot.Component) Node {
	storage := in.snapshot.Storage
	text, link := in.link(storage.TargetOf(entity, c.ID))
	relation.Link = link
	if relation.Text == "{}" {
		relation.Text = text
		return relation
	}
	relation.Text = text + " " + relation.Text
	target := Node{Name: "(target)", Type: entityTypeOf(in.snapshot), Text: text, Link: link}
	relation.Fields = append(relation.Fields, target)
	return relation
}

// link returns the text for a handle, and the entity if it is alive.
func (in *inspector) link(handle ecs.Handle) (string, *Entity) {
	text := string(types.AppendEntity(nil, in.snapshot.Storage, handle))
	switch {
	case handle == 0:
		return text, nil
	case !in.snapshot.Storage.Alive(handle):
		return text + types.DeadMark, nil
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
