package sim

import "github.com/massdebug/massdebug/battle"

// walk moves every agent. It is the one system that touches them all on every tick, so it runs over
// whole columns. Pooled and dying agents have no velocity, and need no test.
func (w *war) walk() {
	q := w.world.Query(&w.agents.filter)
	n := q.Count()
	if !q.Next() {
		return
	}
	defer q.Close()
	flags, places := w.flags.column(&q, n), w.locating.column(&q, n)
	moving, moves := w.moving.column(&q, n), w.move.column(&q, n)
	physics, colliders, scales := w.physics.column(&q, n), w.collider.column(&q, n), w.scaling.column(&q, n)
	for row := range n {
		at, m := &places[row].Location, &moving[row]
		if flags[row].Bits&airborne != 0 {
			floor := standingHeight(colliders[row], scales[row].Scale)
			fall(&flags[row].Bits, at, &m.Current, physics[row].Gravity, floor)
			continue
		}
		blend := float32(moves[row].Agility * tickSeconds)
		vx, vy := ease(m.Current.X, m.Desired.X, blend), ease(m.Current.Y, m.Desired.Y, blend)
		m.Current.X, m.Current.Y = vx, vy
		at.X += float32(vx * tickSeconds)
		at.Y += float32(vy * tickSeconds)
	}
}

// ease moves a speed part of the way to its goal. Adding and taking away a large number rounds it to
// 1/16, so that a speed on its way to zero never becomes a slow denormal.
func ease(speed, goal, share float32) float32 {
	const coarse = 3 << 18
	return goal + (float32((speed-goal)*(1-share)) + coarse - coarse)
}

func fall(flags *battle.Flags, at, velocity *vec, gravity, floor float32) {
	velocity.Z -= float32(gravity * tickSeconds)
	*at = at.Add(velocity.Scale(tickSeconds))
	switch {
	case velocity.Z >= 0:
	case at.Z > floor:
		*flags = *flags&^airborne | battle.FlagFalling
	default:
		at.Z, velocity.Z = floor, 0
		*flags &^= airborne
	}
}
