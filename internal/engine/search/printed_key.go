package search

import (
	"go/ast"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Some keys of maps are compared as they are printed. A key that is spelt in any other way would be in no map, and so
// give the zero value. This file finds the printed form of a constant key, or the mistake in it.

// printedKey returns the key of the map m that was typed as text.
func (c *compiler) printedKey(m snapshot.Field, key ast.Expr, text string) (string, error) {
	keyType := m.Type.Key
	switch {
	case keyType.Role == types.Duration:
		duration, err := time.ParseDuration(text)
		if err != nil {
			return "", c.errorf(key, `a key of %s is a duration, as in "1m30s", and %s is not`, m, c.textOf(key))
		}
		return duration.String(), nil
	case keyType.Enum != nil && keyType.IsInteger():
		return c.nameOfKey(m, key, text)
	case hasFixedForm(keyType) && !strings.Contains(text, printable.Ellipsis):
		form := string(types.AppendPrintedKey(nil, keyType.Zero()))
		if strings.Contains(form, printable.Ellipsis) {
			return text, nil
		}
		if shapeOf(text) != shapeOf(form) {
			return "", c.errorf(key, "a key of %s is a constant such as %s, or a field of the type %s", m, form, keyType)
		}
		return inForm(form, text), nil
	}
	return text, nil
}

// hasFixedForm reports whether all values of a type print alike, apart from their numbers, bools and texts.
func hasFixedForm(t *types.Type) bool {
	switch {
	case t.Role != types.Ordinary || t.Standard != types.NotStandard || t.Enum != nil:
		return false
	case t.Kind == reflect.Array:
		return hasFixedForm(t.Elem)
	case t.Kind != reflect.Struct:
		return t.Kind == reflect.String || t.IsScalar() && !t.IsComplex()
	}
	for _, m := range t.Members {
		if !hasFixedForm(m.Type) {
			return false
		}
	}
	return true
}

var printedConstant = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+]?\b(?:\d[\d.]*(?:e[-+]?\d+)?|Inf|NaN|true|false)\b`)

// shapeOf returns a printed value without its constants and its spaces.
func shapeOf(text string) string {
	return strings.Join(strings.Fields(printedConstant.ReplaceAllLiteralString(text, "?")), "")
}

// inForm puts the constants of a text into a printed value of the same shape.
func inForm(form, text string) string {
	constants := printedConstant.FindAllString(text, -1)
	return printedConstant.ReplaceAllStringFunc(form, func(string) string {
		next := constants[0]
		constants = constants[1:]
		if strings.Contains(next, ".") && !strings.ContainsAny(next, `"e`) { // 1.50 prints as 1.5
			return strings.TrimSuffix(strings.TrimRight(next, "0"), ".")
		}
		return next
	})
}

// nameOfKey is printedKey for an enum. It treats a name as it is treated beside an enum field.
func (c *compiler) nameOfKey(m snapshot.Field, key ast.Expr, name string) (string, error) {
	keyType := m.Type.Key
	g := c.vocabulary.glossaryOf(keyType)
	if value, ok := g.valueNamed(name); ok {
		printed, _ := keyType.Enum.Name(value)
		return printed, nil
	}
	keys := c.derive("a key of "+m.String(), keyType)
	c.mapsOfKeys[keys] = m
	_, err := c.unseenName(key, keys.Whole(), g, nameUse{})
	return name, err
}

// surveyOfValues is like surveyOf, but the column may also stand for the keys of a map.
func (c *compiler) surveyOfValues(column *snapshot.Component, test condition) survey {
	m, isOfKeys := c.mapsOfKeys[column]
	if !isOfKeys {
		return c.surveyOf(column, test)
	}
	return c.surveyOf(m.Component, &anyKey{listLoop: listLoop{list: m, element: column}, test: test})
}

// anyKey passes the entities whose map has a key that passes a condition.
type anyKey struct {
	listLoop
	test condition
}

func (a *anyKey) narrow(e *evaluator, rows *kernel.Bits) {
	column := e.Column(a.list.Component)
	narrowByRow(column, rows, func(row int) bool {
		m := a.list.At(column, row)
		if !m.Exists() || m.Len() == 0 {
			return false
		}
		keys, _ := m.Elements(true)
		found := false
		a.run(e, row, keys, m.Len(), func(_ int, passed *kernel.Bits) bool {
			a.test.narrow(e, passed)
			found = !passed.Empty()
			return !found
		})
		return found
	})
}
