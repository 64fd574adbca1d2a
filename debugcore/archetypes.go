package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Archetype is the entities that have one set of components.
type Archetype struct {
	// Components is sorted.
	Components []string `json:"components"`
	// Tables is more than 1 where the targets of relations differ.
	Tables   int `json:"tables"`
	Entities int `json:"entities"`
	// Bytes is the size of their components, without spare capacity or what they point to.
	Bytes int64 `json:"bytes,string"`
}

// Archetypes lists the archetypes that have entities, the most populous first.
func (d *Debugger) Archetypes() ([]Archetype, error) {
	return read(d, loop.Stats, func(s *snapshot.Snapshot) ([]Archetype, error) {
		return convert(inspect.Archetypes(s), func(a inspect.Archetype) Archetype { return Archetype(a) }), nil
	})
}
