package search

import (
	"go/token"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// String may give one name to several values, as its default case does. So == and != with such a name test for all
// of them.

// stringName is a name that String has given to a value of a field.
type stringName struct {
	text     string
	field    snapshot.Field
	glossary glossary
}

// compareWithName compiles "value == name" or "value != name", with the name on either side. It returns nil for any
// other comparison.
func (c *compiler) compareWithName(value operand, op token.Token, other operand) condition {
	if value.stringName != nil {
		value, other = other, value
	}
	name := other.stringName
	stored, isStored := value.number.(*storedNumber)
	if name == nil || !isStored || value.field == nil || !isEquality(op) {
		return nil
	}

	g := name.glossary
	var terms []condition
	for _, entry := range g.entries {
		if entry.name == name.text {
			terms = append(terms, c.compareWithConstant(stored, op, enumConstant(g.typ, entry.value).constant))
		}
	}
	byValue := allOf(terms).simplified()
	if op == token.EQL && len(terms) > 1 {
		byValue = anyOf(terms)
	}
	if len(g.entries) >= maxVocabulary { // the type is an ID, whose names are taken to be distinct
		return byValue
	}
	watch := c.watchOf(name.field, g)
	if watch == nil {
		return byValue
	}
	watch.oldBits = nil // any new value may have the name
	return &hasName{
		byValue: byValue,
		met:     g.met,
		number:  stored.Number,
		name:    name.text,
		negated: op == token.NEQ,
		watch:   watch,
	}
}

// hasName compares an enum of a live world with a name. Kernels decide the values that have been met. Any other is
// tested by its name, and is added to the vocabulary before the next pass.
type hasName struct {
	byValue condition
	met     *types.ValueSet
	number  *snapshot.Number
	name    string
	negated bool
	watch   *fieldWatch
}

func (c *hasName) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(c.number.Component)
	if !column.Present() {
		rows.Fill(0)
		return
	}
	unmet := e.borrowBits()
	defer e.returnBits(1)
	*unmet = *rows
	c.byValue.narrow(e, rows)
	e.RemoveValues(c.number, c.met, unmet)

	for row := range unmet.All() {
		bits, exists := c.number.Bits(column, row)
		if !exists || !e.hasTimeFor(types.EntryCost) {
			continue
		}
		c.watch.detected.Store(true)
		name, _ := c.number.Type.Enum.Name(c.number.Format.Widen(bits))
		switch {
		case name != c.name:
		case c.negated:
			rows.Remove(row)
		default:
			rows.Add(row)
		}
	}
}
