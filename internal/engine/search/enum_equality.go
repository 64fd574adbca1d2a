package search

import (
	"go/token"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// String may give one name to several values, as its default case does. So == and != with such a name test for all
// of them, and it has no number for an order or for arithmetic.

// stringName is a name that String has given to a value of a field.
type stringName struct {
	text     string
	field    snapshot.Field
	glossary glossary
}

// values returns the values that have been met with the name, in ascending order.
func (n *stringName) values() []uint64 {
	var values []uint64
	for _, entry := range n.glossary.entries {
		if entry.name == n.text {
			values = append(values, entry.value)
		}
	}
	return values
}

// metName compiles a name that some value has had.
func (c *compiler) metName(name *stringName, use nameUse) operand {
	g := name.glossary
	values := name.values()
	lowest := values[0]
	// A flag's name is still one mask if String ignores other bits.
	lacksLowest := func(value uint64) bool { return value&lowest != lowest }
	if use.needsValue && len(values) > 1 || use.asFlag && slices.ContainsFunc(values, lacksLowest) {
		c.unseenNames.Addf(omit.UnknownValue, "several values of %s have the name %q, so write a number",
			name.field, name.text)
		return use.unknown()
	}
	if use.needsValue && len(g.entries) < maxVocabulary {
		c.watch(name.field, g, name.text, false) // for a second value with the name
	}
	named := enumConstant(g.typ, lowest)
	named.stringName = name
	return named
}

// compareWithName compiles "value == name" or "value != name", with the name on either side. It returns nil for any
// other comparison.
func (c *compiler) compareWithName(value operand, op token.Token, other operand) condition {
	if value.stringName != nil {
		value, other = other, value
	}
	name := other.stringName
	if name == nil || value.number == nil || !isEquality(op) {
		return nil
	}

	g := name.glossary
	var terms []condition
	for _, named := range name.values() {
		terms = append(terms, c.compare(value, op, enumConstant(g.typ, named)))
	}
	byValue := allOf(terms).simplified()
	if op == token.EQL && len(terms) > 1 {
		byValue = anyOf(terms)
	}
	stored, isStored := value.number.(*storedNumber)
	isID := len(g.entries) >= maxVocabulary // whose names are taken to be distinct
	if !isStored || value.field == nil || isID {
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
