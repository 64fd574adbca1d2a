package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	// A shot hits a target that is within hitReach of its edge when it ends.
	hitReach    = 130
	longestShot = 3 // seconds
	trailLength = 200
	// retargetPeriod is the number of ticks between a homing projectile's looks at its target.
	retargetPeriod = 12
)

func (w *war) defineProjectiles() {
	define := func(kind weapon, move, moving arche.ID, spawn func(arche.Entity, order)) {
		w.projectiles[kind] = pool{
			table: placed[battle.ProjectileTag](w,
				w.projectileParams.id, w.flight.id, w.projectileRendering.id, move, moving),
			spawn:  spawn,
			retire: w.retireProjectile,
		}
	}
	define(crossbow, w.interpedMove.id, w.interpedMoving.id, w.spawnInterped)
	define(mortar, w.ballisticMove.id, w.ballisticMoving.id, w.spawnBallistic)
	define(wand, w.trackingMove.id, w.trackingMoving.id, w.spawnTracking)
}

// launch sets what all projectiles share, and returns the flight with the time that it takes.
func (w *war) launch(e arche.Entity, o order, radius, speed float32) *battle.ProjectileRuntime {
	to := o.at.Add(w.advanceOf(o.post).Scale(speed / 2))
	if w.fighting(o.target) {
		to = w.locating.of(o.target).Location
	}
	params := battle.ProjectileParams{Radius: radius}
	if w.fighting(o.source) {
		params.Damage = w.damage.of(o.source).Amount
	}
	heading, distance := split(ground(to.Sub(o.at)))
	w.place(e, o.at, heading)
	*w.projectileParams.of(e) = params
	flight := w.flight.of(e)
	*flight = battle.ProjectileRuntime{
		Shooter: o.source, Target: o.target, From: o.at, To: to, SecondsLeft: max(distance/speed, 2*tickSeconds),
	}
	return flight
}

func (w *war) spawnInterped(e arche.Entity, o order) {
	move := battle.InterpedMove{Speed: 1800}
	flight := w.launch(e, o, 10, move.Speed)
	*w.interpedMove.of(e) = move
	*w.interpedMoving.of(e) = battle.InterpedMoving{Velocity: flight.To.Sub(flight.From).Scale(1 / flight.SecondsLeft)}
}

func (w *war) spawnBallistic(e arche.Entity, o order) {
	move := battle.BallisticMove{Speed: 750, Gravity: 980}
	flight := w.launch(e, o, 25, move.Speed)
	velocity := flight.To.Sub(flight.From).Scale(1 / flight.SecondsLeft)
	velocity.Z += float32(move.Gravity / 2 * flight.SecondsLeft)
	*w.ballisticMove.of(e), w.ballisticMoving.of(e).Velocity = move, velocity
}

// spawnTracking throws the projectile up and to one side, so that it curves in.
func (w *war) spawnTracking(e arche.Entity, o order) {
	move := battle.TrackingMove{Speed: 900, Agility: 5}
	flight := w.launch(e, o, 16, move.Speed)
	flight.SecondsLeft = longestShot
	heading, _ := split(flight.To.Sub(flight.From))
	velocity := heading.Add(rightOf(heading).Scale(w.random.between(-1.5, 1.5))).Add(vec{Z: 0.6})
	*w.trackingMove.of(e), w.trackingMoving.of(e).Velocity = move, velocity.Scale(move.Speed/2)
}

func (w *war) retireProjectile(e arche.Entity) {
	w.deactivate(e)
	flight := w.flight.of(e)
	flight.SecondsLeft = shelfSeconds
	if flight.State == battle.ProjectileFlying {
		flight.State = battle.ProjectileMissed
	}
}

func (w *war) stepProjectiles() {
	w.flyInterped()
	w.flyBallistic()
	w.flyTracking()
}

// flying runs a projectile's clock, which goes on in the pool, and reports whether it is active.
func (w *war) flying(q *arche.Query) bool {
	flight := w.flight.at(q)
	expire(&flight.SecondsLeft, tickSeconds)
	return flight.State == battle.ProjectileFlying
}

func (w *war) flyInterped() {
	for q := w.world.Query(&w.projectiles[crossbow].filter); q.Next(); {
		if !w.flying(&q) {
			continue
		}
		flight, moving := w.flight.at(&q), w.interpedMoving.at(&q)
		moving.Progress += (1 - moving.Progress) * tickSeconds / (flight.SecondsLeft + tickSeconds)
		w.arriveAt(&q, crossbow, towards(flight.From, flight.To, moving.Progress))
	}
}

func (w *war) flyBallistic() {
	for q := w.world.Query(&w.projectiles[mortar].filter); q.Next(); {
		if !w.flying(&q) {
			continue
		}
		velocity := &w.ballisticMoving.at(&q).Velocity
		velocity.Z -= float32(w.ballisticMove.at(&q).Gravity * tickSeconds)
		w.arriveAt(&q, mortar, w.locating.at(&q).Location.Add(velocity.Scale(tickSeconds)))
	}
}

func (w *war) flyTracking() {
	for q := w.world.Query(&w.projectiles[wand].filter); q.Next(); {
		if !w.flying(&q) {
			continue
		}
		flight, at := w.flight.at(&q), w.locating.at(&q).Location
		if (uint32(w.tick)+q.Entity().ID())%retargetPeriod == 0 && w.fighting(flight.Target) {
			flight.To = w.locating.of(flight.Target).Location
		}
		move, velocity := w.trackingMove.at(&q), &w.trackingMoving.at(&q).Velocity
		heading, distance := split(flight.To.Sub(at))
		if distance < hitReach/2 {
			flight.SecondsLeft = 0
		}
		*velocity = towards(*velocity, heading.Scale(move.Speed), move.Agility*tickSeconds)
		w.arriveAt(&q, wand, at.Add(velocity.Scale(tickSeconds)))
	}
}

// arriveAt moves a projectile, and ends its flight if the time is up.
func (w *war) arriveAt(q *arche.Query, kind weapon, at vec) {
	w.locating.at(q).Location = at
	flight, params := w.flight.at(q), w.projectileParams.at(q)
	w.projectileRendering.at(q).TrailLength = min(at.Sub(flight.From).Length(), trailLength)
	if flight.SecondsLeft > 0 {
		return
	}
	if w.fighting(flight.Target) {
		away, distance := split(ground(w.locating.of(flight.Target).Location.Sub(at)))
		if distance <= params.Radius+hitReach {
			b := blow{attacker: flight.Shooter, amount: params.Damage}
			if kind == mortar {
				b.push = away.Scale(200).Add(vec{Z: 420})
			}
			flight.State = battle.ProjectileHit
			w.strike(flight.Target, b)
		}
	}
	w.release(&w.projectiles[kind], q.Entity())
}
