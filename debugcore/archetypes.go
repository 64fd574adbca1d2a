package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Archetype describes the entities that have the same set of components.
type Archetype struct {
	// Components holds the names of the components, sorted.
	Components []string `json:"components"`
	// Tables is the number of tables that store the entities. There is more than one if their
	// relations have different targets.
	Tables   int `json:"tables"`
	Entities int `json:"entities"`
	// Bytes is the total size of the entities' components. It excludes spare capacity, and memory
	// that the components point to.
	Bytes int64 `json:"bytes,string"`
}

// Archetypes lists the archetypes that have entities, the most populous first.
func (d *Debugger) Archetypes() ([]Archetype, error) {
	return read(d, loop.Stats, func(s *snapshot.Snapshot) ([]Archetype, error) {
		return convert(inspect.Archetypes(s), func(a inspect.Archetype) Archetype { return Archetype(a) }), nil
	})
}
