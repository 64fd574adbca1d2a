package sim

import (
	"math"
	"math/bits"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	// An agent decides once in thinkPeriod ticks, and walks on every tick.
	thinkPeriod  = 15
	thinkSeconds = thinkPeriod * tickSeconds
	thinkBatch   = 32

	airborne        = battle.FlagLaunching | battle.FlagFalling
	arrivalDistance = 120 // a goal counts as reached within this distance
)

// thinker is the agent whose turn it is.
type thinker struct {
	q    *arche.Query
	post int32
	at   vec // on the ground
}

// decision is what an agent does until its next turn.
type decision struct {
	state   battle.Flags
	heading vec
	speed   float32
}

func (w *war) think() {
	q, n := w.dueRows(&w.agents.table, thinkPeriod)
	defer q.Close()
	for i := range n {
		if i%thinkBatch == 0 {
			w.prefetch(q, min(thinkBatch, n-i))
		}
		q.Next()
		flags := &w.flags.at(&q).Bits
		if *flags&(battle.FlagActivated|battle.FlagDying) != battle.FlagActivated {
			continue
		}
		a := thinker{q: &q, post: w.postOf[q.Entity().ID()], at: ground(w.locating.at(&q).Location)}
		w.updateVisuals(&a)
		if *flags&airborne != 0 {
			continue
		}
		d := w.decide(&a, *flags&battle.FlagSleeping != 0)
		*flags = battle.FlagActivated | d.state
		w.rotating.at(&q).Rotation = facing(d.heading)
		desired := d.heading.Scale(d.speed * (1 - w.debuffing.at(&q).Slow))
		planned := a.at.Add(desired.Scale(thinkSeconds))
		desired = desired.Add(w.avoidanceVelocity(&a, planned))
		w.moving.at(&q).Desired = desired
		destination := a.at.Add(desired.Scale(thinkSeconds))
		w.posts[a.post].x, w.posts[a.post].y = destination.X, destination.Y
	}
}

// prefetch loads the skirmishes of the next n agents into the cache, using a copy of the query. The
// cache misses overlap in this tight loop. Taken one at a time, they cost a third of the tick.
func (w *war) prefetch(q arche.Query, n int) {
	const postsPerCacheLine = 4
	var agentPosts [thinkBatch]int32
	for i := range n {
		q.Next()
		agentPosts[i] = w.postOf[q.Entity().ID()]
	}
	var sum float32
	for _, post := range agentPosts[:n] {
		posts, _ := w.skirmishPosts(post)
		for i := 0; i < len(posts); i += postsPerCacheLine {
			sum += posts[i].x
		}
		sum += w.skirmishOf(post).obstacleRadius
	}
	w.prefetched = sum
}

// updateVisuals sets what a renderer would read.
func (w *war) updateVisuals(a *thinker) {
	const coarsest = 4
	health := w.health.at(a.q)
	w.healthBar.at(a.q).Ratio = health.Current / health.Maximum

	level := int32(a.at.Length() / w.lod.at(a.q).LevelDistance)
	w.visualizing.at(a.q).CurrentLOD = min(level, coarsest)

	phase := &w.animating.at(a.q).Phase
	walked := w.moving.at(a.q).Current.Length() * thinkSeconds
	strides := *phase + walked/w.anim.at(a.q).StrideLength
	*phase = strides - float32(int32(strides))
}

func (w *war) decide(a *thinker, asleep bool) decision {
	forward := forwardOf(w.rotating.at(a.q).Rotation)
	enemyTeam := int(1 - teamOf(a.post))
	enemy := w.nearest(a.post, a.at, enemyTeam, 2) // the teams hold alternate posts
	enemyAt := vec{X: enemy.x, Y: enemy.y}
	heading, distance := normalize(enemyAt.Sub(a.at))
	heard := distance <= w.senses.at(a.q).HearingRadius
	if asleep && !heard && !w.random.oneIn(12) {
		return decision{state: battle.FlagSleeping, heading: forward}
	}

	trace := w.trace.at(a.q)
	tracing := w.tracing.at(a.q)
	cosHalfAngle := approxSine(0.25 - trace.Angle/(4*math.Pi))
	// An agent keeps sight of its current target even outside the sector's angle.
	seen := distance <= trace.Radius && (heading.Dot(forward) >= cosHalfAngle || enemy.agent == tracing.Target)
	if seen || heard {
		enemyAt.Z = w.locating.at(a.q).Location.Z
		*tracing = battle.Tracing{Target: enemy.agent, LastSeen: enemyAt}
		return w.engage(a, enemy.agent, heading, distance)
	}
	if !tracing.Target.IsZero() {
		tracing.Target = arche.Entity{}
		tracing.Lost = true
		w.navigating.at(a.q).Goal = ground(tracing.LastSeen)
	}
	return w.patrol(a, forward)
}

// engage closes in on a target, and attacks once it is in range.
func (w *war) engage(a *thinker, target arche.Entity, heading vec, distance float32) decision {
	attack := w.attack.at(a.q)
	ready := expire(&w.attacking.at(a.q).SecondsLeft, thinkSeconds)
	if distance > attack.Range {
		speed := w.move.at(a.q).Speed
		// Close at most half the gap in one turn, since the target may be approaching too.
		gap := distance - float32(0.7*attack.Range)
		if approachSpeed := gap / (2 * thinkSeconds); approachSpeed < speed {
			return decision{state: battle.FlagApproaching, heading: heading, speed: approachSpeed}
		}
		return decision{state: battle.FlagChasing, heading: heading, speed: speed}
	}
	if ready {
		w.attacking.at(a.q).SecondsLeft = attack.Cooldown
		w.useWeapon(a, target, heading)
	}
	return decision{state: battle.FlagAttacking, heading: heading}
}

func (w *war) useWeapon(a *thinker, target arche.Entity, heading vec) {
	self := a.q.Entity()
	if kind := weapon(w.subType.at(a.q).Index); kind != melee {
		shot := spawnRequest{post: a.post, at: w.locating.at(a.q).Location, source: self, target: target}
		w.projectiles[kind].request(shot)
		if kind == crossbow && w.random.oneIn(2) {
			w.hosts[projectileHost].request(spawnRequest{post: a.post, at: shot.at, target: self})
		}
		return
	}
	b := blow{attacker: self, amount: w.damage.at(a.q).Amount}
	if w.scaling.at(a.q).Scale > 1 {
		b.push = heading.Scale(900)
	}
	w.strike(target, b)
}

// patrol walks to the goal. On arrival the agent picks a new goal, and sometimes falls asleep.
func (w *war) patrol(a *thinker, forward vec) decision {
	goal := &w.navigating.at(a.q).Goal
	heading, distance := normalize(goal.Sub(a.at))
	// The agent sometimes gives up early, since the goal may lie inside an obstacle.
	if distance > arrivalDistance && !w.random.oneIn(30) {
		return decision{state: battle.FlagPatrolling, heading: heading, speed: 0.6 * w.move.at(a.q).Speed}
	}
	*goal = w.patrolGoal(a.post)
	w.tracing.at(a.q).Lost = false
	if w.random.oneIn(3) {
		return decision{state: battle.FlagSleeping, heading: forward}
	}
	return decision{state: battle.FlagPatrolling, heading: forward}
}

func (w *war) patrolGoal(post int32) vec { return w.pointInLane(post, w.random.between(-100, 900)) }

// nearest returns the post closest to a point, within anyPost's skirmish. It considers the posts
// first, first+step, and so on. If none of them has an agent, the result is vacant.
func (w *war) nearest(anyPost int32, at vec, first, step int) postState {
	posts, _ := w.skirmishPosts(anyPost)
	// Non-negative floats sort in the same order as their bits. A key with the squared distance in
	// its high half and the index in its low half therefore finds the minimum without a branch.
	best := uint64(math.MaxUint64)
	for i := first; i < len(posts); i += step {
		distanceBits := math.Float32bits(posts[i].squareDistance(at))
		best = min(best, uint64(distanceBits)<<32|uint64(i))
	}
	if best == math.MaxUint64 {
		return vacant
	}
	return posts[uint32(best)]
}

func (p *postState) squareDistance(to vec) float32 {
	dx, dy := p.x-to.X, p.y-to.Y
	return float32(dx*dx) + float32(dy*dy)
}

// avoidanceVelocity returns the correction that steers an agent's destination away from its
// neighbours' destinations and from the skirmish's obstacle.
func (w *war) avoidanceVelocity(a *thinker, destination vec) vec {
	radius := w.avoidance.at(a.q).Radius
	posts, first := w.skirmishPosts(a.post)

	// near has a bit for each post within the radius. It is built without a branch: subtracting the
	// floats' bits sets the top bit exactly when the squared distance is below the limit.
	var near uint32
	limit := math.Float32bits(radius * radius)
	for i := range posts {
		within := (math.Float32bits(posts[i].squareDistance(destination)) - limit) >> 31
		near |= within << (i % postsPerSkirmish)
	}
	near &^= 1 << (a.post - first) // an agent does not avoid itself

	var away vec
	for ; near != 0; near &= near - 1 {
		other := &posts[bits.TrailingZeros32(near)]
		away = away.Add(repel(destination, vec{X: other.x, Y: other.y}, radius))
	}
	s := w.skirmishOf(a.post)
	body := float32(w.collider.at(a.q).Radius * w.physics.at(a.q).ColliderMult)
	return away.Add(repel(destination, s.obstacle, s.obstacleRadius+body))
}

// repel returns the velocity that takes a point out of a circle in one turn.
func repel(at, center vec, radius float32) vec {
	offset := at.Sub(center)
	if offset.Dot(offset) >= radius*radius {
		return vec{}
	}
	direction, distance := normalize(offset)
	return direction.Scale((radius - distance) / thinkSeconds)
}
