package snapshot

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Link leads from one entity to another, through an entity field or a relation.
type Link Field

// NewLink returns the link in an entity field or a relation component. It also accepts a whole
// component that is not registered yet. Such a link leads nowhere unless the component turns out to
// be a relation.
func (s *Schema) NewLink(f Field) (*Link, error) {
	c := f.Component
	mayBeRelation := c.Relation || (!s.wasRegistered(c) && c.Derived == 0)
	if f.Type.Role == types.Entity || (f.Text == "" && mayBeRelation) {
		return (*Link)(&f), nil
	}
	return nil, fmt.Errorf("%s is a %s, not an entity field or a relation", f, f.Type)
}

// NewLinks is like NewLink, but also accepts a slice or an array of entities.
func (s *Schema) NewLinks(f Field) (*Link, error) {
	list := &Link{Component: f.Component, Path: f.Followed()}
	if list.isList() {
		return list, nil
	}
	return s.NewLink(f)
}

func (l *Link) isList() bool {
	t := l.Type
	return (t.Kind == reflect.Slice || t.Kind == reflect.Array) &&
		t.Role == types.Ordinary && t.Elem.Role == types.Entity
}

// FollowEach is like Follow, for a link from NewLinks. It calls visit with each target.
func (s *Snapshot) FollowEach(l *Link, table int, column ecs.Column, row int, visit func(ecs.Handle)) {
	if !l.isList() {
		visit(s.Follow(l, table, column, row))
		return
	}
	if list := l.At(column, row); list.Exists() {
		for i := range list.Len() {
			visit(list.Index(i).Handle())
		}
	}
}

// Follow returns the target of a link in one row of a table. column is the table's column of the link's
// component. The target may be dead or invalid.
func (s *Snapshot) Follow(l *Link, table int, column ecs.Column, row int) ecs.Handle {
	if l.isRelation() {
		return s.Storage.Target(table, l.Component.ID)
	}
	return l.read(column, row)
}

// FollowFrom is like Follow, for a live entity. The entity may lack the link's component.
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
