package search

import (
	"math/cmplx"
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// A probe looks anywhere inside a value, at any depth, for a link or for a NaN or an infinity. It
// is the [walk.Rule] of dangling(), links() and nan(). It does not look for a NaN in the key of a map.
type probe struct {
	forLinks bool
	target   *namedEntity // of the links that it looks for, or nil for dangling ones
	key      walk.Key
	block    *scan.Block
	// held has the types that interfaces were seen to hold. lastHeld is one of them, or nil.
	held     map[*types.Type]bool
	lastHeld *types.Type
}

// restart empties held. It also takes a new key, since a cached result would hide the types behind it.
func (p *probe) restart() {
	p.key = walk.NewTestKey()
	p.lastHeld = nil
	clear(p.held)
}

// probeFor returns the evaluator's probe for a call of nan or dangling.
func (e *evaluator) probeFor(w *fieldWalk) *probe {
	p := &e.walks[w.index].probe
	p.forLinks = w.kind != nanWalk
	p.target = w.target
	p.block = e.Block
	return p
}

// finds reports whether a value, which need not exist, contains what is sought.
func (p *probe) finds(v types.Value) bool {
	if !v.Exists() {
		return false
	}
	parts := v.Type.FloatParts
	if p.forLinks {
		parts = v.Type.Parts
	}
	for _, part := range parts {
		p.block.Walker.Read(kernel.WordBytes)
		var found bool
		switch t, value := part.Type, v.Part(part); {
		case t.Role == types.Entity && p.target != nil:
			found = value.Handle() == p.target.handle[0]
		case t.Role == types.Entity:
			found = value.Handle() != 0 && !p.block.Snapshot.Storage.Alive(value.Handle())
		case p.forLinks && !mayLeadToLink(t):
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
	t := reference.Type
	var target types.Value
	switch {
	case t.Kind == reflect.Interface:
		target = reference.Elem()
		if target.Type != p.lastHeld {
			p.noteHeld(target.Type)
		}
		if target.Type.Unbounded {
			return walker.Follow(p.key, reference, p)
		}
	case t.Unbounded:
		return walker.Follow(p.key, reference, p)
	case t.Kind == reflect.Pointer:
		target = reference.Elem()
	default:
		return walker.Cached(p.key, reference, func() uint64 { return p.Fold(reference) })
	}
	return walker.Cached(p.key, reference, func() uint64 { return kernel.OneIf(p.finds(target)) })
}

func (p *probe) noteHeld(t *types.Type) {
	if p.held == nil {
		p.held = map[*types.Type]bool{}
	}
	p.held[t] = true
	p.lastHeld = t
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
		inKey := p.forLinks && p.finds(key)
		if inKey || p.finds(value) || p.block.Walker.Unwinding() {
			return true
		}
	}
	return false
}
