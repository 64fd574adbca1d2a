package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	// A shot hits if, when its flight ends, the target is within hitReach of the projectile's edge.
	hitReach         = 130
	maxFlightSeconds = 3
	trailLength      = 200
	// retargetPeriod is how often, in ticks, a homing projectile looks up its target's position.
	retargetPeriod = 12
)

func (w *war) defineProjectiles() {
	define := func(kind weapon, move, moving arche.ID, spawn func(arche.Entity, spawnRequest)) {
		w.projectiles[kind] = pool{
			table: tableWithTransform[battle.ProjectileTag](w,
				w.projectileParams.id, w.flight.id, w.projectileRendering.id, move, moving),
			spawn:  spawn,
			retire: w.retireProjectile,
		}
	}
	define(crossbow, w.interpedMove.id, w.interpedMoving.id, w.spawnInterped)
	define(mortar, w.ballisticMove.id, w.ballisticMoving.id, w.spawnBallistic)
	define(wand, w.trackingMove.id, w.trackingMoving.id, w.spawnTracking)
}

// launch sets the components that all projectiles have. It returns the flight, whose SecondsLeft is
// the travel time.
func (w *war) launch(e arche.Entity, req spawnRequest, radius, speed float32) *battle.ProjectileRuntime {
	to := req.at.Add(w.attackDirection(req.post).Scale(speed / 2))
	if w.fighting(req.target) {
		to = w.locating.of(req.target).Location
	}
	params := battle.ProjectileParams{Radius: radius}
	if w.fighting(req.source) {
		params.Damage = w.damage.of(req.source).Amount
	}
	heading, distance := normalize(ground(to.Sub(req.at)))
	w.activateAt(e, req.at, heading)
	*w.projectileParams.of(e) = params
	flight := w.flight.of(e)
	*flight = battle.ProjectileRuntime{
		Shooter:     req.source,
		Target:      req.target,
		From:        req.at,
		To:          to,
		SecondsLeft: max(distance/speed, 2*tickSeconds),
	}
	return flight
}

func (w *war) spawnInterped(e arche.Entity, req spawnRequest) {
	move := battle.InterpedMove{Speed: 1800}
	flight := w.launch(e, req, 10, move.Speed)
	velocity := flight.To.Sub(flight.From).Scale(1 / flight.SecondsLeft)
	*w.interpedMove.of(e) = move
	*w.interpedMoving.of(e) = battle.InterpedMoving{Velocity: velocity}
}

func (w *war) spawnBallistic(e arche.Entity, req spawnRequest) {
	move := battle.BallisticMove{Speed: 750, Gravity: 980}
	flight := w.launch(e, req, 25, move.Speed)
	velocity := flight.To.Sub(flight.From).Scale(1 / flight.SecondsLeft)
	velocity.Z += float32(move.Gravity / 2 * flight.SecondsLeft)
	*w.ballisticMove.of(e) = move
	w.ballisticMoving.of(e).Velocity = velocity
}

// spawnTracking throws the projectile up and to one side, so that it curves in.
func (w *war) spawnTracking(e arche.Entity, req spawnRequest) {
	move := battle.TrackingMove{Speed: 900, Agility: 5}
	flight := w.launch(e, req, 16, move.Speed)
	flight.SecondsLeft = maxFlightSeconds
	heading, _ := normalize(flight.To.Sub(flight.From))
	sideways := rightOf(heading).Scale(w.random.between(-1.5, 1.5))
	direction := heading.Add(sideways).Add(vec{Z: 0.6})
	*w.trackingMove.of(e) = move
	w.trackingMoving.of(e).Velocity = direction.Scale(move.Speed / 2)
}

func (w *war) retireProjectile(e arche.Entity) {
	w.deactivate(e)
	flight := w.flight.of(e)
	flight.SecondsLeft = maxIdleSeconds
	if flight.State == battle.ProjectileFlying {
		flight.State = battle.ProjectileMissed
	}
}

func (w *war) stepProjectiles() {
	w.flyInterped()
	w.flyBallistic()
	w.flyTracking()
}

// countDownFlight advances a projectile's timer, and reports whether the projectile is flying. The
// timer keeps running while the projectile is pooled.
func (w *war) countDownFlight(q *arche.Query) bool {
	flight := w.flight.at(q)
	expire(&flight.SecondsLeft, tickSeconds)
	return flight.State == battle.ProjectileFlying
}

func (w *war) flyInterped() {
	for q := w.world.Query(&w.projectiles[crossbow].filter); q.Next(); {
		inFlight := w.countDownFlight(&q)
		if !inFlight {
			continue
		}
		flight := w.flight.at(&q)
		moving := w.interpedMoving.at(&q)
		moving.Progress += (1 - moving.Progress) * tickSeconds / (flight.SecondsLeft + tickSeconds)
		w.moveProjectile(&q, crossbow, lerp(flight.From, flight.To, moving.Progress))
	}
}

func (w *war) flyBallistic() {
	for q := w.world.Query(&w.projectiles[mortar].filter); q.Next(); {
		inFlight := w.countDownFlight(&q)
		if !inFlight {
			continue
		}
		velocity := &w.ballisticMoving.at(&q).Velocity
		velocity.Z -= float32(w.ballisticMove.at(&q).Gravity * tickSeconds)
		w.moveProjectile(&q, mortar, w.locating.at(&q).Location.Add(velocity.Scale(tickSeconds)))
	}
}

func (w *war) flyTracking() {
	for q := w.world.Query(&w.projectiles[wand].filter); q.Next(); {
		inFlight := w.countDownFlight(&q)
		if !inFlight {
			continue
		}
		flight := w.flight.at(&q)
		at := w.locating.at(&q).Location
		if w.isDue(q.Entity(), retargetPeriod) && w.fighting(flight.Target) {
			flight.To = w.locating.of(flight.Target).Location
		}
		move := w.trackingMove.at(&q)
		velocity := &w.trackingMoving.at(&q).Velocity
		heading, distance := normalize(flight.To.Sub(at))
		if distance < hitReach/2 {
			flight.SecondsLeft = 0
		}
		*velocity = lerp(*velocity, heading.Scale(move.Speed), move.Agility*tickSeconds)
		w.moveProjectile(&q, wand, at.Add(velocity.Scale(tickSeconds)))
	}
}

// moveProjectile moves a projectile, and ends its flight if the time is up.
func (w *war) moveProjectile(q *arche.Query, kind weapon, at vec) {
	w.locating.at(q).Location = at
	flight := w.flight.at(q)
	params := w.projectileParams.at(q)
	w.projectileRendering.at(q).TrailLength = min(at.Sub(flight.From).Length(), trailLength)
	if flight.SecondsLeft > 0 {
		return
	}
	if w.fighting(flight.Target) {
		away, distance := normalize(ground(w.locating.of(flight.Target).Location.Sub(at)))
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
