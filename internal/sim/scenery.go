package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// obstacleTicks is how long an obstacle stands, on average.
const obstacleTicks = 20 * TicksPerSecond

func (w *war) defineScenery() {
	w.effects = pool{
		table:  tableWithTransform[battle.FxEntityTag](w, w.styleType.id, w.fxParams.id),
		spawn:  w.spawnEffect,
		retire: w.deactivate,
	}
	tag := arche.ComponentID[battle.ObstacleTag](w.world)
	for i, shape := range [...]arche.ID{w.sphereObstacle.id, w.boxObstacle.id} {
		w.obstacles[i] = pool{
			table:  newTable(tag, w.determinism.id, w.locating.id, shape),
			spawn:  w.spawnObstacle,
			retire: w.retireObstacle,
		}
	}
}

func (w *war) spawnEffect(e arche.Entity, req spawnRequest) {
	style := w.random.IntN(4)
	w.activateAt(e, req.at, vec{X: 1})
	w.styleType.of(e).Index = uint8(style)
	*w.fxParams.of(e) = battle.FxParams{SecondsLeft: float32(3+style) / 20, Growth: 4}
}

func (w *war) stepEffects() {
	for q := w.world.Query(&w.effects.filter); q.Next(); {
		if w.flags.at(&q).Bits == 0 {
			continue
		}
		params := w.fxParams.at(&q)
		w.scaling.at(&q).Scale += float32(params.Growth * tickSeconds)
		if expire(&params.SecondsLeft, tickSeconds) {
			w.release(&w.effects, q.Entity())
		}
	}
}

// spawnObstacle creates an obstacle. Agents avoid only the newest obstacle of their skirmish.
func (w *war) spawnObstacle(e arche.Entity, req spawnRequest) {
	radius := w.random.between(80, 200)
	if sphere := w.sphereObstacle.of(e); sphere != nil {
		sphere.Radius = radius
	} else {
		w.boxObstacle.of(e).Extent = vec{X: 0.8, Y: 0.6, Z: 0.5}.Scale(radius)
	}
	w.locating.of(e).Location = req.at
	s := w.skirmishOf(req.post)
	s.obstacle = req.at
	s.obstacleRadius = radius
}

func (w *war) retireObstacle(e arche.Entity) {
	if s := w.skirmishOf(w.postOf[e.ID()]); s.obstacle == w.locating.of(e).Location {
		s.obstacleRadius = 0
	}
}

// stepObstacles removes a few obstacles and requests as many new ones, so that none is pooled between ticks.
func (w *war) stepObstacles() {
	for i := range w.obstacles {
		p := &w.obstacles[i]
		q, n := w.dueRows(&p.table, obstacleTicks)
		for range n {
			q.Next()
			w.release(p, q.Entity())
			p.request(w.randomRequest())
		}
		q.Close()
	}
}
