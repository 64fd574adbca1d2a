package sim

import (
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	dyingSeconds = 0.8
	// musterPeriod is the number of ticks between a skirmish's calls for reinforcements.
	musterPeriod = 45
)

func (w *war) defineAgents() {
	ids := append(w.ids(),
		w.mainType.id, w.subType.id, w.move.id, w.navigating.id, w.tracing.id, w.attack.id, w.attacking.id,
		w.gathering.id, w.statistics.id, w.damage.id, w.defence.id, w.animating.id, w.healthBar.id,
		w.debuffing.id, w.lod.id, w.anim.id, w.senses.id)
	w.agents = pool{table: newTable(ids...), spawn: w.spawnAgent, retire: w.retireAgent}
	w.corpses = newTable(append(slices.Clone(ids), w.dying.id)...)
}

func (w *war) spawnAgent(e arche.Entity, o order) {
	kind := w.random.IntN(len(roles))
	r := &roles[kind]
	w.equip(e, r, teamOf(o.post), o.at, w.advanceOf(o.post))
	w.posts[o.post] = post{o.at.X, o.at.Y, e}

	w.flags.of(e).Bits = battle.FlagActivated | battle.FlagAppearing
	w.mainType.of(e).Index, w.subType.of(e).Index = uint8(kind), uint8(r.weapon)
	*w.move.of(e), *w.attack.of(e) = r.move, r.attack
	w.damage.of(e).Amount, w.defence.of(e).Reduction = r.damage, r.armour
	w.navigating.of(e).Goal = w.patrolGoal(o.post)
	w.attacking.of(e).SecondsLeft = w.random.between(0, r.attack.Cooldown)
	w.healthBar.of(e).Ratio = 1
	*w.statistics.of(e), *w.debuffing.of(e), *w.animating.of(e) = battle.Statistics{}, battle.Debuffing{}, battle.Animating{}
	w.lod.of(e).LODSettings, w.anim.of(e).AnimSettings, w.senses.of(e).TracingSettings = &detail, &gait, &hearing
}

func (w *war) retireAgent(e arche.Entity) {
	w.vacate(e)
	w.deactivate(e)
	w.health.of(e).Current = 0
}

// vacate takes an agent out of the fight.
func (w *war) vacate(e arche.Entity) {
	if w.fighting(e) {
		w.posts[w.postOf[e.ID()]] = vacant
	}
	*w.moving.of(e), *w.tracing.of(e), *w.gathering.of(e) = battle.Moving{}, battle.Tracing{}, battle.Gathering{}
}

// blow is damage on its way to an agent. A push with height launches the agent.
type blow struct {
	attacker arche.Entity
	amount   float32
	push     vec
}

// strike lands a blow on a fighting agent, with all that is seen and heard of it.
func (w *war) strike(victim arche.Entity, b blow) {
	at := order{post: w.postOf[victim.ID()], at: w.locating.of(victim).Location, target: victim}
	w.effects.request(at)
	if kind := hostKind(w.random.IntN(12)); kind <= soundHost {
		w.hosts[kind].request(at)
	}

	flags := &w.flags.of(victim).Bits
	*flags = *flags&^battle.FlagSleeping | battle.FlagBeingHit
	if b.push != (vec{}) && *flags&airborne == 0 {
		w.moving.of(victim).Current = b.push
		*flags |= battle.FlagBeingPushed
		if b.push.Z > 0 {
			*flags |= battle.FlagLaunching
		}
	}

	amount := whole(b.amount * (1 - w.defence.of(victim).Reduction))
	killed := w.wound(victim, amount)
	if w.fighting(b.attacker) {
		record := w.statistics.of(b.attacker)
		record.DamageDealt += amount
		if killed {
			record.Kills++
		}
	}
}

// wound takes health from a fighting agent, and reports whether that killed it.
func (w *war) wound(victim arche.Entity, amount float32) bool {
	health := w.health.of(victim)
	health.Current -= amount
	if health.Current > 0 {
		return false
	}
	w.vacate(victim)
	w.flags.of(victim).Bits = battle.FlagActivated | battle.FlagDying
	w.healthBar.of(victim).Ratio = 0
	w.fallen = append(w.fallen, victim)

	drop := order{post: w.postOf[victim.ID()], at: w.locating.of(victim).Location}
	if !w.random.oneIn(4) || !w.hosts[lootHost].request(drop) {
		w.loot.request(drop)
	}
	return true
}

// stepCorpses moves agents between tables, which swaps rows in both.
func (w *war) stepCorpses() {
	for q := w.world.Query(&w.corpses.filter); q.Next(); {
		if expire(&w.dying.at(&q).SecondsLeft, tickSeconds) {
			w.buried = append(w.buried, q.Entity())
		}
	}
	dying := w.corpses.ids[len(w.corpses.ids)-1:]
	for _, e := range w.buried {
		w.world.Remove(e, dying...)
		w.release(&w.agents, e)
	}
	for _, e := range w.fallen {
		w.world.Add(e, dying...)
		w.dying.of(e).SecondsLeft = dyingSeconds
	}
	w.fallen, w.buried = w.fallen[:0], w.buried[:0]
}

// callReinforcements sends an agent host to each skirmish whose turn it is and that has lost
// someone. Without a free host, the reinforcements come at once.
func (w *war) callReinforcements() {
	start, end := w.dueRange(len(w.skirmishes), musterPeriod)
	for i := start; i < end; i++ {
		posts, first := w.postsAround(int32(i * postsPerSkirmish))
		if slices.Contains(posts, vacant) && !w.hosts[agentHost].request(order{post: first, at: w.skirmishes[i].center}) {
			w.reinforce(first)
		}
	}
}

// reinforce orders an agent for each vacant post of a skirmish. A skirmish's calls are further
// apart than a host lives, so no post is ordered twice.
func (w *war) reinforce(anyPost int32) {
	posts, first := w.postsAround(anyPost)
	for i := range posts {
		if post := first + int32(i); posts[i] == vacant {
			w.agents.request(order{post: post, at: w.inLane(post, campDistance)})
		}
	}
}

// expire counts a timer down to zero, and reports whether it is there.
func expire(secondsLeft *float32, elapsed float32) bool {
	*secondsLeft -= elapsed
	if *secondsLeft > 0 {
		return false
	}
	*secondsLeft = 0
	return true
}
