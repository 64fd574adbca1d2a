package search

import (
	"errors"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Some keys of maps are compared as text. A key can be spelt in many ways, and a spelling that is in no map would give
// the zero value. So a constant key is parsed by the type of the map's keys, and compared in a canonical form.

// keys returns the keys of the map that the constant may mean, with the best first.
func (p *keyParser) keys() ([]types.MapKey, error) {
	c, m := p.c, p.m
	text := strings.TrimSpace(c.textOf(p.at))
	whole := p.column(c.derive("a key of "+m.String(), m.Type.Key).Whole(), nil)
	if t := m.Type.Key; t.Enum != nil && t.Role == types.Ordinary {
		name, err := p.printedName(whole, text)
		return []types.MapKey{{Form: types.Printed, Text: []byte(name)}}, err
	}
	forms, err := p.parse(whole, text, 1)
	if _, hasColumn := errors.AsType[*Error](err); hasColumn {
		return nil, err
	}
	if err != nil {
		return nil, c.errorf(p.at, "%.80s is no key of %s: %w", text, m, err)
	}
	var keys []types.MapKey
	if p.mayMeanSeveral {
		if !isInterface(whole) {
			text = unquoted(text)
		}
		keys = append(keys, types.MapKey{Form: types.Printed, Text: []byte(text)})
	}
	for _, form := range forms {
		if len(form) > types.MaxPrintedKey {
			return nil, c.errorf(p.at, "the key is over the limit of %d bytes", types.MaxPrintedKey)
		}
		keys = append(keys, types.MapKey{Form: types.Canonical, Text: []byte(form)})
	}
	return keys, nil
}

// mapKeys says that a derived column has a value for each key of a map.
type mapKeys struct {
	m snapshot.Field
	// keys is the column of the keys themselves. Others are computed from it.
	keys *snapshot.Component
}

// column notes that the column of f follows from that of another part of the key, or else is the keys themselves.
func (p *keyParser) column(f snapshot.Field, from *snapshot.Component) snapshot.Field {
	source := mapKeys{m: p.m, keys: f.Component}
	if from != nil {
		source = p.c.mapsOfKeys[from]
	}
	p.c.mapsOfKeys[f.Component] = source
	return f
}

// surveyOfValues is like surveyOf, but the column may also stand for the keys of a map.
func (c *compiler) surveyOfValues(column *snapshot.Component, test condition) survey {
	source, isOfKeys := c.mapsOfKeys[column]
	if !isOfKeys {
		return c.surveyOf(column, test)
	}
	return c.surveyOf(source.m.Component, &anyKey{listLoop: listLoop{list: source.m, element: source.keys}, test: test})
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
