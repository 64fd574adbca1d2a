package sim

import "github.com/massdebug/massdebug/battle"

// walk moves every agent. It is the one system that touches them all on every tick, so it runs over
// whole columns. Pooled and dying agents have no velocity, so the loop need not skip them.
func (w *war) walk() {
	q := w.world.Query(&w.agents.filter)
	n := q.Count()
	if !q.Next() {
		return
	}
	defer q.Close()
	flags := w.flags.column(&q, n)
	locating := w.locating.column(&q, n)
	moving := w.moving.column(&q, n)
	moves := w.move.column(&q, n)
	physics := w.physics.column(&q, n)
	colliders := w.collider.column(&q, n)
	scales := w.scaling.column(&q, n)
	for row := range n {
		at := &locating[row].Location
		m := &moving[row]
		if flags[row].Bits&airborne != 0 {
			floor := standingHeight(colliders[row], scales[row].Scale)
			fall(&flags[row].Bits, at, &m.Current, physics[row].Gravity, floor)
			continue
		}
		blend := float32(moves[row].Agility * tickSeconds)
		vx := ease(m.Current.X, m.Desired.X, blend)
		vy := ease(m.Current.Y, m.Desired.Y, blend)
		m.Current.X, m.Current.Y = vx, vy
		at.X += float32(vx * tickSeconds)
		at.Y += float32(vy * tickSeconds)
	}
}

// ease moves a speed part of the way to its goal. Adding and subtracting a large constant rounds the
// remaining difference to a multiple of 1/16, so that a speed that decays to zero never becomes a
// denormal, which is slow.
func ease(speed, goal, fraction float32) float32 {
	const coarse = 3 << 18
	return goal + (float32((speed-goal)*(1-fraction)) + coarse - coarse)
}

func fall(flags *battle.Flags, at, velocity *vec, gravity, floor float32) {
	velocity.Z -= float32(gravity * tickSeconds)
	*at = at.Add(velocity.Scale(tickSeconds))
	switch {
	case velocity.Z >= 0: // still rising
	case at.Z > floor:
		*flags = *flags&^airborne | battle.FlagFalling
	default:
		at.Z = floor
		velocity.Z = 0
		*flags &^= airborne
	}
}
