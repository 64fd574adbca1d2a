package suite

// This file holds the two peers of a frame, which are written by hand on Ark.

import (
	"math"
	"reflect"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/sim"
)

// addHeaps lists the peers of a default frame of a scene of agents.
func (c *catalogue) addHeaps(group, variant string, scene sim.Config) {
	budget := debugcore.DefaultDrawSettings().MaxCountPerCategory
	c.add(group, scene.Entities, variant, "ark-heap", func(w *Worlds) Job {
		agents := newArkAgents(w.scene(scene).World(), scene.Entities)
		top := newTopK(agents.world, budget)
		return Job{between: agents.copyScene, Run: func() { Sink += uint64(top.run()[0].uid) }}
	})
	c.add(group, scene.Entities, variant, "ark-heap-draws", func(w *Worlds) Job {
		agents := newArkAgents(w.scene(scene).World(), scene.Entities)
		top := newTopK(agents.world, budget)
		return Job{between: agents.copyScene, Run: func() { Sink += uint64(len(agents.draw(top.run()))) }}
	})
}

// arkAgents is a copy on Ark of a scene of agents in one table, with the components that the default layers read.
type arkAgents struct {
	scene  *arche.World
	world  *ark.World
	bodies *ark.Map5[battle.Locating, battle.Collider, battle.Scaling, battle.Rotating, battle.EntityFlags]
	found  []agentParts
	copies []agentCopy
	out    drawq.Buffer
}

// agentParts points to the components of one agent, and agentCopy holds their values.
type (
	agentParts struct {
		locating *battle.Locating
		collider *battle.Collider
		scaling  *battle.Scaling
		rotating *battle.Rotating
		flags    *battle.EntityFlags
	}
	agentCopy struct {
		at       drawq.Vec3
		collider battle.Collider
		scale    float32
		rotation battle.Quat
		flags    battle.Flags
	}
)

func newArkAgents(scene *arche.World, n int) *arkAgents {
	a := &arkAgents{scene: scene, world: ark.NewWorld()}
	a.bodies = a.bodies.New(a.world)
	a.bodies.NewBatchFn(n, nil)
	ark.NewMap1[battle.Determinism](a.world).AddBatchFn(ark.NewFilter0(a.world).Batch(), nil)
	return a
}

// copyScene gives each row the values that the same row of the scene has now.
func (a *arkAgents) copyScene() {
	copyColumn[battle.Determinism](a)
	copyColumn[battle.Locating](a)
	copyColumn[battle.Collider](a)
	copyColumn[battle.Scaling](a)
	copyColumn[battle.Rotating](a)
	copyColumn[battle.EntityFlags](a)
}

func copyColumn[T any](a *arkAgents) {
	from := columnsOf(a.scene, reflect.TypeFor[T]().Name())[0].data
	query := ark.NewFilter1[T](a.world).Query()
	for query.NextTable() {
		to := query.GetColumns()
		copy(to, kernel.SliceOf[T](kernel.ColumnOf(from), len(to)))
	}
}

// gather copies the components of the selected agents. Its loops are short, so that their cache misses overlap.
func (a *arkAgents) gather(selected []heapEntry) []agentCopy {
	a.found = slices.Grow(a.found[:0], len(selected))[:len(selected)]
	a.copies = slices.Grow(a.copies[:0], len(selected))[:len(selected)]
	for i := range selected {
		p := &a.found[i]
		p.locating, p.collider, p.scaling, p.rotating, p.flags = a.bodies.GetUnchecked(selected[i].entity)
	}
	for i := range a.found {
		p, c := &a.found[i], &a.copies[i]
		c.at = p.locating.Location
		c.collider = *p.collider
		c.scale = p.scaling.Scale
		c.rotation = p.rotating.Rotation
		c.flags = p.flags.Bits
	}
	return a.copies
}

// draw writes the items that the agents' default layers draw: a body and three axes for each. Unlike those layers,
// it relies on every agent having every component, and on none being tilted.
func (a *arkAgents) draw(selected []heapEntry) []drawq.Item {
	const axisLength = 80
	type palette struct{ body, forward, right, up drawq.Color }
	awake := palette{drawq.Red, drawq.Red, drawq.Green, drawq.Blue}
	asleep := palette{drawq.Silver, drawq.Red, drawq.Green, drawq.Blue}
	pooled := palette{drawq.DarkGrey, drawq.DarkGrey, drawq.DarkGrey, drawq.DarkGrey}
	out := &a.out
	out.Reset()
	agents := a.gather(selected)
	for i := range agents {
		agent := &agents[i]
		colors := &awake
		if agent.flags&battle.FlagActivated == 0 {
			colors = &pooled
		} else if agent.flags&battle.FlagSleeping != 0 {
			colors = &asleep
		}
		out.Begin(drawq.IntUID(int64(selected[i].uid)), 0, selected[i].entity.ID())
		at := agent.at
		radius := agent.collider.Radius * agent.scale
		if shaft := agent.collider.Height * agent.scale; shaft > 0 {
			out.Capsule(at, drawq.Vec3{Z: 1}, radius, shaft+2*radius, colors.body)
		} else {
			out.Sphere(at, radius, colors.body)
		}
		q := &agent.rotation
		cos := axisLength * (1 - 2*q.Z*q.Z)
		sin := axisLength * 2 * q.W * q.Z
		out.Arrow(at, at.Add(drawq.Vec3{X: cos, Y: sin}), colors.forward)
		out.Arrow(at, at.Add(drawq.Vec3{X: -sin, Y: cos}), colors.right)
		out.Arrow(at, at.Add(drawq.Vec3{Z: axisLength}), colors.up)
	}
	return out.Items()
}

// topK is what a Go programmer who cared would write: a max-heap of the k lowest UIDs over Ark's
// raw columns. It only selects. It draws nothing, and assumes that UIDs are distinct.
type topK struct {
	filter *ark.Filter1[battle.Determinism]
	heap   []heapEntry
}

type heapEntry struct {
	uid    int32
	entity ark.Entity
}

func newTopK(world *ark.World, k int) *topK {
	return &topK{ark.NewFilter1[battle.Determinism](world), make([]heapEntry, k)}
}

func (t *topK) run() []heapEntry {
	for i := range t.heap {
		t.heap[i] = heapEntry{uid: math.MaxInt32}
	}
	query := t.filter.Query()
	for query.NextTable() {
		column := query.GetColumns()
		entities := query.Entities()
		i := nextBelow(column, 0, t.heap[0].uid)
		for i < len(column) {
			t.replaceLargest(heapEntry{column[i].UniqueID, entities[i]})
			i = nextBelow(column, i+1, t.heap[0].uid)
		}
	}
	slices.SortFunc(t.heap, func(a, b heapEntry) int { return int(int64(a.uid) - int64(b.uid)) })
	return t.heap
}

// nextBelow returns the first index, starting at from, whose UID is below limit, or len(column). It is
// kept out of line so that its loop compiles to the tightest code.
//
//go:noinline
func nextBelow(column []battle.Determinism, from int, limit int32) int {
	for i, value := range column[from:] {
		if value.UniqueID < limit {
			return from + i
		}
	}
	return len(column)
}

// replaceLargest replaces the root of the heap with c, and sifts it down.
func (t *topK) replaceLargest(c heapEntry) {
	heap := t.heap
	at := 0
	for child := 1; child < len(heap); child = 2*child + 1 {
		if child+1 < len(heap) && heap[child+1].uid > heap[child].uid {
			child++
		}
		if heap[child].uid <= c.uid {
			break
		}
		heap[at] = heap[child]
		at = child
	}
	heap[at] = c
}
