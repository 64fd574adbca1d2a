package snapshot

import (
	"fmt"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Link leads from an entity to another: through an entity field, or as a relation.
type Link Field

// NewLink returns the link that a field or a relation component holds. A whole component that is
// not registered yet is taken on trust, and leads nowhere unless it turns out to be a relation.
func (s *Schema) NewLink(f Field) (*Link, error) {
	if f.Type.Role == types.Entity || f.Text == "" && (f.Component.Relation || !s.wasRegistered(f.Component)) {
		return (*Link)(&f), nil
	}
	return nil, fmt.Errorf("%s is a %s, not an entity field or a relation", f, f.Type)
}

// Follow returns where a link leads from a row of its component's column in a table. The handle is
// unchecked.
func (s *Snapshot) Follow(l *Link, table int, column ecs.Column, row int) ecs.Handle {
	if l.isRelation() {
		return s.Storage.Target(table, l.Component.ID)
	}
	return l.read(column, row)
}

// FollowFrom is Follow for a live entity, which may lack the link's component.
func (s *Snapshot) FollowFrom(l *Link, entity ecs.Handle) ecs.Handle {
	column := s.Get(entity, l.Component)
	if column.Present() && l.isRelation() {
		return s.Storage.TargetOf(entity, l.Component.ID)
	}
	return l.read(column, 0)
}

func (l *Link) isRelation() bool { return l.Type.Role != types.Entity && l.Component.Relation }

func (l *Link) read(column ecs.Column, row int) ecs.Handle {
	if value := l.At(column, row); value.Exists() && l.Type.Role == types.Entity {
		return value.Handle()
	}
	return 0
}
