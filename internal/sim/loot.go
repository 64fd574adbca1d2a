package sim

import (
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// The seconds that loot spends in each state.
const (
	lootHopSeconds    = 0.5
	lootReadySeconds  = 1.5
	lootLingerSeconds = 0.25
)

func (w *war) defineLoot() {
	w.loot = pool{
		table: placed[battle.LootTag](w, w.subType.id, w.team.id,
			w.lootParams.id, w.lootRuntime.id, w.lootReward.id, w.lootRendering.id, w.spawnPath.id, w.gatherPath.id),
		spawn:  w.spawnLoot,
		retire: w.retireLoot,
	}
}

func (w *war) spawnLoot(e arche.Entity, o order) {
	grade := w.random.IntN(3)
	params := battle.LootParams{PickupRadius: float32(40 + 10*grade), CollisionRadius: float32(12 + 4*grade)}
	landing := o.at.Add(w.random.inDisc(450))
	landing.Z = params.CollisionRadius

	w.place(e, o.at, vec{X: 1})
	w.subType.of(e).Index, w.team.of(e).Index = uint8(grade), teamOf(o.post)
	*w.lootParams.of(e) = params
	*w.lootRuntime.of(e) = battle.LootRuntime{SecondsLeft: lootHopSeconds}
	w.lootReward.of(e).Health = float32(5 + 5*grade)
	w.lootRendering.of(e).Opacity = 1
	w.spawnPath.of(e).Arc = battle.Arc{From: o.at, To: landing, Height: 150}
}

func (w *war) retireLoot(e arche.Entity) {
	w.deactivate(e)
	if state := &w.lootRuntime.of(e).State; *state != battle.LootCollected {
		*state = battle.LootExpired
	}
}

func (w *war) stepLoot() {
	for q := w.world.Query(&w.loot.filter); q.Next(); {
		if w.flags.at(&q).Bits == 0 {
			continue
		}
		life := w.lootRuntime.at(&q)
		over := expire(&life.SecondsLeft, tickSeconds)
		switch life.State {
		case battle.LootSpawning:
			w.locating.at(&q).Location = w.spawnPath.at(&q).At(1 - float32(life.SecondsLeft/lootHopSeconds))
			if over {
				*life = battle.LootRuntime{State: battle.LootReady, SecondsLeft: lootReadySeconds}
			}
		case battle.LootReady:
			if over {
				*life = battle.LootRuntime{State: battle.LootExpired, SecondsLeft: lootLingerSeconds}
			} else if (uint32(w.tick)+q.Entity().ID())%thinkPeriod == 0 {
				w.findCollector(&q)
			}
		case battle.LootBeingCollected:
			w.locating.at(&q).Location = w.gatherPath.at(&q).At(1 - float32(life.SecondsLeft/lootHopSeconds))
			if over {
				w.reward(&q)
				*life = battle.LootRuntime{State: battle.LootCollected, SecondsLeft: lootLingerSeconds}
			}
		default:
			w.lootRendering.at(&q).Opacity = life.SecondsLeft / lootLingerSeconds
			if over {
				w.release(&w.loot, q.Entity())
			}
		}
	}
}

// findCollector gives the loot to the nearest agent, if that one is close and has a hand free.
func (w *war) findCollector(q *arche.Query) {
	at := w.locating.at(q).Location
	nearest := w.nearest(w.postOf[q.Entity().ID()], at, 0, 1)
	if nearest == vacant {
		return
	}
	if reach := w.gather.of(nearest.agent).Radius + w.lootParams.at(q).PickupRadius; nearest.squareDistance(at) > reach*reach {
		return
	}
	if !w.swapGathered(nearest.agent, arche.Entity{}, q.Entity()) {
		return
	}
	*w.lootRuntime.at(q) = battle.LootRuntime{
		Collector: nearest.agent, State: battle.LootBeingCollected, SecondsLeft: lootHopSeconds,
	}
	w.gatherPath.at(q).Arc = battle.Arc{From: at, To: w.locating.of(nearest.agent).Location, Height: 80}
}

func (w *war) reward(q *arche.Query) {
	collector := w.lootRuntime.at(q).Collector
	if w.fighting(collector) && w.swapGathered(collector, q.Entity(), arche.Entity{}) {
		health := w.health.of(collector)
		health.Current = min(health.Current+w.lootReward.at(q).Health, health.Maximum)
	}
}

// swapGathered replaces one of an agent's gather targets, and reports whether it had that one.
func (w *war) swapGathered(agent, old, with arche.Entity) bool {
	targets := w.gathering.of(agent).Targets[:]
	i := slices.Index(targets, old)
	if i >= 0 {
		targets[i] = with
	}
	return i >= 0
}
