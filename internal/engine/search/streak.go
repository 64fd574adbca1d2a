package search

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxHeldTicks limits held(), since a question about one recorded tick reads that many before it.
const maxHeldTicks = 1_000_000

// A streak is held(condition, ticks). It keeps, for each entity, how many ticks in a row have ended with the
// condition true. So it needs only the previous tick, however many it asks for.
type streak struct {
	// test is the condition. If that looks back, test also needs the entity to have had a previous tick.
	test  condition
	ticks int64
	kept  *keptValue
}

func (c *compiler) held(call *ast.CallExpr) (condition, error) {
	ticks, err := c.ticksOf(call)
	if err != nil {
		return nil, err
	}
	if c.inPrev || c.inHeld {
		return nil, c.errorf(call, "held cannot be inside held, prev, changed, added or removed")
	}
	outer := c.scope
	c.perEntity = false // to find out whether the condition sets it
	c.element = nil
	c.lists = nil
	c.inHeld = true
	test, err := c.membershipTest(call.Args[0])
	c.inHeld = false
	k := newKept(nil, types.Int64, false)
	k.Shared = !c.perEntity
	c.perEntity = c.perEntity || outer.perEntity
	c.element = outer.element
	c.lists = outer.lists
	if err != nil {
		return nil, err
	}

	s := &streak{test: test, ticks: ticks}
	k.fill = s.fill
	k.isStreak = true
	s.kept, err = c.addKept(call, k, c.textOf(call))
	if err != nil {
		return nil, err
	}
	c.scalar = true
	needed := int(ticks) - 1
	if c.looksBackIn(call.Args[0]) {
		s.test = allOf{hadPrevious{s.kept}, test}
		needed++
	}
	if needed > c.ticksBack {
		c.ticksBack = needed
		c.fewTicks = omit.Omission{Kind: omit.FewTicks, Text: fmt.Sprintf(
			"held needs the %d ticks before this one, and fewer have been kept since the search began", needed)}
	}
	if ticks == 1 {
		return s.test, nil
	}
	before := operandOf(s.kept.column.Whole()).number
	return allOf{hadPrevious{s.kept}, c.compareWithConstant(before, token.GEQ, constant.MakeInt64(ticks-1)), s.test}, nil
}

// ticksOf returns the second argument of held.
func (c *compiler) ticksOf(call *ast.CallExpr) (int64, error) {
	if len(call.Args) != 2 || call.Ellipsis.IsValid() {
		return 0, c.errorf(call, "held takes a condition and a number of ticks, as in held(!changed(Position), 50)")
	}
	value, err := c.operand(call.Args[1])
	if err != nil {
		return 0, err
	}
	if value.constant != nil && value.isWhole() {
		ticks, fits := constant.Int64Val(constant.ToInt(value.constant))
		if fits && ticks >= 1 && ticks <= maxHeldTicks {
			return ticks, nil
		}
	}
	return 0, c.errorf(call.Args[1], "the number of ticks must be a constant from 1 to %d", maxHeldTicks)
}

// fill writes each row's streak as of this tick. The evaluator must have recalled the previous values.
func (s *streak) fill(e *evaluator, cells ecs.Column) {
	passed := e.borrowBits()
	passed.Fill(e.N)
	s.test.narrow(e, passed)
	had := &e.recalled[s.kept.index].had
	before := e.Column(s.kept.column)
	for row := range e.N {
		length := int64(kernel.OneIf(passed.Has(row)))
		if length > 0 && had.Has(row) {
			length = min(*kernel.At[int64](before, row)+1, s.ticks)
		}
		*kernel.At[int64](cells, row) = length
	}
	e.returnBits(1)
}
