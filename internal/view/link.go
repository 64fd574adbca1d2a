package view

import (
	"fmt"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/schema"
)

// Link leads from an entity to another: through an entity field, or as a relation.
type Link struct {
	schema.Field
	isField bool
}

// NewLink returns the link that a field or a relation component holds. A whole component that is
// not registered yet is taken on trust, and leads nowhere unless it turns out to be a relation.
func (w *World) NewLink(f schema.Field) (*Link, error) {
	isField := f.Type == w.Storage.HandleType()
	if isField || f.Text == "" && (f.Fragment.Relation || !f.Fragment.Registered) {
		return &Link{Field: f, isField: isField}, nil
	}
	return nil, fmt.Errorf("%s is a %s, not an entity field or a relation", f.String(), f.Type)
}

// Follow returns where a link leads from one of a table's components. The handle is unchecked.
func (w *World) Follow(l *Link, table int, component unsafe.Pointer) ecs.Handle {
	if l.isRelation() {
		return w.Storage.Target(table, l.Fragment.ID)
	}
	return l.read(component)
}

// FollowFrom is Follow for a live entity, which may lack the link's component.
func (w *World) FollowFrom(l *Link, entity ecs.Handle) ecs.Handle {
	switch component := w.Get(entity, l.Fragment); {
	case component == nil:
		return 0
	case l.isRelation():
		return w.Storage.TargetOf(entity, l.Fragment.ID)
	default:
		return l.read(component)
	}
}

func (l *Link) isRelation() bool { return !l.isField && l.Fragment.Relation }

func (l *Link) read(component unsafe.Pointer) ecs.Handle {
	if l.isField {
		if handle := l.At(component); handle != nil {
			return *(*ecs.Handle)(handle) // relies on NewLink's check of the type
		}
	}
	return 0
}
