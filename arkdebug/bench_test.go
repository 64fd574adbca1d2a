package arkdebug_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

const entities = 1_000_000

type (
	Identity struct{ ID int32 }
	// Follows leads to the entity that was created last and then removed: the link that costs Ark
	// the most to refuse. One entity in 16 has it, and the others follow the one before them.
	Follows[E any] struct{ Target E }

	archeGroup struct{ arche.Relation }
	arkGroup   struct{ ark.RelationMarker }
)

// populate gives either ECS the same entities, with shuffled UIDs.
func populate[E any](tables int, newEntity func() E, remove func(E), spawn func(*Position, *Identity, E) (E, *Follows[E])) {
	var group, previous E
	var lost []*Follows[E]
	for i, uid := range rand.New(rand.NewPCG(1, 2)).Perm(entities) {
		if i%(entities/tables) == 0 {
			group = newEntity()
		}
		entity, follows := spawn(&Position{X: float64(i % 1000), Y: float64(i / 1000)}, &Identity{int32(uid)}, group)
		follows.Target, previous = previous, entity
		if i%16 == 0 {
			lost = append(lost, follows)
		}
	}
	last := newEntity()
	for _, follows := range lost {
		follows.Target = last
	}
	remove(last)
}

// Both worlds are sized up front, so that no column moves while populate holds pointers into it.

func archeStorage(tables int) ecs.Storage {
	world := arche.NewWorld(1024, entities/tables+1)
	units := generic.NewMap4[Position, Identity, Follows[arche.Entity], archeGroup](&world, generic.T[archeGroup]())
	populate(tables, func() arche.Entity { return world.NewEntity() }, world.RemoveEntity,
		func(p *Position, id *Identity, group arche.Entity) (arche.Entity, *Follows[arche.Entity]) {
			entity := units.New(group)
			position, identity, follows, _ := units.Get(entity)
			*position, *identity = *p, *id
			return entity, follows
		})
	return ecs.FromArche(&world)
}

func arkStorage(tables int) ecs.Storage {
	world := ark.NewWorld(1024, entities/tables+1)
	units := ark.NewMap4[Position, Identity, Follows[ark.Entity], arkGroup](world)
	populate(tables, world.NewEntity, world.RemoveEntity,
		func(p *Position, id *Identity, group ark.Entity) (ark.Entity, *Follows[ark.Entity]) {
			entity := units.NewEntity(p, id, &Follows[ark.Entity]{}, &arkGroup{}, ark.RelIdx(3, group))
			_, _, follows, _ := units.Get(entity)
			return entity, follows
		})
	return arkdebug.Storage(world)
}

// BenchmarkAgainstArche runs the same passes on both ECSs, with warm caches.
func BenchmarkAgainstArche(b *testing.B) {
	byIdentity := debugcore.WithUID("Identity.ID")
	links := debugcore.WithLayers(debugcore.Layer{Name: "Link", Draw: debugcore.Link("Follows.Target", drawq.Cyan)})
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	frame := func(d *debugcore.Debugger) error { _, err := d.DrawWorld(settings); return err }
	search := func(d *debugcore.Debugger) error { _, err := d.Find("Position.X > 990", 10); return err }

	for _, tables := range []int{1, 1000} {
		storages := map[string]ecs.Storage{"arche": archeStorage(tables), "ark": arkStorage(tables)}
		for _, job := range []struct {
			name    string
			options debugcore.Option
			pass    func(*debugcore.Debugger) error
		}{
			{"frame", byIdentity, frame},
			{"no-uid", debugcore.WithoutUID(), frame},
			{"lost-links", debugcore.Options(byIdentity, links), frame},
			{"search", byIdentity, search},
		} {
			for _, impl := range []string{"arche", "ark"} {
				b.Run(fmt.Sprintf("tables=%d/job=%s/impl=%s", tables, job.name, impl), func(b *testing.B) {
					d, err := debugcore.AttachStorage(storages[impl], job.options)
					require.NoError(b, err)
					defer d.Close()
					for range 3 {
						require.NoError(b, job.pass(d))
					}
					b.ReportAllocs()
					for b.Loop() {
						_ = job.pass(d)
					}
				})
			}
		}
	}
}
