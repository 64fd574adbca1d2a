package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// defineDebuffs sets up the pools of slows and burns. A debuff is never pooled between ticks: when it
// ends, its entity passes through the pool and is attached to another agent in the same tick.
func (w *war) defineDebuffs() {
	tag := arche.ComponentID[battle.DebuffTag](w.world)
	w.slows = pool{
		table: newTable(tag, w.determinism.id, w.hierarchy.id, w.slowDebuff.id),
		spawn: func(e arche.Entity, req spawnRequest) {
			slow := battle.SlowDebuff{Strength: w.random.between(0.3, 0.7), SecondsLeft: w.random.between(1, 4)}
			*w.slowDebuff.of(e) = slow
			w.hierarchy.of(e).AttachmentEntity = req.target
			w.slowVictim(e, slow.Strength)
		},
		retire: func(e arche.Entity) { w.slowVictim(e, 0) },
	}
	w.burns = pool{
		table: newTable(tag, w.determinism.id, w.hierarchy.id, w.temporalDamager.id),
		spawn: func(e arche.Entity, req spawnRequest) {
			*w.temporalDamager.of(e) = battle.TemporalDamager{DamagePerSecond: 6, SecondsLeft: w.random.between(1, 4)}
			w.hierarchy.of(e).AttachmentEntity = req.target
		},
		retire: func(arche.Entity) {},
	}
}

func (w *war) slowVictim(debuff arche.Entity, strength float32) {
	if victim := w.hierarchy.of(debuff).AttachmentEntity; w.fighting(victim) {
		w.debuffing.of(victim).Slow = strength
	}
}

func (w *war) stepDebuffs() {
	w.stepDebuffPool(&w.slows, func(e, _ arche.Entity) bool {
		return expire(&w.slowDebuff.of(e).SecondsLeft, thinkSeconds)
	})
	w.stepDebuffPool(&w.burns, func(e, victim arche.Entity) bool {
		burn := w.temporalDamager.of(e)
		killed := w.wound(victim, roundHealth(burn.DamagePerSecond*thinkSeconds))
		return killed || expire(&burn.SecondsLeft, thinkSeconds)
	})
}

// stepDebuffPool applies the debuffs that are due on this tick, and respawns the finished ones on
// random agents.
func (w *war) stepDebuffPool(p *pool, act func(debuff, victim arche.Entity) (over bool)) {
	q, n := w.dueRows(&p.table, thinkPeriod)
	defer q.Close()
	for range n {
		q.Next()
		victim := w.hierarchy.at(&q).AttachmentEntity
		over := !w.fighting(victim) || act(q.Entity(), victim)
		if over {
			w.release(p, q.Entity())
			p.request(w.randomRequest())
		}
	}
}
