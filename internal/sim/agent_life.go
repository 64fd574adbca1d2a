package sim

import (
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	dyingSeconds = 0.8
	// reinforcementPeriod is the number of ticks between a skirmish's calls for reinforcements.
	reinforcementPeriod = 45
)

func (w *war) defineAgents() {
	ids := append(w.ids(),
		w.mainType.id, w.subType.id, w.move.id, w.navigating.id, w.tracing.id, w.attack.id, w.attacking.id,
		w.gathering.id, w.statistics.id, w.damage.id, w.defence.id, w.animating.id, w.healthBar.id,
		w.debuffing.id, w.lod.id, w.anim.id, w.senses.id)
	w.agents = pool{table: newTable(ids...), spawn: w.spawnAgent, retire: w.retireAgent}
	// stepCorpses relies on Dying being the last ID.
	w.corpses = newTable(append(slices.Clone(ids), w.dying.id)...)
}

func (w *war) spawnAgent(e arche.Entity, req spawnRequest) {
	kind := w.random.IntN(len(roles))
	r := &roles[kind]
	w.equip(e, r, teamOf(req.post), req.at, w.attackDirection(req.post))
	w.posts[req.post] = postState{x: req.at.X, y: req.at.Y, agent: e}

	w.flags.of(e).Bits = battle.FlagActivated | battle.FlagAppearing
	w.mainType.of(e).Index = uint8(kind)
	w.subType.of(e).Index = uint8(r.weapon)
	*w.move.of(e) = r.move
	*w.attack.of(e) = r.attack
	w.damage.of(e).Amount = r.damage
	w.defence.of(e).Reduction = r.armour
	w.navigating.of(e).Goal = w.patrolGoal(req.post)
	w.attacking.of(e).SecondsLeft = w.random.between(0, r.attack.Cooldown)
	w.healthBar.of(e).Ratio = 1
	*w.statistics.of(e) = battle.Statistics{}
	*w.debuffing.of(e) = battle.Debuffing{}
	*w.animating.of(e) = battle.Animating{}
	w.lod.of(e).LODSettings = &detail
	w.anim.of(e).AnimSettings = &gait
	w.senses.of(e).TracingSettings = &hearing
}

func (w *war) retireAgent(e arche.Entity) {
	w.vacate(e)
	w.deactivate(e)
	w.health.of(e).Current = 0
}

// vacate takes an agent out of the fight: it frees the agent's post, stops it and clears its targets.
func (w *war) vacate(e arche.Entity) {
	if w.fighting(e) {
		w.posts[w.postOf[e.ID()]] = vacant
	}
	*w.moving.of(e) = battle.Moving{}
	*w.tracing.of(e) = battle.Tracing{}
	*w.gathering.of(e) = battle.Gathering{}
}

// blow is one hit on an agent. A push with an upward component launches the agent.
type blow struct {
	attacker arche.Entity
	amount   float32
	push     vec
}

// strike lands a blow on a fighting agent, and requests its visual and sound effects.
func (w *war) strike(victim arche.Entity, b blow) {
	atVictim := spawnRequest{post: w.postOf[victim.ID()], at: w.locating.of(victim).Location, target: victim}
	w.effects.request(atVictim)
	// One blow in three also spawns a host, of one of the first four kinds.
	if kind := hostKind(w.random.IntN(12)); kind <= soundHost {
		w.hosts[kind].request(atVictim)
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

	amount := roundHealth(b.amount * (1 - w.defence.of(victim).Reduction))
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

	drop := spawnRequest{post: w.postOf[victim.ID()], at: w.locating.of(victim).Location}
	inChest := w.random.oneIn(4) && w.hosts[lootHost].request(drop)
	if !inChest {
		w.loot.request(drop)
	}
	return true
}

// stepCorpses adds Dying to the agents that were killed, and pools the corpses whose time is up.
// Both steps move agents between tables, which swaps rows in each table.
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
	w.fallen = w.fallen[:0]
	w.buried = w.buried[:0]
}

// callReinforcements sends an agent host to each skirmish that is due on this tick and has a
// vacant post. If no host is free, the reinforcements come at once.
func (w *war) callReinforcements() {
	start, end := w.dueRange(len(w.skirmishes), reinforcementPeriod)
	for i := start; i < end; i++ {
		posts, first := w.skirmishPosts(int32(i * postsPerSkirmish))
		if !slices.Contains(posts, vacant) {
			continue
		}
		hostSent := w.hosts[agentHost].request(spawnRequest{post: first, at: w.skirmishes[i].center})
		if !hostSent {
			w.reinforce(first)
		}
	}
}

// reinforce requests an agent for each vacant post of a skirmish. No post is requested twice, because
// reinforcementPeriod is longer than an agent host lives.
func (w *war) reinforce(anyPost int32) {
	posts, first := w.skirmishPosts(anyPost)
	for i := range posts {
		if post := first + int32(i); posts[i] == vacant {
			w.agents.request(spawnRequest{post: post, at: w.pointInLane(post, campDistance)})
		}
	}
}

// expire counts a timer down to zero, and reports whether it has run out.
func expire(secondsLeft *float32, elapsed float32) bool {
	*secondsLeft -= elapsed
	if *secondsLeft > 0 {
		return false
	}
	*secondsLeft = 0
	return true
}
