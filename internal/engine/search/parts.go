package search

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"strings"
)

// This file splits the text of an expression, for callers that interpret the parts themselves.

// CutWhere splits "value where condition" at the word "where", unless the word is a field name or is in
// quotes. If nothing follows the word, it returns the whole text as the value, which then fails to compile.
func CutWhere(text string) (value, condition string) {
	if !strings.Contains(text, "where") { // scanning allocates
		return text, ""
	}
	var words scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	words.Init(file, []byte(text), nil, 0)
	last := token.PERIOD // so that a leading "where" is taken as a name
	for last != token.EOF {
		at, kind, word := words.Scan()
		if kind == token.IDENT && word == "where" && last != token.PERIOD {
			offset := file.Offset(at)
			rest := strings.TrimSpace(text[offset+len(word):])
			if rest != "" {
				return strings.TrimSpace(text[:offset]), rest
			}
		}
		last = kind
	}
	return text, ""
}

// CutCall returns the function and the argument of text such as "max(x)", or else "" and the text.
func CutCall(text string) (function, argument string) {
	s, err := parse(text)
	if call, ok := s.tree.(*ast.CallExpr); ok && err == nil && len(call.Args) == 1 {
		return s.textOf(call.Fun), s.textOf(call.Args[0])
	}
	return "", text
}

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
