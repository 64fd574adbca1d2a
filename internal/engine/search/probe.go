package search

import (
	"math/cmplx"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// sought is what a probe looks for.
type sought uint8

const (
	soughtNonFinite sought = iota // a NaN or an infinity, except in the key of a map
	soughtDangling                // a link that is set, and leads to no live entity
)

// A probe looks for something anywhere inside a value, at any depth. It is the [walk.Rule] of nan() and
// dangling().
type probe struct {
	sought sought
	key    walk.Key
	block  *scan.Block
}

// startProbe returns the evaluator's probe, set up for one test.
func (e *evaluator) startProbe(key walk.Key, what sought) *probe {
	e.probe = probe{sought: what, key: key, block: e.Block}
	return &e.probe
}

// finds reports whether a value, which need not exist, contains what is sought.
func (p *probe) finds(v types.Value) bool {
	if !v.Exists() {
		return false
	}
	parts := v.Type.FloatParts
	if p.sought == soughtDangling {
		parts = v.Type.Parts
	}
	for _, part := range parts {
		p.block.Walker.Read(kernel.WordBytes)
		var found bool
		switch t, value := part.Type, v.Part(part); {
		case t.Role == types.Entity:
			found = value.Handle() != 0 && !p.block.Snapshot.Storage.Alive(value.Handle())
		case p.sought == soughtDangling && !mayLeadToLink(t):
		case t.IsFloat():
			found = !isFinite(value.Float())
		case t.IsComplex():
			found = cmplx.IsNaN(value.Complex()) || cmplx.IsInf(value.Complex())
		case t.Kind == reflect.Array:
			found = p.findsInList(value)
		case !value.IsNil():
			found = p.follow(value) != 0
		}
		if found {
			return true
		}
	}
	return false
}

// mayLeadToLink reports whether a part is a reference or an array that has more than numbers behind it.
func mayLeadToLink(t *types.Type) bool {
	hasMore := func(inner *types.Type) bool { return inner != nil && !inner.Solid && len(inner.Parts) > 0 }
	return t.Kind == reflect.Interface || hasMore(t.Elem) || hasMore(t.Key)
}

func (p *probe) follow(reference types.Value) uint64 {
	walker := &p.block.Walker
	kind := reference.Type.Kind
	if kind == reflect.Interface || (kind == reflect.Pointer && !reference.Type.Unbounded) {
		if target := reference.Elem(); !target.Type.Unbounded {
			return walker.Cached(p.key, reference, func() uint64 { return kernel.OneIf(p.finds(target)) })
		}
	}
	if reference.Type.Unbounded {
		return walker.Follow(p.key, reference, p)
	}
	return walker.Cached(p.key, reference, func() uint64 { return p.Fold(reference) })
}

// Fold implements [walk.Rule].
func (p *probe) Fold(reference types.Value) uint64 {
	switch reference.Type.Kind {
	case reflect.Slice:
		return kernel.OneIf(p.findsInList(reference))
	case reflect.Map:
		return kernel.OneIf(p.findsInMap(reference))
	}
	return kernel.OneIf(p.finds(reference.Elem()))
}

func (p *probe) findsInList(list types.Value) bool {
	for i := range list.Len() {
		if p.finds(list.Index(i)) || p.block.Walker.Unwinding() {
			return true
		}
	}
	return false
}

func (p *probe) findsInMap(m types.Value) bool {
	for key, value := range m.Entries() {
		p.block.Walker.Read(types.EntryCost)
		inKey := p.sought == soughtDangling && p.finds(key)
		if inKey || p.finds(value) || p.block.Walker.Unwinding() {
			return true
		}
	}
	return false
}
