package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// war is the battle scene. Every entity comes from a pool of fixed size, so the world keeps its
// size and no table grows.
type war struct {
	*stage
	warComponents

	skirmishes []skirmish
	posts      []post
	// postOf is the post that each entity belongs to, by entity index.
	postOf []int32
	uids   uids
	// prefetched keeps the compiler from dropping the reads of prefetch.
	prefetched float32

	agents      pool
	projectiles [melee]pool // by weapon
	loot        pool
	effects     pool
	obstacles   [2]pool
	slows       pool
	burns       pool
	hosts       [hostKinds]hostPool
	audio       churn
	// all lists the pools in the order in which they are served.
	all []*pool

	// corpses is the table of the agents that have Dying. They move there from fallen, and back
	// from buried, once no query is open.
	corpses        table
	fallen, buried []arche.Entity
}

// share is a pool's part of the world, in thousandths. Agents get what the others leave.
type share struct {
	key      string
	pool     *pool
	perMille int64
}

func (s share) of(entities int) int {
	const enoughForOneOfEach = 50
	size := int(int64(entities) * s.perMille / 1000)
	if entities >= enoughForOneOfEach {
		return max(size, 1)
	}
	return size
}

func newWar(s *stage, entities int) *war {
	w := &war{stage: s, warComponents: registerWarComponents(s.world), postOf: make([]int32, entities+1)}
	w.defineAgents()
	w.defineProjectiles()
	w.defineLoot()
	w.defineScenery()
	w.defineDebuffs()
	shares := append([]share{
		{"Projectile", &w.projectiles[crossbow], 20},
		{"Projectile", &w.projectiles[mortar], 30},
		{"Projectile", &w.projectiles[wand], 25},
		{"Loot", &w.loot, 70},
		{"FxEntity", &w.effects, 45},
		{"Obstacle", &w.obstacles[0], 10},
		{"Obstacle", &w.obstacles[1], 10},
		{"Debuff", &w.slows, 8},
		{"Debuff", &w.burns, 7},
	}, w.defineHosts()...)

	agents := entities
	for _, share := range shares {
		agents -= share.of(entities)
	}
	w.deploy(agents, entities)
	w.enlist("Agent", &w.agents)
	for _, share := range shares {
		w.enlist(share.key, share.pool)
		alwaysActive := share.key == "Obstacle" || share.key == "Debuff"
		w.stock(share.pool, share.of(entities), func(int) (order, bool) { return w.anywhere(), alwaysActive })
	}
	s.pools["AudioComponent"] = []*churn{&w.audio}
	return w
}

func (w *war) enlist(key string, p *pool) {
	w.all = append(w.all, p)
	w.pools[key] = append(w.pools[key], &p.churn)
}

// deploy lays out the field and mans it, as if the fighting had been going on for a while. Posts
// are filled in random order, which is where recycling would take storage anyway.
func (w *war) deploy(agents, entities int) {
	const reservesOneIn, corpsesOneIn = 32, 8
	w.posts = make([]post, agents-agents/reservesOneIn)
	w.skirmishes = layOutField((len(w.posts)+postsPerSkirmish-1)/postsPerSkirmish, w.random)
	for _, s := range w.skirmishes {
		w.radius = max(w.radius, s.center.Length()+skirmishDepth/2)
	}
	w.uids = newUIDs(len(w.skirmishes), entities)
	w.fallen, w.buried = make([]arche.Entity, 0, agents), make([]arche.Entity, 0, agents)

	// Arche has no call that reserves rows, but a table keeps the room that it once needed.
	w.world.Batch().New(agents/corpsesOneIn+1, w.corpses.ids...)
	w.world.Batch().RemoveEntities(&w.corpses.filter)

	places := w.random.Perm(agents)
	reserves := agents - len(w.posts)
	w.stock(&w.agents, agents, func(i int) (order, bool) {
		if i < reserves { // first, so that the post's holder comes after them
			return w.anywhere(), false
		}
		for places[0] >= len(w.posts) {
			places = places[1:]
		}
		post := int32(places[0])
		places = places[1:]
		return order{post: post, at: w.inLane(post, w.random.between(60, campDistance))}, true
	})
	for q := w.world.Query(&w.agents.filter); q.Next(); {
		if flags := &w.flags.at(&q).Bits; *flags != 0 {
			health := w.health.at(&q)
			health.Current = whole(w.random.between(1, health.Maximum))
			*flags = battle.FlagActivated | battle.FlagPatrolling
			if w.random.oneIn(10) {
				*flags = battle.FlagActivated | battle.FlagSleeping
			}
		}
	}
}

// anywhere returns an order for a random post, with its agent as the target.
func (w *war) anywhere() order {
	post := int32(w.random.IntN(len(w.posts)))
	return order{post: post, at: w.inLane(post, w.random.between(0, campDistance)), target: w.posts[post].agent}
}

func (w *war) step() {
	w.run("Think", w.think)
	w.run("Walk", w.walk)
	w.run("Projectiles", w.stepProjectiles)
	w.run("Loot", w.stepLoot)
	w.run("Effects", w.stepEffects)
	w.run("Obstacles", w.stepObstacles)
	w.run("Debuffs", w.stepDebuffs)
	w.run("Hosts", w.stepHosts)
	w.run("Reinforcements", w.callReinforcements)
	w.run("Corpses", w.stepCorpses)
	w.run("Spawn", w.servePools)
}

func (w *war) servePools() {
	for _, p := range w.all {
		w.serve(p)
	}
}

func (w *war) agentCount() int { return len(w.agents.ring) }

func (w *war) replaceAgent() {
	post := int32(w.random.IntN(len(w.posts)))
	if e := w.posts[post].agent; !e.IsZero() {
		w.rebuild(&w.agents, e, order{post: post, at: w.locating.of(e).Location})
	}
}

// fighting reports whether a handle, which may be stale, is an active agent that is not dying.
func (w *war) fighting(e arche.Entity) bool {
	return !e.IsZero() && w.posts[w.postOf[e.ID()]].agent == e
}

// dueRows opens a query that stands just before a table's rows for this tick, if each row is due once
// in period ticks. The caller takes n steps and closes it.
func (w *war) dueRows(t *table, period int) (q arche.Query, n int) {
	q = w.world.Query(&t.filter)
	start, end := w.dueRange(q.Count(), period)
	if start > 0 {
		q.Step(start)
	}
	return q, end - start
}

// place sets the transform of an entity that is not an agent, and activates it.
func (w *war) place(e arche.Entity, at, heading vec) {
	w.locating.of(e).Location = at
	w.rotating.of(e).Rotation = facing(heading)
	w.scaling.of(e).Scale = 1
	w.flags.of(e).Bits = battle.FlagActivated
}

func (w *war) deactivate(e arche.Entity) { w.flags.of(e).Bits = 0 }

// placed returns the components that place and start need, a tag of type Tag, and more.
func placed[Tag any](w *war, more ...arche.ID) table {
	return newTable(append(more,
		arche.ComponentID[Tag](w.world), w.determinism.id, w.flags.id, w.locating.id, w.rotating.id, w.scaling.id)...)
}
