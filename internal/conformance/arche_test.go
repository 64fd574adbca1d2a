package conformance

import (
	"reflect"

	"github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
	storage "github.com/massdebug/massdebug/ecs"
)

type archeWorld struct {
	ecs.World
	// kept holds on to what components point to. Arche moves rows as bytes, with no write barrier,
	// so a collection during a move can free what only a component refers to.
	kept map[entity][]any
}

func newArche() world { return &archeWorld{ecs.NewWorld(4), map[entity][]any{}} }

func (w *archeWorld) attach(options ...debugcore.Option) (*debugcore.Debugger, error) {
	return debugcore.Attach(&w.World, options...)
}

func (w *archeWorld) storage() storage.Storage { return storage.FromArche(&w.World) }

func (w *archeWorld) id(component any) ecs.ID { return ecs.TypeID(&w.World, reflect.TypeOf(component)) }

func (w *archeWorld) spawn(components ...any) entity {
	var ids []ecs.ID
	for _, component := range components {
		ids = append(ids, w.id(component))
	}
	e := w.NewEntity(ids...)
	for _, component := range components {
		w.set(e, component)
	}
	return e
}

func (w *archeWorld) despawn(e entity) {
	w.RemoveEntity(e.(ecs.Entity))
	delete(w.kept, e)
}

func (w *archeWorld) set(e entity, component any) {
	w.kept[e] = append(w.kept[e], component)
	native, id := e.(ecs.Entity), w.id(component)
	if !w.Has(native, id) {
		w.Add(native, id)
	}
	reflect.NewAt(reflect.TypeOf(component), w.Get(native, id)).Elem().Set(reflect.ValueOf(component))
}

func (w *archeWorld) unset(e entity, component any) {
	if id := w.id(component); w.Has(e.(ecs.Entity), id) {
		w.Remove(e.(ecs.Entity), id)
	}
}

func (w *archeWorld) setParent(child, parent entity) {
	w.set(child, w.childOf())
	w.Relations().Set(child.(ecs.Entity), w.id(w.childOf()), parent.(ecs.Entity))
}

func (w *archeWorld) addResource(pointer any) {
	w.Resources().Add(ecs.ResourceTypeID(&w.World, reflect.TypeOf(pointer).Elem()), pointer)
}

func (w *archeWorld) reset()       { w.Reset() }
func (w *archeWorld) locked() bool { return w.IsLocked() }

func (w *archeWorld) saveEntities() func() {
	dump := w.DumpEntities()
	return func() { w.LoadEntities(&dump) }
}

func (*archeWorld) generation(e entity) uint32 { return e.(ecs.Entity).Generation() }

func (*archeWorld) follows(target entity) any {
	type Follows struct{ Target ecs.Entity }
	native, _ := target.(ecs.Entity)
	return Follows{native}
}

func (*archeWorld) childOf() any {
	type ChildOf struct{ ecs.Relation }
	return ChildOf{}
}

func (w *archeWorld) entities() (all []entity) {
	w.each(func(e entity) { all = append(all, e) })
	return all
}

func (w *archeWorld) each(visit func(entity)) {
	for query := w.Query(ecs.All()); query.Next(); {
		visit(query.Entity())
	}
}

func (w *archeWorld) components(e entity) (all []any) {
	for _, id := range w.Ids(e.(ecs.Entity)) {
		info, _ := ecs.ComponentInfo(&w.World, id)
		all = append(all, reflect.NewAt(info.Type, w.Get(e.(ecs.Entity), id)).Interface())
	}
	return all
}

func (w *archeWorld) parent(e entity) entity {
	for _, id := range w.Ids(e.(ecs.Entity)) {
		if info, _ := ecs.ComponentInfo(&w.World, id); info.IsRelation {
			return w.Relations().Get(e.(ecs.Entity), id)
		}
	}
	return nil
}

func (w *archeWorld) registry() (types []reflect.Type) {
	for _, id := range ecs.ComponentIDs(&w.World) {
		info, _ := ecs.ComponentInfo(&w.World, id)
		types = append(types, info.Type)
	}
	for _, id := range ecs.ResourceIDs(&w.World) {
		t, _ := ecs.ResourceType(&w.World, id)
		types = append(types, t)
	}
	return types
}
