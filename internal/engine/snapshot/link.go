package snapshot

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Link leads from an entity to another: through an entity field, or as a relation.
type Link Field

// NewLink returns the link that a field or a relation component holds. A whole component that is
// not registered yet is taken on trust, and leads nowhere unless it turns out to be a relation.
func (s *Schema) NewLink(f Field) (*Link, error) {
	if f.Type.Role == types.Entity || f.Text == "" && (f.Component.Relation || !s.wasRegistered(f.Component) && f.Component.Derived == 0) {
		return (*Link)(&f), nil
	}
	return nil, fmt.Errorf("%s is a %s, not an entity field or a relation", f, f.Type)
}

// NewLinks is NewLink, and also takes a slice or an array of entities.
func (s *Schema) NewLinks(f Field) (*Link, error) {
	if list := (Field{f.Component, f.Followed()}); (*Link)(&list).isList() {
		return (*Link)(&list), nil
	}
	return s.NewLink(f)
}

func (l *Link) isList() bool {
	return (l.Type.Kind == reflect.Slice || l.Type.Kind == reflect.Array) && l.Type.Role == types.Ordinary && l.Type.Elem.Role == types.Entity
}

// FollowEach is Follow for the result of NewLinks.
func (s *Snapshot) FollowEach(l *Link, table int, column ecs.Column, row int, visit func(ecs.Handle)) {
	if !l.isList() {
		visit(s.Follow(l, table, column, row))
	} else if list := l.At(column, row); list.Exists() {
		for i := range list.Len() {
			visit(list.Index(i).Handle())
		}
	}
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
