package search

import (
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// An exhibit is a value that a program derives, and that is listed with a match beside the fields that it reads.
type exhibit struct {
	name      string
	perEntity bool
	// find returns the value for a one-row block, and its path if the name does not give that.
	find func(e *evaluator) (types.Value, string)
}

// show lists a value with each match. Inside a loop there is no single value, so it does nothing there.
func (c *compiler) show(x exhibit) {
	if c.element != nil {
		return
	}
	name := x.name
	for number := 2; c.isShown(x.name); number++ {
		x.name = name + " " + strconv.Itoa(number)
	}
	c.exhibits = append(c.exhibits, x)
}

func (c *compiler) isShown(name string) bool {
	return slices.ContainsFunc(c.exhibits, func(x exhibit) bool { return x.name == name })
}

// showField lists a field of a derived column with each match, once.
func (c *compiler) showField(f snapshot.Field) {
	if c.isShown(f.String()) {
		return
	}
	find := func(e *evaluator) (types.Value, string) { return f.At(e.Column(f.Component), 0), "" }
	c.show(exhibit{name: f.String(), perEntity: c.readsEntity(f.Component), find: find})
}

// showInAnyScope is showField for a total, which has one value even inside a loop.
func (c *compiler) showInAnyScope(f snapshot.Field) {
	element := c.element
	c.element = nil
	c.showField(f)
	c.element = element
}

// Reading is a value that an expression derives.
type Reading struct {
	Name  string
	Value types.Value
	// Path says where the value is, if the name does not. It is the one element that made any() true, say.
	Path string
}

// DerivedNames lists the names of all readings that [Program.Derived] may give.
func (p *Program) DerivedNames() []string {
	var names []string
	for _, x := range p.exhibits {
		names = append(names, x.name)
	}
	for _, k := range p.kept {
		if k.shown {
			names = append(names, k.column.Name)
		}
	}
	return names
}

// Derived calls visit with the values that a prepared program derives for an entity, and then with its previous
// values, in the order written. If hit is nil, it visits only the values that are the same for all entities.
func (p *Program) Derived(s *snapshot.Snapshot, hit *Hit, visit func(Reading)) {
	at := Hit{Table: noTable}
	if hit != nil {
		at = *hit
	}
	e := &p.evaluators[0]
	e.begin(p.blockOf(s, p.driver, at))
	defer e.end()
	for _, x := range p.exhibits {
		if hit == nil && x.perEntity {
			continue
		}
		if value, path := x.find(e); value.Exists() {
			visit(Reading{Name: x.name, Value: value, Path: path})
		}
	}
	for i, k := range p.kept {
		if k.shown && e.recalled[i].had.Has(0) {
			visit(Reading{Name: k.column.Name, Value: k.column.Type.At(e.Column(k.column), 0)})
		}
	}
}
