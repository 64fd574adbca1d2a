package compare

import (
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// scope chooses the parts of a world to describe.
type scope struct{ components, resources bool }

// leftOut describes what the last hashing skipped: in resources, in components that some entity has, and
// in the types that it found in interfaces. Machinery holds nothing to compare, and is not mentioned.
func (h *Hasher) leftOut(s *snapshot.Snapshot, in scope) []string {
	var notes []string
	seen := map[*types.Type]bool{}
	var visit func(t *types.Type)
	visit = func(t *types.Type) {
		if t == nil || t.Ignored || seen[t] {
			return
		}
		seen[t] = true
		if t.Reason == types.Closed || t.Reason == types.NotRecorded {
			notes = append(notes, t.Text+" is "+t.Reason)
		}
		for _, m := range t.Members {
			switch m.Type.Reason {
			case types.Private:
				notes = append(notes, t.Text+" has private fields")
			case types.Locked:
				notes = append(notes, t.Text+"."+m.Name+" is "+m.Type.Reason)
			}
			visit(m.Type)
		}
		if t.Role == types.Ordinary {
			visit(t.Key)
			visit(t.Elem)
		}
	}
	for id, t := range h.types {
		if in.components && s.Holders(s.Components[id]) > 0 {
			visit(t)
		}
	}
	for id, t := range h.resources {
		if in.resources && s.Resource(s.Resources[id]).Present() {
			visit(t)
		}
	}
	for i := range h.workers {
		w := &h.workers[i]
		for t := range w.layouts.held {
			visit(t)
		}
		if w.sawAnonymous {
			notes = append(notes, "which entity a link leads to, where that has no UID and nothing to pair it by")
		}
	}
	return notes
}
