package search

import (
	"go/constant"
	"go/token"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// The conditions in this file have no form but to look at each row.

// text is a string in a field, or else a constant.
type text struct {
	field    schema.Field
	constant string
}

func newText(o operand) text {
	if o.field == nil {
		return text{constant: constant.StringVal(o.constant)}
	}
	return text{field: schema.Field{Fragment: o.field.Fragment, Path: o.field.Followed()}}
}

func (t *text) column(s *scan) ecs.Column {
	if t.field.Fragment == nil {
		return ecs.Column{}
	}
	return s.column(t.field.Fragment)
}

func (t *text) at(column ecs.Column, row int) (string, bool) {
	if t.field.Fragment == nil {
		return t.constant, true
	}
	if value := t.field.At(column.At(row)); value != nil {
		return *(*string)(value), true
	}
	return "", false
}

type textComparison struct {
	left  text
	op    token.Token
	right text
}

func (c *textComparison) narrow(s *scan, rows *view.Bits) {
	left, right := c.left.column(s), c.right.column(s)
	always(left.Present() && (right.Present() || c.right.field.Fragment == nil)).narrow(s, rows)
	for row := range rows.All() {
		a, hasA := c.left.at(left, row)
		b, hasB := c.right.at(right, row)
		if !hasA || !hasB || !satisfies(strings.Compare(a, b), c.op) {
			rows.Remove(row)
		}
	}
}

type nilTest struct {
	field schema.Field
	want  bool
}

func (c *nilTest) narrow(s *scan, rows *view.Bits) {
	column := s.column(c.field.Fragment)
	always(column.Present()).narrow(s, rows)
	for row := range rows.All() {
		value := c.field.At(column.At(row))
		if value == nil || field.ValueAt(c.field.Type, value).IsNil() != c.want {
			rows.Remove(row)
		}
	}
}

// linkAlive passes the entities whose entity field or relation leads to a live entity.
type linkAlive struct{ link *view.Link }

func (c linkAlive) narrow(s *scan, rows *view.Bits) {
	column := s.column(c.link.Fragment)
	always(column.Present()).narrow(s, rows)
	for row := range rows.All() {
		if !s.world.Storage.Alive(s.world.Follow(c.link, s.table, column.At(row))) {
			rows.Remove(row)
		}
	}
}
