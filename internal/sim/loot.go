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
		table: tableWithTransform[battle.LootTag](w, w.subType.id, w.team.id,
			w.lootParams.id, w.lootRuntime.id, w.lootReward.id, w.lootRendering.id, w.spawnPath.id, w.gatherPath.id),
		spawn:  w.spawnLoot,
		retire: w.retireLoot,
	}
}

func (w *war) spawnLoot(e arche.Entity, req spawnRequest) {
	grade := w.random.IntN(3)
	params := battle.LootParams{PickupRadius: float32(40 + 10*grade), CollisionRadius: float32(12 + 4*grade)}
	landing := req.at.Add(w.random.inDisc(450))
	landing.Z = params.CollisionRadius

	w.activateAt(e, req.at, vec{X: 1})
	w.subType.of(e).Index = uint8(grade)
	w.team.of(e).Index = teamOf(req.post)
	*w.lootParams.of(e) = params
	*w.lootRuntime.of(e) = battle.LootRuntime{SecondsLeft: lootHopSeconds}
	w.lootReward.of(e).Health = float32(5 + 5*grade)
	w.lootRendering.of(e).Opacity = 1
	w.spawnPath.of(e).Arc = battle.Arc{From: req.at, To: landing, Height: 150}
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
		loot := w.lootRuntime.at(&q)
		over := expire(&loot.SecondsLeft, tickSeconds)
		switch loot.State {
		case battle.LootSpawning:
			w.locating.at(&q).Location = w.spawnPath.at(&q).At(hopProgress(loot))
			if over {
				*loot = battle.LootRuntime{State: battle.LootReady, SecondsLeft: lootReadySeconds}
			}
		case battle.LootReady:
			if over {
				*loot = battle.LootRuntime{State: battle.LootExpired, SecondsLeft: lootLingerSeconds}
			} else if w.isDue(q.Entity(), thinkPeriod) {
				w.findCollector(&q)
			}
		case battle.LootBeingCollected:
			w.locating.at(&q).Location = w.gatherPath.at(&q).At(hopProgress(loot))
			if over {
				w.reward(&q)
				*loot = battle.LootRuntime{State: battle.LootCollected, SecondsLeft: lootLingerSeconds}
			}
		default:
			w.lootRendering.at(&q).Opacity = loot.SecondsLeft / lootLingerSeconds
			if over {
				w.release(&w.loot, q.Entity())
			}
		}
	}
}

// hopProgress returns how far a piece of loot is through its hop, from 0 to 1.
func hopProgress(loot *battle.LootRuntime) float32 {
	return 1 - float32(loot.SecondsLeft/lootHopSeconds)
}

// findCollector gives the loot to the nearest agent, if the agent is in reach and has a free slot.
func (w *war) findCollector(q *arche.Query) {
	at := w.locating.at(q).Location
	nearest := w.nearest(w.postOf[q.Entity().ID()], at, 0, 1)
	if nearest == vacant {
		return
	}
	reach := w.gather.of(nearest.agent).Radius + w.lootParams.at(q).PickupRadius
	if nearest.squareDistance(at) > reach*reach {
		return
	}
	claimed := w.replaceGatherTarget(nearest.agent, arche.Entity{}, q.Entity())
	if !claimed {
		return
	}
	*w.lootRuntime.at(q) = battle.LootRuntime{
		Collector: nearest.agent, State: battle.LootBeingCollected, SecondsLeft: lootHopSeconds,
	}
	w.gatherPath.at(q).Arc = battle.Arc{From: at, To: w.locating.of(nearest.agent).Location, Height: 80}
}

func (w *war) reward(q *arche.Query) {
	collector := w.lootRuntime.at(q).Collector
	if !w.fighting(collector) {
		return
	}
	wasGathering := w.replaceGatherTarget(collector, q.Entity(), arche.Entity{})
	if wasGathering {
		health := w.health.of(collector)
		health.Current = min(health.Current+w.lootReward.at(q).Health, health.Maximum)
	}
}

// replaceGatherTarget replaces old among an agent's gather targets, and reports whether old was there.
func (w *war) replaceGatherTarget(agent, old, replacement arche.Entity) bool {
	targets := w.gathering.of(agent).Targets[:]
	i := slices.Index(targets, old)
	if i < 0 {
		return false
	}
	targets[i] = replacement
	return true
}
