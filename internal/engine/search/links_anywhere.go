package search

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compiles links(), and dangling() without an argument, which look through all components.

// links compiles links(entity) and links(field, entity), the tests that an entity has a link to another.
func (c *compiler) links(call *ast.CallExpr) (condition, error) {
	const usage = "links takes an entity, as in links(#42), or a field and an entity, as in links(Squad, 7.0)"
	if len(call.Args) == 0 || len(call.Args) > 2 || call.Ellipsis.IsValid() {
		return nil, c.errorf(call, usage)
	}
	name := ast.Unparen(call.Args[len(call.Args)-1])
	ref, err := snapshot.ParseRef(c.textOf(name))
	if err != nil {
		return nil, c.errorf(name, usage)
	}
	target, err := c.addEntity(name, ref)
	if err != nil {
		return nil, err
	}
	target.asValue = true
	if len(call.Args) == 1 {
		return c.inAnyComponent(target), nil
	}
	value, err := c.wholeOperand(call.Args[0])
	if err != nil {
		return nil, err
	}
	if value.field == nil || !c.isRelation(*value.field) && !mayHoldLinks(value.field.Type) {
		return nil, c.errorf(call.Args[0], "%s holds no link", c.textOf(call.Args[0]))
	}
	return c.linkInside(*value.field, target), nil
}

// mayHoldLinks is like canHoldLinks, but also counts the parts that are left out.
func mayHoldLinks(t *types.Type) bool { return canHoldLinks(t) || len(danglingWalk.missedIn(t)) > 0 }

// linkInside compiles the test that a field has a link to a target, or a dangling link if the target is nil.
func (c *compiler) linkInside(f snapshot.Field, target *namedEntity) condition {
	c.scalar = true
	var terms anyOf
	if c.isRelation(f) {
		terms = append(terms, c.linkInside(c.targetOf(f), target))
	}
	if f.Type.Role == types.Entity && target != nil {
		return c.compare(operandOf(f), token.EQL, operandOf(target.column.Whole()))
	}
	kind := danglingWalk
	if target != nil {
		kind = linksWalk
	}
	w := c.addWalk(kind, f)
	w.target = target
	return append(terms, hasLinkInside{w})
}

// A linkHolder is a field that can hold links, and the test of those.
type linkHolder struct {
	field snapshot.Field
	test  condition
}

// inAnyComponent is linkInside for all components.
func (c *compiler) inAnyComponent(target *namedEntity) condition {
	c.perEntity = true
	var terms anyOf
	var holders []linkHolder
	for _, component := range c.schema.Components {
		for _, holder := range c.holdersIn(component, target) {
			terms = append(terms, holder.test)
			holders = append(holders, holder)
		}
	}
	c.show(exhibit{name: "link", perEntity: true, find: func(e *evaluator) (types.Value, string) {
		for _, holder := range holders {
			if holder.holds(e) {
				return holder.field.At(e.Column(holder.field.Component), 0), holder.field.String()
			}
		}
		return types.Value{}, ""
	}})
	for _, resource := range c.schema.Resources {
		for _, holder := range c.holdersIn(resource, target) {
			c.resourceLinks = append(c.resourceLinks, &resourceLink{linkHolder: holder, note: resourceNote(holder, target)})
		}
	}
	return terms
}

// holdersIn lists the fields of a component that can hold links.
func (c *compiler) holdersIn(component *snapshot.Component, target *namedEntity) []linkHolder {
	var holders []linkHolder
	add := func(f snapshot.Field) { holders = append(holders, linkHolder{f, c.linkInside(f, target)}) }
	if component.Relation {
		add(c.targetOf(component.Whole()))
	}
	var links []snapshot.Field
	for _, member := range component.Type.Members {
		f, err := component.Field(member.Name)
		if err == nil && member.Type.Role == types.Entity && component.Type.Role == types.Ordinary {
			links = append(links, f)
		}
	}
	// A link that is a field of its own is named, and the rest of the component is searched as a whole.
	isNotListed := func(p types.Part) bool { return p.Type.Role != types.Entity && mayLeadToLink(p.Type) }
	hasMore := countParts(component.Type, isEntityPart) > len(links) || countParts(component.Type, isNotListed) > 0
	for _, f := range links {
		add(f)
	}
	if mayHoldLinks(component.Type) && (hasMore || len(danglingWalk.missedIn(component.Type)) > 0) {
		add(component.Whole())
	}
	return holders
}

func isEntityPart(p types.Part) bool { return p.Type.Role == types.Entity }

func countParts(t *types.Type, counts func(types.Part) bool) (n int) {
	for _, part := range t.Parts {
		n += int(kernel.OneIf(counts(part)))
	}
	return n
}

// holds tests a one-row block.
func (h linkHolder) holds(e *evaluator) bool {
	row := e.borrowBits()
	defer e.returnBits(1)
	row.Fill(1)
	h.test.narrow(e, row)
	return !row.Empty()
}

// A resourceLink is a field of a resource that can hold links. It matches no entity, so the answer mentions it.
type resourceLink struct {
	linkHolder
	note  omit.Omission
	found bool // in the snapshot that the program was last prepared for
}

func resourceNote(holder linkHolder, target *namedEntity) omit.Omission {
	search := fmt.Sprintf("dangling(%s)", holder.field)
	if target != nil {
		search = fmt.Sprintf("links(%s, %s)", holder.field, target.ref)
	}
	return omit.Omission{Kind: omit.InResource, Text: "a resource has such a link too; search " + search}
}

func (p *Program) findResourceLinks(s *snapshot.Snapshot, driver *scan.Driver) {
	for _, link := range p.resourceLinks {
		e := &p.evaluators[0]
		e.enter(p.blockOf(s, driver, Hit{Table: noTable}))
		link.found = link.holds(e)
		e.end()
	}
}
