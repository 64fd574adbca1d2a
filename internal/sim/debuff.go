package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// A debuff has no pooled state: when one ends, its entity passes through the pool and falls on
// another agent within the tick.
func (w *war) defineDebuffs() {
	tag := arche.ComponentID[battle.DebuffTag](w.world)
	w.slows = pool{
		table: newTable(tag, w.determinism.id, w.hierarchy.id, w.slowDebuff.id),
		spawn: func(e arche.Entity, o order) {
			slow := battle.SlowDebuff{Strength: w.random.between(0.3, 0.7), SecondsLeft: w.random.between(1, 4)}
			*w.slowDebuff.of(e), w.hierarchy.of(e).AttachmentEntity = slow, o.target
			w.slowVictim(e, slow.Strength)
		},
		retire: func(e arche.Entity) { w.slowVictim(e, 0) },
	}
	w.burns = pool{
		table: newTable(tag, w.determinism.id, w.hierarchy.id, w.temporalDamager.id),
		spawn: func(e arche.Entity, o order) {
			*w.temporalDamager.of(e) = battle.TemporalDamager{DamagePerSecond: 6, SecondsLeft: w.random.between(1, 4)}
			w.hierarchy.of(e).AttachmentEntity = o.target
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
		return w.wound(victim, whole(burn.DamagePerSecond*thinkSeconds)) || expire(&burn.SecondsLeft, thinkSeconds)
	})
}

// stepDebuffPool lets the debuffs whose turn it is act, and moves on those that are over.
func (w *war) stepDebuffPool(p *pool, act func(debuff, victim arche.Entity) (over bool)) {
	q, n := w.dueRows(&p.table, thinkPeriod)
	defer q.Close()
	for range n {
		q.Next()
		if victim := w.hierarchy.at(&q).AttachmentEntity; !w.fighting(victim) || act(q.Entity(), victim) {
			w.release(p, q.Entity())
			p.request(w.anywhere())
		}
	}
}
