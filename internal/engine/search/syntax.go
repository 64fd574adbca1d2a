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

// source is a parsed expression that is within the limits.
type source struct {
	text  string
	tree  ast.Expr
	depth int
	base  int // the token.Pos of the first byte
	// comments lists those that start with //.
	comments []word
}

func parse(text string) (source, error) {
	files := token.NewFileSet()
	s := source{text: text, base: files.Base()}
	if len(text) > maxBytes {
		message := fmt.Sprintf("the expression has %d bytes, over the limit of %d", len(text), maxBytes)
		return s, s.errorAt(maxBytes, message)
	}
	if strings.TrimSpace(text) == "" {
		return s, s.errorAt(0, "the expression is empty")
	}
	line, comments := translate(text)
	s.comments = comments
	var err error
	s.tree, err = parser.ParseExprFrom(files, "", line, parser.SkipObjectResolution)
	var list scanner.ErrorList
	if errors.As(err, &list) && len(list) > 0 {
		offset, message := explainSyntaxError(text, list[0].Pos.Offset, list[0].Msg)
		return s, s.errorAt(offset, message)
	}
	if err != nil {
		return s, s.errorAt(0, err.Error())
	}
	s.restoreOperators()
	err = s.measureDepth(s.tree, 0)
	return s, err
}

// measureDepth sets s.depth, and fails if it is over the limit. Each operator, call and pair of
// parentheses is one level, and so is a whole chain such as a || b || c.
func (s *source) measureDepth(e ast.Expr, depth int) error {
	var parts []ast.Expr
	switch e := e.(type) {
	case *ast.ParenExpr:
		parts = []ast.Expr{e.X}
	case *ast.UnaryExpr:
		parts = []ast.Expr{e.X}
	case *ast.CallExpr:
		parts = e.Args
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr, *ast.TypeAssertExpr:
		return s.measurePath(e, depth)
	case *ast.BinaryExpr:
		parts = []ast.Expr{e.X, e.Y}
		if e.Op == token.LAND || e.Op == token.LOR {
			parts = chain(nil, e, e.Op)
		}
	default:
		return nil
	}
	depth++
	if depth > maxDepth {
		return s.errorf(e, "the expression is nested deeper than the limit of %d", maxDepth)
	}
	s.depth = max(s.depth, depth)
	for _, part := range parts {
		if err := s.measureDepth(part, depth); err != nil {
			return err
		}
	}
	return nil
}

// measurePath is measureDepth for a path. It may start at a call, as in prev(x).Y, and each index is one level.
func (s *source) measurePath(e ast.Expr, depth int) error {
	start, steps := splitPath(e)
	for _, step := range steps {
		index, ok := step.(*ast.IndexExpr)
		if !ok {
			continue
		}
		if err := s.measureDepth(&ast.ParenExpr{Lparen: index.Lbrack, X: index.Index}, depth); err != nil {
			return err
		}
	}
	return s.measureDepth(start, depth)
}

// chain appends the terms a, b and c of the expression "a op b op c".
func chain(terms []ast.Expr, e ast.Expr, op token.Token) []ast.Expr {
	if binary, ok := e.(*ast.BinaryExpr); ok && binary.Op == op {
		return append(chain(terms, binary.X, op), binary.Y)
	}
	return append(terms, e)
}

// isName reports whether an expression is an identifier, optionally followed by fields and indices.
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

// textOfSteps returns the text of the steps that follow a call: ".Y" for prev(x).Y.
func (s *source) textOfSteps(call ast.Expr, steps []ast.Expr) string {
	if len(steps) == 0 {
		return ""
	}
	return strings.TrimLeft(s.text[s.offset(call.End()):s.offset(steps[len(steps)-1].End())], ") ")
}

func (s *source) errorAt(offset int, message string) error {
	before := s.text[:min(offset, len(s.text))]
	return &Error{Column: 1 + utf8.RuneCountInString(before), Message: printable.Clean(message)}
}

// errorf returns an error at the start of an expression. It wraps the argument of a %w verb.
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
