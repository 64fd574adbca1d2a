package compare

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Omissions collects what hashing passes over. The zero value is empty.
type Omissions struct {
	list omit.List
	seen map[*types.Type]bool
}

// AddType adds what is left out of the values of a type, which may be nil. It is quick for a type that was
// added before.
func (o *Omissions) AddType(t *types.Type) {
	if o.seen == nil {
		o.seen = map[*types.Type]bool{}
	}
	for _, hidden := range t.Hidden(o.seen) {
		o.list.Add(hidden.Omission())
	}
}

// List returns the omissions, sorted by their text.
func (o *Omissions) List() omit.List {
	if len(o.list) == 0 {
		return nil
	}
	return slices.SortedFunc(slices.Values(o.list), func(a, b omit.Omission) int { return cmp.Compare(a.Text, b.Text) })
}

// AddPair adds what the hashes pass over in two worlds, which a pair must have hashed already.
func (o *Omissions) AddPair(p *Pair, a, b World) {
	o.addWorld(p.hashers[0], a.Snapshot)
	o.addWorld(p.hashers[1], b.Snapshot)
}

// addWorld adds what a hasher leaves out of a snapshot that it has hashed.
func (o *Omissions) addWorld(h *Hasher, s *snapshot.Snapshot) {
	for id, t := range h.types {
		if !o.seen[t] && s.Holders(s.Components[id]) > 0 {
			o.AddType(t)
		}
	}
	for id, t := range h.resources {
		if !o.seen[t] && s.Resource(s.Resources[id]).Present() {
			o.AddType(t)
		}
	}
	for i := range h.workers {
		o.addMet(&h.workers[i].valueHasher)
	}
	if h.rules.Skip != nil {
		for _, omission := range h.rules.Skip.Omissions() {
			o.list.Addf(omission.Kind, "in the search for what to skip, %s", omission.Text)
		}
	}
}

// AddMet is addMet for a FieldHasher.
func (o *Omissions) AddMet(h *FieldHasher) { o.addMet(&h.values) }

// addMet adds what a hasher has met that no component's type shows.
func (o *Omissions) addMet(h *valueHasher) {
	for _, l := range h.layouts.held {
		o.AddType(l.typ)
	}
	for _, t := range h.opaque {
		o.list.Addf(omit.Opaque, "a %s counts only as nil or not", t.Text)
	}
	if h.sawAnonymous {
		o.list.Addf(omit.AnonymousLink, "which entity a link leads to, where that has no UID and nothing to pair it by")
	}
}
