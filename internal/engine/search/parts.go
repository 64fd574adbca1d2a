package search

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"strings"
)

// This file takes the text of an expression apart, for callers that give its parts a meaning.

// CutWhere splits "value where condition" at the word, unless that is a field or in quotes. With
// nothing after the word it cuts nothing, so that the value is refused.
func CutWhere(text string) (value, condition string) {
	if !strings.Contains(text, "where") { // scanning allocates
		return text, ""
	}
	var words scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	words.Init(file, []byte(text), nil, 0)
	for last := token.PERIOD; last != token.EOF; {
		at, kind, word := words.Scan()
		if kind == token.IDENT && word == "where" && last != token.PERIOD {
			if condition = strings.TrimSpace(text[file.Offset(at)+len(word):]); condition != "" {
				return strings.TrimSpace(text[:file.Offset(at)]), condition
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

// Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Tests returns, in order, the conditions that an expression joins with &&, || and !. It returns none
// if the text does not parse.
func Tests(text string) (tests []Span) {
	s, err := parse(text)
	if err != nil {
		return nil
	}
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
