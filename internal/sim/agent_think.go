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

	airborne = battle.FlagLaunching | battle.FlagFalling
	arrived  = 120 // the distance at which a goal counts as reached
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
		a := thinker{&q, w.postOf[q.Entity().ID()], ground(w.locating.at(&q).Location)}
		w.updateVisuals(&a)
		if *flags&airborne != 0 {
			continue
		}
		d := w.decide(&a, *flags&battle.FlagSleeping != 0)
		*flags = battle.FlagActivated | d.state
		w.rotating.at(&q).Rotation = facing(d.heading)
		desired := d.heading.Scale(d.speed * (1 - w.debuffing.at(&q).Slow))
		desired = desired.Add(w.elbowRoom(&a, a.at.Add(desired.Scale(thinkSeconds))))
		w.moving.at(&q).Desired = desired
		bound := a.at.Add(desired.Scale(thinkSeconds))
		w.posts[a.post].x, w.posts[a.post].y = bound.X, bound.Y
	}
}

// prefetch reads the skirmishes of the next n agents, through a copy of the query. In so tight a
// loop the cache misses overlap; met one by one, they took a third of the tick.
func (w *war) prefetch(q arche.Query, n int) {
	const postsPerCacheLine = 4
	var own [thinkBatch]int32
	for i := range n {
		q.Next()
		own[i] = w.postOf[q.Entity().ID()]
	}
	var sum float32
	for _, post := range own[:n] {
		posts, _ := w.postsAround(post)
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
	health, phase := w.health.at(a.q), &w.animating.at(a.q).Phase
	w.healthBar.at(a.q).Ratio = health.Current / health.Maximum
	w.visualizing.at(a.q).CurrentLOD = min(int32(a.at.Length()/w.lod.at(a.q).LevelDistance), coarsest)
	strides := *phase + w.moving.at(a.q).Current.Length()*thinkSeconds/w.anim.at(a.q).StrideLength
	*phase = strides - float32(int32(strides))
}

func (w *war) decide(a *thinker, asleep bool) decision {
	forward := forwardOf(w.rotating.at(a.q).Rotation)
	enemy := w.nearest(a.post, a.at, int(1-teamOf(a.post)), 2)
	enemyAt := vec{X: enemy.x, Y: enemy.y}
	heading, distance := split(enemyAt.Sub(a.at))
	heard := distance <= w.senses.at(a.q).HearingRadius
	if asleep && !heard && !w.random.oneIn(12) {
		return decision{state: battle.FlagSleeping, heading: forward}
	}

	trace, tracing := w.trace.at(a.q), w.tracing.at(a.q)
	edge := wave(0.25 - trace.Angle/(4*math.Pi)) // the cosine of half the opening
	seen := distance <= trace.Radius && (heading.Dot(forward) >= edge || enemy.agent == tracing.Target)
	if seen || heard {
		enemyAt.Z = w.locating.at(a.q).Location.Z
		*tracing = battle.Tracing{Target: enemy.agent, LastSeen: enemyAt}
		return w.engage(a, enemy.agent, heading, distance)
	}
	if !tracing.Target.IsZero() {
		tracing.Target, tracing.Lost = arche.Entity{}, true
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
		// Half the gap in each turn, since the target may be coming this way too.
		if careful := (distance - float32(0.7*attack.Range)) / (2 * thinkSeconds); careful < speed {
			return decision{battle.FlagApproaching, heading, careful}
		}
		return decision{battle.FlagChasing, heading, speed}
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
		shot := order{post: a.post, at: w.locating.at(a.q).Location, source: self, target: target}
		w.projectiles[kind].request(shot)
		if kind == crossbow && w.random.oneIn(2) {
			w.hosts[projectileHost].request(order{post: a.post, at: shot.at, target: self})
		}
		return
	}
	b := blow{attacker: self, amount: w.damage.at(a.q).Amount}
	if w.scaling.at(a.q).Scale > 1 {
		b.push = heading.Scale(900)
	}
	w.strike(target, b)
}

// patrol walks to the goal. There the agent picks another, and now and then takes a nap.
func (w *war) patrol(a *thinker, forward vec) decision {
	goal := &w.navigating.at(a.q).Goal
	heading, distance := split(goal.Sub(a.at))
	if distance > arrived && !w.random.oneIn(30) { // the goal may lie in an obstacle
		return decision{battle.FlagPatrolling, heading, 0.6 * w.move.at(a.q).Speed}
	}
	*goal, w.tracing.at(a.q).Lost = w.patrolGoal(a.post), false
	if w.random.oneIn(3) {
		return decision{state: battle.FlagSleeping, heading: forward}
	}
	return decision{state: battle.FlagPatrolling, heading: forward}
}

func (w *war) patrolGoal(post int32) vec { return w.inLane(post, w.random.between(-100, 900)) }

// nearest returns the closest of every step-th post of a skirmish, from its first-th on. If nobody
// is there, the result is vacant.
func (w *war) nearest(anyPost int32, at vec, first, step int) post {
	posts, _ := w.postsAround(anyPost)
	// The bits of a square order as it does, and leave room below for an index: no branch to miss.
	best := uint64(math.MaxUint64)
	for i := first; i < len(posts); i += step {
		best = min(best, uint64(math.Float32bits(posts[i].squareDistance(at)))<<32|uint64(i))
	}
	if best == math.MaxUint64 {
		return vacant
	}
	return posts[uint32(best)]
}

func (p *post) squareDistance(to vec) float32 {
	dx, dy := p.x-to.X, p.y-to.Y
	return float32(dx*dx) + float32(dy*dy)
}

// elbowRoom returns a velocity that steers an agent's next stop clear of its neighbours' and of
// the obstacle.
func (w *war) elbowRoom(a *thinker, stop vec) (away vec) {
	radius := w.avoidance.at(a.q).Radius
	posts, first := w.postsAround(a.post)
	var near uint32 // a bit for each post, gathered without a branch
	limit := math.Float32bits(radius * radius)
	for i := range posts {
		near |= (math.Float32bits(posts[i].squareDistance(stop)) - limit) >> 31 << (i % postsPerSkirmish)
	}
	for near &^= 1 << (a.post - first); near != 0; near &= near - 1 {
		other := &posts[bits.TrailingZeros32(near)]
		away = away.Add(repel(stop, vec{X: other.x, Y: other.y}, radius))
	}
	s := w.skirmishOf(a.post)
	body := float32(w.collider.at(a.q).Radius * w.physics.at(a.q).ColliderMult)
	return away.Add(repel(stop, s.obstacle, s.obstacleRadius+body))
}

// repel returns the velocity that takes a point out of a circle in one turn.
func repel(at, center vec, radius float32) vec {
	offset := at.Sub(center)
	if offset.Dot(offset) >= radius*radius {
		return vec{}
	}
	direction, distance := split(offset)
	return direction.Scale((radius - distance) / thinkSeconds)
}
