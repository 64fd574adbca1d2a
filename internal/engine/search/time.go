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

// timeLayouts are tried in turn. One without a zone is in UTC.
var timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

func parseTime(text string) (t time.Time, ok bool) {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(strings.TrimSpace(text), " ", "T", 1)); err == nil {
			return t, true
		}
	}
	return t, false
}

func (o operand) isDuration() bool {
	return o.duration || o.field != nil && o.field.Followed().Type.Role == types.Duration
}

// givesDuration goes by the units: a duration over a duration is a plain number.
func givesDuration(left operand, op token.Token, right operand) bool {
	switch a, b := left.isDuration(), right.isDuration(); op {
	case token.MUL:
		return a != b
	case token.QUO:
		return a && !b
	default:
		return a || b
	}
}

// instant is a time in a field, or else a constant, and an offset from that.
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

// combineTimes compiles the difference of two times, or a time moved by a constant.
func (c *compiler) combineTimes(e *ast.BinaryExpr, left, right operand) (_ operand, err error) {
	if duration, fault := c.readAs(operand{duration: true}, right, e.Y); fault == nil {
		right = duration
	} else if e.Op == token.ADD {
		return operand{}, fault
	}
	if e.Op == token.SUB {
		left, right, err = c.readAsEachOther(e, left, right)
	}
	if e.Op == token.ADD && left.time == nil {
		left, right = right, left
	}
	var offset int64
	fits := right.constant != nil && right.kind() == numberKind
	if fits {
		offset, fits = constant.Int64Val(constant.ToInt(right.constant))
	}
	switch {
	case err != nil:
		return operand{}, err
	case e.Op == token.SUB && left.time != nil && right.time != nil:
		return operand{number: &elapsed{*left.time, *right.time}, duration: true}, nil
	case left.time != nil && fits && e.Op == token.SUB:
		offset = -offset
	case left.time == nil || !fits || e.Op != token.ADD:
		return operand{}, c.operatorErrorf(e, "a time takes - with another time, and + or - with a constant such as 5*time.Second")
	}
	moved := *left.time
	moved.offset += time.Duration(offset)
	return operand{time: &moved}, nil
}

// elapsed is the duration from one time to another.
type elapsed struct{ to, from instant }

func (*elapsed) format() kernel.Format { return types.Int64.Format() }

func (n *elapsed) load(e *evaluator, first int, rows *kernel.LaneSet, out *kernel.Lanes) {
	columnTo, columnFrom := n.to.column(e), n.from.column(e)
	for i := range rows.All() {
		to, hasTo := n.to.at(columnTo, first+i)
		from, hasFrom := n.from.at(columnFrom, first+i)
		if out[i] = uint64(to.Sub(from)); !hasTo || !hasFrom {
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
		if out.Floats()[i] = float64(t.Unix()) + float64(t.Nanosecond())/1e9; !ok {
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
