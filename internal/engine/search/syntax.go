package search

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// The limits of an expression.
const (
	maxBytes = 4096
	maxDepth = 64
)

// source is a parsed expression within the limits.
type source struct {
	text  string
	tree  ast.Expr
	depth int
	base  int // the token.Pos of the first byte
}

func parse(text string) (source, error) {
	files := token.NewFileSet()
	s := source{text: text, base: files.Base()}
	if len(text) > maxBytes {
		return s, s.errorAt(maxBytes, fmt.Sprintf("the expression has %d bytes, over the limit of %d", len(text), maxBytes))
	}
	if strings.TrimSpace(text) == "" {
		return s, s.errorAt(0, "the expression is empty")
	}
	var err error
	s.tree, err = parser.ParseExprFrom(files, "", onOneLine(text), parser.SkipObjectResolution)
	if list := (scanner.ErrorList{}); errors.As(err, &list) && len(list) > 0 {
		return s, s.errorAt(explainSlip(text, list[0].Pos.Offset, list[0].Msg))
	} else if err != nil {
		return s, s.errorAt(0, err.Error())
	}
	return s, s.measure(s.tree, 0)
}

// measure finds the depth. Each operator, call and pair of parentheses is a level, but a chain
// such as a || b || c is one.
func (s *source) measure(e ast.Expr, depth int) error {
	var parts []ast.Expr
	switch e := e.(type) {
	case *ast.ParenExpr:
		parts = []ast.Expr{e.X}
	case *ast.UnaryExpr:
		parts = []ast.Expr{e.X}
	case *ast.CallExpr:
		parts = e.Args
	case *ast.SelectorExpr, *ast.IndexExpr: // of a call, perhaps
		owners, _ := stepsOf(e)
		return s.measure(owners[0], depth)
	case *ast.BinaryExpr:
		parts = []ast.Expr{e.X, e.Y}
		if e.Op == token.LAND || e.Op == token.LOR {
			parts = chain(nil, e, e.Op)
		}
	default:
		return nil
	}
	if depth++; depth > maxDepth {
		return s.errorf(e, "the expression is nested deeper than the limit of %d", maxDepth)
	}
	s.depth = max(s.depth, depth)
	for _, part := range parts {
		if err := s.measure(part, depth); err != nil {
			return err
		}
	}
	return nil
}

// chain appends the terms of a op b op c.
func chain(terms []ast.Expr, e ast.Expr, op token.Token) []ast.Expr {
	if binary, ok := e.(*ast.BinaryExpr); ok && binary.Op == op {
		return append(chain(terms, binary.X, op), binary.Y)
	}
	return append(terms, e)
}

// isName reports whether an expression is a name with any fields and indices after it.
func isName(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.SelectorExpr:
		return isName(e.X)
	case *ast.IndexExpr:
		return isName(e.X)
	case *ast.IndexListExpr:
		return isName(e.X)
	}
	_, ok := e.(*ast.Ident)
	return ok
}

func (s *source) offset(pos token.Pos) int { return min(max(int(pos)-s.base, 0), len(s.text)) }

func (s *source) textOf(e ast.Expr) string { return s.text[s.offset(e.Pos()):s.offset(e.End())] }

func (s *source) errorAt(offset int, message string) error {
	return &Error{Column: 1 + utf8.RuneCountInString(s.text[:min(offset, len(s.text))]), Message: printable.Clean(message)}
}

// errorf keeps the cause that a %w names.
func (s *source) errorf(at ast.Expr, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	fault := s.errorAt(s.offset(at.Pos()), err.Error())
	if cause := errors.Unwrap(err); cause != nil {
		return causedError{fault, cause}
	}
	return fault
}

func (s *source) operatorErrorf(e *ast.BinaryExpr, format string, args ...any) error {
	return s.errorAt(s.offset(e.OpPos), fmt.Sprintf(format, args...))
}
