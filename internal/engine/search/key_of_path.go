package search

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// ParseKey parses a constant key of a recorded map as a search does, for a path that is not part of an expression.
// It is a [compare.KeyParser].
func ParseKey(schema *snapshot.Schema, m *types.Type, text string) ([]types.MapKey, error) {
	keys, err := parseKey(schema, m, text)
	if fault, hasColumn := errors.AsType[*Error](err); hasColumn {
		err = errors.New(fault.Message) // the column is in a text that the user has not written
	}
	return keys, suspectConstant(err, m.Key, text)
}

func parseKey(schema *snapshot.Schema, m *types.Type, text string) ([]types.MapKey, error) {
	c, err := newCompiler(newRecipe(schema, "m["+text+"]", AsValue, 1))
	if err != nil {
		return nil, err
	}
	step, isIndex := c.tree.(*ast.IndexExpr)
	if !isIndex {
		return nil, fmt.Errorf("%.80s is not one key", text)
	}
	e := ast.Unparen(step.Index)
	if !m.Key.IsInteger() || c.isNameOfKey(m.Key, e) {
		p := &keyParser{c: c, m: c.derive(m.Text, m).Whole(), at: e, triesRecordedTypes: true}
		return p.keys()
	}

	key, err := c.operand(e)
	if err != nil || key.constant == nil || !key.isWhole() {
		return nil, fmt.Errorf("the keys of %s are numbers, and %.80s is not a whole constant", m, text)
	}
	value := constant.ToInt(key.constant)
	least, greatest := integerLimits(m.Key.Format())
	if constant.Compare(value, token.LSS, least) || constant.Compare(value, token.GTR, greatest) {
		return nil, fmt.Errorf("%.80s does not fit the keys of %s", text, m)
	}
	return []types.MapKey{{Bits: lowBits(value) & m.Key.Format().AllBits()}}, nil
}

// recordedKeyTypes lists the types of a recording that an interface in a key may hold. It leaves out those that
// only wrap another interface, since each would multiply the work.
func recordedKeyTypes(holder *types.Type) []*types.Type {
	var list []*types.Type
	for _, t := range holder.RecordedWith() {
		inner := types.Path{Type: t}.Unwrapped().Type
		isComparable := t.Kind != reflect.Map && t.Kind != reflect.Slice
		if isComparable && inner.Kind != reflect.Interface && inner.Role != types.LeftOut {
			list = append(list, t)
		}
	}
	return list
}
