package search

import (
	"go/ast"
	"go/token"
)

// This file splits the text of an expression, for callers that interpret the parts themselves.

// Span is a range of byte offsets in a text. End is exclusive.
type Span struct{ Start, End int }

// ConditionSpans returns the spans of the conditions that an expression combines with &&, || and !, in order. It
// returns nil if the text does not parse.
func ConditionSpans(text string) []Span {
	s, err := parse(text)
	if err != nil {
		return nil
	}
	var tests []Span
	ast.Inspect(s.tree, func(node ast.Node) bool {
		switch e := node.(type) {
		case nil, *ast.ParenExpr:
			return true
		case *ast.UnaryExpr:
			if e.Op == token.NOT {
				return true
			}
		case *ast.BinaryExpr:
			if e.Op == token.LAND || e.Op == token.LOR {
				return true
			}
		}
		tests = append(tests, Span{s.offset(node.Pos()), s.offset(node.End())})
		return false
	})
	return tests
}
