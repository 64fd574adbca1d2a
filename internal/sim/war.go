package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// war is the battle scene. Every entity comes from a pool of fixed size, so the world keeps its
// size and no table grows.
type war struct {
	*sceneBase
	warComponents

	skirmishes []skirmish
	posts      []postState
	// postOf is the post that each entity belongs to, by entity index.
	postOf []int32
	uids   uidAllocator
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
	audio       poolCounters
	// allPools lists the pools in the order in which they are served.
	allPools []*pool

	// corpses is the table of the agents that have Dying. An agent cannot change tables while a
	// query is open, so fallen queues the agents that are to enter corpses, and buried queues the
	// agents that are to leave it.
	corpses        table
	fallen, buried []arche.Entity
}

// poolShare is a pool's part of the world's entities, in thousandths. The remainder are agents.
type poolShare struct {
	key      string
	pool     *pool
	perMille int64
}

// size returns the size of the pool in a world of the given size.
func (s poolShare) size(entities int) int {
	const enoughForOneOfEach = 50
	size := int(int64(entities) * s.perMille / 1000)
	if entities >= enoughForOneOfEach {
		return max(size, 1)
	}
	return size
}

func newWar(s *sceneBase, entities int) *war {
	w := &war{sceneBase: s, warComponents: registerWarComponents(s.world), postOf: make([]int32, entities+1)}
	w.defineAgents()
	w.defineProjectiles()
	w.defineLoot()
	w.defineScenery()
	w.defineDebuffs()
	shares := append([]poolShare{
		{key: "Projectile", pool: &w.projectiles[crossbow], perMille: 20},
		{key: "Projectile", pool: &w.projectiles[mortar], perMille: 30},
		{key: "Projectile", pool: &w.projectiles[wand], perMille: 25},
		{key: "Loot", pool: &w.loot, perMille: 70},
		{key: "FxEntity", pool: &w.effects, perMille: 45},
		{key: "Obstacle", pool: &w.obstacles[0], perMille: 10},
		{key: "Obstacle", pool: &w.obstacles[1], perMille: 10},
		{key: "Debuff", pool: &w.slows, perMille: 8},
		{key: "Debuff", pool: &w.burns, perMille: 7},
	}, w.defineHosts()...)

	agents := entities
	for _, share := range shares {
		agents -= share.size(entities)
	}
	w.deploy(agents, entities)
	w.addPool("Agent", &w.agents)
	for _, share := range shares {
		w.addPool(share.key, share.pool)
		alwaysActive := share.key == "Obstacle" || share.key == "Debuff"
		w.populate(share.pool, share.size(entities), func(int) (spawnRequest, bool) {
			return w.randomRequest(), alwaysActive
		})
	}
	s.pools["AudioComponent"] = []*poolCounters{&w.audio}
	return w
}

func (w *war) addPool(key string, p *pool) {
	w.allPools = append(w.allPools, p)
	w.pools[key] = append(w.pools[key], &p.poolCounters)
}

// deploy lays out the field and fills it with agents, as if the fighting had been going on for a
// while. Posts are filled in random order, since recycling would shuffle the storage anyway.
func (w *war) deploy(agents, entities int) {
	const reservesOneIn, corpsesOneIn = 32, 8
	w.posts = make([]postState, agents-agents/reservesOneIn)
	skirmishes := (len(w.posts) + postsPerSkirmish - 1) / postsPerSkirmish
	w.skirmishes = layOutField(skirmishes, w.random)
	for _, s := range w.skirmishes {
		w.radius = max(w.radius, s.center.Length()+skirmishDepth/2)
	}
	w.uids = newUIDAllocator(len(w.skirmishes), entities)
	w.fallen = make([]arche.Entity, 0, agents)
	w.buried = make([]arche.Entity, 0, agents)

	// Arche has no call that reserves rows, but a table keeps its capacity when it is emptied.
	w.world.Batch().New(agents/corpsesOneIn+1, w.corpses.ids...)
	w.world.Batch().RemoveEntities(&w.corpses.filter)

	shuffledPosts := w.random.Perm(agents)
	reserves := agents - len(w.posts)
	w.populate(&w.agents, agents, func(i int) (spawnRequest, bool) {
		// The reserves come first. Spawning a reserve takes over a random post, and releasing it
		// vacates the post, so the post's real holder must be spawned later.
		if i < reserves {
			return w.randomRequest(), false
		}
		for shuffledPosts[0] >= len(w.posts) {
			shuffledPosts = shuffledPosts[1:]
		}
		post := int32(shuffledPosts[0])
		shuffledPosts = shuffledPosts[1:]
		return spawnRequest{post: post, at: w.pointInLane(post, w.random.between(60, campDistance))}, true
	})
	for q := w.world.Query(&w.agents.filter); q.Next(); {
		if flags := &w.flags.at(&q).Bits; *flags != 0 {
			health := w.health.at(&q)
			health.Current = roundHealth(w.random.between(1, health.Maximum))
			*flags = battle.FlagActivated | battle.FlagPatrolling
			if w.random.oneIn(10) {
				*flags = battle.FlagActivated | battle.FlagSleeping
			}
		}
	}
}

// randomRequest returns a request for a random post, with the post's agent as the target.
func (w *war) randomRequest() spawnRequest {
	post := int32(w.random.IntN(len(w.posts)))
	at := w.pointInLane(post, w.random.between(0, campDistance))
	return spawnRequest{post: post, at: at, target: w.posts[post].agent}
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
	for _, p := range w.allPools {
		w.serve(p)
	}
}

func (w *war) agentCount() int { return len(w.agents.ring) }

func (w *war) replaceAgent() {
	post := int32(w.random.IntN(len(w.posts)))
	if e := w.posts[post].agent; !e.IsZero() {
		w.rebuild(&w.agents, e, spawnRequest{post: post, at: w.locating.of(e).Location})
	}
}

// fighting reports whether a handle, which may be stale, is an active agent that is not dying.
func (w *war) fighting(e arche.Entity) bool {
	return !e.IsZero() && w.posts[w.postOf[e.ID()]].agent == e
}

// isDue is true for an entity once in every period ticks. Entities are staggered by their index.
func (w *war) isDue(e arche.Entity, period uint32) bool {
	return (uint32(w.tick)+e.ID())%period == 0
}

// dueRows spreads a table's rows over period ticks, and opens a query that is positioned just before
// the n rows that are due on this tick. The caller calls Next n times and then closes the query.
func (w *war) dueRows(t *table, period int) (q arche.Query, n int) {
	q = w.world.Query(&t.filter)
	start, end := w.dueRange(q.Count(), period)
	if start > 0 {
		q.Step(start)
	}
	return q, end - start
}

// activateAt sets the transform of an entity that is not an agent, and activates it.
func (w *war) activateAt(e arche.Entity, at, heading vec) {
	w.locating.of(e).Location = at
	w.rotating.of(e).Rotation = facing(heading)
	w.scaling.of(e).Scale = 1
	w.flags.of(e).Bits = battle.FlagActivated
}

func (w *war) deactivate(e arche.Entity) { w.flags.of(e).Bits = 0 }

// tableWithTransform returns a table with the given components, a tag of type Tag, and the components
// that activateAt and start set.
func tableWithTransform[Tag any](w *war, more ...arche.ID) table {
	return newTable(append(more,
		arche.ComponentID[Tag](w.world), w.determinism.id, w.flags.id, w.locating.id, w.rotating.id, w.scaling.id)...)
}
