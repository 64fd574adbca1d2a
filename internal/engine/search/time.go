package search

import (
	"go/ast"
	"go/constant"
	"go/token"
	"strings"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

var durationUnits = map[string]time.Duration{
	"time.Nanosecond": time.Nanosecond, "time.Microsecond": time.Microsecond, "time.Millisecond": time.Millisecond,
	"time.Second": time.Second, "time.Minute": time.Minute, "time.Hour": time.Hour,
}

// timeLayouts are tried in order. A time without a zone is in UTC.
var timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func (o operand) isDuration() bool {
	return o.duration || (o.field != nil && o.field.Followed().Type.Role == types.Duration)
}

// givesDuration reports whether "left op right" is a duration. It follows the units, so a duration divided
// by a duration is a plain number.
func givesDuration(left operand, op token.Token, right operand) bool {
	a, b := left.isDuration(), right.isDuration()
	switch op {
	case token.MUL:
		return a != b
	case token.QUO:
		return a && !b
	default:
		return a || b
	}
}

// instant is a time field or a constant time, plus an offset. For a constant, field has no Component.
type instant struct {
	field    snapshot.Field
	constant time.Time
	offset   time.Duration
}

func (t *instant) column(e *evaluator) ecs.Column { return e.columnUnlessConstant(t.field.Component) }

func (t *instant) at(column ecs.Column, row int) (time.Time, bool) {
	if t.field.Component == nil {
		return t.constant.Add(t.offset), true
	}
	if value := t.field.At(column, row); value.Exists() {
		return value.Instant().Add(t.offset), true
	}
	return time.Time{}, false
}

func (t *instant) plus(offset time.Duration) *instant {
	moved := *t
	moved.offset += offset
	return &moved
}

// combineTimes compiles the difference of two times, or a time plus or minus a constant duration.
func (c *compiler) combineTimes(e *ast.BinaryExpr, left, right operand) (operand, error) {
	// Quoted text on the right is first tried as a duration. After a minus it may also be a time.
	duration, err := c.parseQuoted(operand{duration: true}, right, e.Y)
	if err == nil {
		right = duration
	} else if e.Op == token.ADD {
		return operand{}, err
	}
	switch e.Op {
	case token.ADD:
		if left.time == nil {
			left, right = right, left
		}
		if offset, ok := right.nanoseconds(); ok && left.time != nil {
			return operand{time: left.time.plus(offset)}, nil
		}
	case token.SUB:
		left, right, err = c.parseQuotedOperands(e, left, right)
		if err != nil {
			return operand{}, err
		}
		if left.time != nil && right.time != nil {
			return operand{number: &elapsed{to: *left.time, from: *right.time}, duration: true}, nil
		}
		if offset, ok := right.nanoseconds(); ok && left.time != nil {
			return operand{time: left.time.plus(-offset)}, nil
		}
	}
	return operand{}, c.operatorErrorf(e,
		"a time takes - with another time, and + or - with a constant such as 5*time.Second")
}

// nanoseconds returns a constant as a duration. It fails unless the operand is a whole constant that fits.
func (o operand) nanoseconds() (time.Duration, bool) {
	if o.constant == nil || o.kind() != numberKind {
		return 0, false
	}
	n, fits := constant.Int64Val(constant.ToInt(o.constant))
	return time.Duration(n), fits
}

// elapsed is the duration from one time to another.
type elapsed struct{ to, from instant }

func (*elapsed) format() kernel.Format { return types.Int64.Format() }

func (n *elapsed) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	columnTo, columnFrom := n.to.column(e), n.from.column(e)
	for i := range rows.All() {
		to, hasTo := n.to.at(columnTo, first+i)
		from, hasFrom := n.from.at(columnFrom, first+i)
		out[i] = uint64(to.Sub(from))
		if !hasTo || !hasFrom {
			rows.Remove(i)
		}
	}
}

// unixSeconds is a time as a number to summarise or sort by.
type unixSeconds struct{ instant }

func (*unixSeconds) format() kernel.Format { return kernel.Float64 }

func (n *unixSeconds) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	column := n.column(e)
	for i := range rows.All() {
		t, ok := n.at(column, first+i)
		out.Floats()[i] = float64(t.Unix()) + float64(t.Nanosecond())/1e9
		if !ok {
			rows.Remove(i)
		}
	}
}

type timeComparison struct {
	left  instant
	op    token.Token
	right instant
}

func (c *timeComparison) narrow(e *evaluator, rows *kernel.Bits) {
	left, right := c.left.column(e), c.right.column(e)
	rows.Keep(func(row int) bool {
		a, hasA := c.left.at(left, row)
		b, hasB := c.right.at(right, row)
		return hasA && hasB && satisfies(a.Compare(b), c.op)
	})
}
