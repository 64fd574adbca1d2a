package conformance

import (
	"reflect"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	storage "github.com/massdebug/massdebug/ecs"
)

type arkWorld struct{ *ecs.World }

func newArk() world { return arkWorld{ecs.NewWorld(4, 1)} }

func (w arkWorld) attach(options ...debugcore.Option) (*debugcore.Debugger, error) {
	return arkdebug.Attach(w.World, options...)
}

func (w arkWorld) storage() storage.Storage { return arkdebug.Storage(w.World) }

func (w arkWorld) id(component any) ecs.ID { return ecs.TypeID(w.World, reflect.TypeOf(component)) }

func (w arkWorld) spawn(components ...any) entity {
	var ids []ecs.ID
	for _, component := range components {
		ids = append(ids, w.id(component))
	}
	e := w.Unsafe().NewEntity(ids...)
	for _, component := range components {
		w.set(e, component)
	}
	return e
}

func (w arkWorld) despawn(e entity) { w.RemoveEntity(e.(ecs.Entity)) }

func (w arkWorld) set(e entity, component any) {
	native, id := e.(ecs.Entity), w.id(component)
	if !w.Unsafe().Has(native, id) {
		w.Unsafe().Add(native, id)
	}
	reflect.NewAt(reflect.TypeOf(component), w.Unsafe().Get(native, id)).Elem().Set(reflect.ValueOf(component))
}

func (w arkWorld) unset(e entity, component any) {
	if id := w.id(component); w.Unsafe().Has(e.(ecs.Entity), id) {
		w.Unsafe().Remove(e.(ecs.Entity), id)
	}
}

func (w arkWorld) setParent(child, parent entity) {
	native, id := child.(ecs.Entity), w.id(w.childOf())
	if relation := ecs.RelID(id, parent.(ecs.Entity)); w.Unsafe().Has(native, id) {
		w.Unsafe().SetRelations(native, relation)
	} else {
		w.Unsafe().AddRel(native, []ecs.ID{id}, relation)
	}
}

func (w arkWorld) addResource(pointer any) {
	w.Resources().Add(ecs.ResourceTypeID(w.World, reflect.TypeOf(pointer).Elem()), pointer)
}

func (w arkWorld) reset()       { w.Reset() }
func (w arkWorld) locked() bool { return w.IsLocked() }

func (w arkWorld) saveEntities() func() {
	dump := w.Unsafe().DumpEntities()
	return func() { w.Unsafe().LoadEntities(&dump) }
}

func (arkWorld) generation(e entity) uint32 { return e.(ecs.Entity).Gen() }

func (arkWorld) follows(target entity) any {
	type Follows struct{ Target ecs.Entity }
	native, _ := target.(ecs.Entity)
	return Follows{native}
}

func (arkWorld) childOf() any {
	type ChildOf struct{ ecs.RelationMarker }
	return ChildOf{}
}

func (w arkWorld) entities() (all []entity) {
	w.each(func(e entity) { all = append(all, e) })
	return all
}

func (w arkWorld) each(visit func(entity)) {
	for query := ecs.NewFilter0(w.World).Query(); query.Next(); {
		visit(query.Entity())
	}
}

func (w arkWorld) infos(e entity) (all []ecs.CompInfo) {
	ids := w.Unsafe().IDs(e.(ecs.Entity))
	for i := range ids.Len() {
		info, _ := ecs.ComponentInfo(w.World, ids.Get(i))
		all = append(all, info)
	}
	return all
}

func (w arkWorld) components(e entity) (all []any) {
	for _, info := range w.infos(e) {
		all = append(all, reflect.NewAt(info.Type, w.Unsafe().Get(e.(ecs.Entity), info.ID)).Interface())
	}
	return all
}

func (w arkWorld) parent(e entity) entity {
	for _, info := range w.infos(e) {
		if info.IsRelation {
			return w.Unsafe().GetRelation(e.(ecs.Entity), info.ID)
		}
	}
	return nil
}

func (w arkWorld) registry() (types []reflect.Type) {
	for _, id := range ecs.ComponentIDs(w.World) {
		info, _ := ecs.ComponentInfo(w.World, id)
		types = append(types, info.Type)
	}
	for _, id := range ecs.ResourceIDs(w.World) {
		t, _ := ecs.ResourceType(w.World, id)
		types = append(types, t)
	}
	return types
}

// Arche allows an entity one relation, so this is Ark's alone.
func TestSeveralRelationsOnOneEntity(t *testing.T) {
	type Likes struct{ ecs.RelationMarker }
	w := newArk().(arkWorld)
	all := crowd(w, 3)
	w.setParent(all[0], all[1])
	likes := w.id(Likes{})
	w.Unsafe().AddRel(all[0].(ecs.Entity), []ecs.ID{likes}, ecs.RelID(likes, all[2].(ecs.Entity)))
	d := attach(t, w, byIdentity, debugcore.WithLayers(
		debugcore.Layer{Name: "parent", Draw: debugcore.Link("ChildOf", drawq.Red)},
		debugcore.Layer{Name: "friend", Draw: debugcore.Link("Likes", drawq.Green)},
	))

	assert.Equal(t, []drawq.Vec3{{X: 1, Y: 2}, {X: 2, Y: 4}}, lineEnds(draw(t, d)))
	assert.Equal(t, map[string]string{"ChildOf": "1002", "Likes": "1001"}, links(inspect(t, d, all[0]).Components))

	before := fingerprint(t, d)
	w.Unsafe().SetRelations(all[0].(ecs.Entity), ecs.RelID(likes, all[1].(ecs.Entity)))
	assert.NotEqual(t, before, fingerprint(t, d), "the second relation counts too")
}
