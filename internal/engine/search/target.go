package search

import (
	"go/ast"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compiles the step from a link to a component of its target, as in Errand.Stall.Depot.

// linkedRelation is a relation of the entity that a link leads to.
type linkedRelation struct {
	link     snapshot.Field
	relation *snapshot.Component
}

// isRelation reports whether a field is a whole relation, which stands for its target.
func (c *compiler) isRelation(f snapshot.Field) bool {
	_, isLinked := c.linkedRelations[f.Component]
	return f.Text == "" && (f.Component.Relation || isLinked)
}

// shownFor returns the field to print for f. A relation of a link's target prints as its own target, if it has no
// fields to print.
func (c *compiler) shownFor(f snapshot.Field) snapshot.Field {
	_, isLinked := c.linkedRelations[f.Component]
	if isLinked && f.Text == "" && len(f.Type.Members) == 0 {
		return c.targetOf(f)
	}
	return f
}

// isLink reports whether the only argument of a call is an entity field or a relation.
func (c *compiler) isLink(arguments []ast.Expr) bool {
	if len(arguments) != 1 {
		return false
	}
	f, err := c.peek(arguments[0])
	return err == nil && (c.isRelation(f) || operandOf(f).isEntity())
}

// targetOf returns a field that links to the target of a relation.
func (c *compiler) targetOf(relation snapshot.Field) snapshot.Field {
	component := relation.Component
	if linked, ok := c.linkedRelations[component]; ok {
		return c.computeAddresses(component.Name, types.Handle, linked.fillTargets)
	}
	return c.compute(component.Name, types.Handle, func(e *evaluator, _ *kernel.Bits, scratch *columnScratch) ecs.Column {
		if !e.Column(component).Present() {
			return ecs.Column{}
		}
		cell := ecs.Column{Base: scratch.cells().Base}
		*kernel.At[ecs.Handle](cell, 0) = e.Snapshot.Storage.Target(e.Table, component.ID)
		return cell
	})
}

func (r linkedRelation) fillTargets(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
	s := e.Snapshot
	cells := scratch.cells()
	return e.mapRows(&r.link, rows, scratch, func(link types.Value, row int) types.Value {
		owner := link.Handle()
		if !isAlive(s, owner) || !s.Get(owner, r.relation).Present() {
			return types.Value{}
		}
		*kernel.At[ecs.Handle](cells, row) = s.Storage.TargetOf(owner, r.relation.ID)
		return types.Handle.At(cells, row)
	})
}

func isAlive(s *snapshot.Snapshot, entity ecs.Handle) bool {
	return entity != 0 && entity != nobody && s.Storage.Alive(entity)
}

// stepFromLink compiles the steps that name a component of a link's target. A relation's own fields come before
// its target's components, and an entity's private fields after them.
func (c *compiler) stepFromLink(f snapshot.Field, steps []ast.Expr) (snapshot.Field, []ast.Expr, error) {
	name := lastPartOf(steps[0])
	own, ownErr := c.extend(f, steps[0], c.textOf(name))
	isRelation := c.isRelation(f)
	if ownErr == nil && isRelation {
		return own, steps[1:], nil
	}
	found, used, err := c.componentNamed(name, steps[1:], c.schema.Field)
	switch {
	case err != nil && ownErr == nil:
		return own, steps[1:], nil
	case err != nil && isRelation && len(types.Names(f.Type)) > 0:
		return f, nil, ownErr
	case err != nil:
		return f, nil, err
	case found.Component.Resource:
		return f, nil, c.errorf(name, "%s is a resource, not a component of the entity that %s links to", found, f)
	}
	c.noteField(f)
	link := f.Inner()
	if isRelation {
		link = c.targetOf(f)
	}
	component := found.Component
	target := c.computeAddresses(f.String()+"."+component.Name, component.Type, componentOfTarget(link, component))
	if component.Relation {
		c.linkedRelations[target.Component] = linkedRelation{link: link, relation: component}
	}
	return target, steps[1+used:], nil
}

// componentOfTarget fills a column with a component of each row's target. Each step is a cache miss, so it takes
// one step for a whole stretch of rows before the next.
func componentOfTarget(link snapshot.Field, component *snapshot.Component) columnFiller {
	return func(e *evaluator, rows *kernel.Bits, scratch *columnScratch) ecs.Column {
		column := e.Column(link.Component)
		if !column.Present() {
			return ecs.Column{}
		}
		n := e.N
		if column.Stride == 0 {
			n = 1
		}
		targets := kernel.SliceOf[ecs.Handle](scratch.cells(), n)
		readLinks(&link, column, rows, targets)
		addresses := scratch.noAddresses(n)
		for first := 0; first < n; first += kernel.LaneCount {
			end := min(first+kernel.LaneCount, n)
			e.Snapshot.GetEach(targets[first:end], component, addresses[first:end])
			e.Kernels.PrefetchEach(addresses[first:end].Column(), end-first)
		}
		if column.Stride == 0 {
			return ecs.Column{Base: addresses.Column().Base}
		}
		return addresses.Column()
	}
}

// readLinks sets targets to the links of some rows, and to none for the others.
func readLinks(link *snapshot.Field, column ecs.Column, rows *kernel.Bits, targets []ecs.Handle) {
	if column.Stride == 0 {
		rows = &onlyFirstRow
	}
	if link.Direct() && column.Stride != 0 && rows.Count() == len(targets) {
		kernel.Gather(kernel.ColumnOf(targets), kernel.Field(column, link.Offset()), link.Type.Size, len(targets))
		return
	}
	clear(targets)
	for row := range rows.All() {
		if v := link.At(column, row); v.Exists() && v.Handle() != nobody {
			targets[row] = v.Handle()
		}
	}
}

var onlyFirstRow = kernel.Bits{1}
