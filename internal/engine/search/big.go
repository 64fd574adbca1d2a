package search

import (
	"go/token"
	"math"
	"math/big"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// bigNumber is a math/big field. It loads as the nearest float64.
type bigNumber struct{ snapshot.Field }

// bigCost is the work, in bytes, that is charged for reading one big number, which may be long.
const bigCost = 8 << 10

func (o operand) isBig() bool {
	_, ok := o.number.(*bigNumber)
	return ok
}

func (*bigNumber) format() kernel.Format { return kernel.Float64 }

func (n *bigNumber) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	column := e.Column(n.Component)
	for i := range rows.All() {
		value := n.At(column, first+i)
		if !value.Exists() || !e.hasTimeFor(bigCost) {
			rows.Remove(i)
			continue
		}
		if exact, sign := value.Big(); exact == nil {
			out.Floats()[i] = math.Inf(sign)
		} else {
			out.Floats()[i], _ = exact.Float64()
		}
	}
}

// bigComparison compares a big number exactly with another, or with constant if right is nil.
type bigComparison struct {
	left, right *bigNumber
	op          token.Token
	constant    *big.Rat
}

func newBigComparison(left operand, op token.Token, right operand) condition {
	c := &bigComparison{op: op}
	c.left, _ = left.number.(*bigNumber)
	c.right, _ = right.number.(*bigNumber)
	if c.right == nil {
		c.constant, _ = new(big.Rat).SetString(right.constant.ExactString())
	}
	return c
}

func (c *bigComparison) narrow(e *evaluator, rows *kernel.Bits) {
	left := e.Column(c.left.Component)
	always(left.Present()).narrow(e, rows)
	rows.Keep(func(row int) bool { return e.hasTimeFor(bigCost) && c.holds(e, c.left.At(left, row), row) })
}

func (c *bigComparison) holds(e *evaluator, left types.Value, row int) bool {
	if !left.Exists() {
		return false
	}
	if c.right == nil {
		rounded := exactNumber{finite: left.RoundToBig(c.constant)}
		return satisfies(exactOf(left).compare(rounded), c.op)
	}
	right := c.right.At(e.Column(c.right.Component), row)
	return right.Exists() && satisfies(exactOf(left).compare(exactOf(right)), c.op)
}

// exactNumber is a rational number or an infinity.
type exactNumber struct {
	finite   *big.Rat // nil for an infinity
	infinity int      // the sign of an infinity, or 0
}

func exactOf(v types.Value) exactNumber {
	finite, sign := v.Big()
	if finite == nil {
		return exactNumber{infinity: sign}
	}
	return exactNumber{finite: finite}
}

func (a exactNumber) compare(b exactNumber) int {
	if a.finite == nil || b.finite == nil {
		return a.infinity - b.infinity
	}
	return a.finite.Cmp(b.finite)
}
