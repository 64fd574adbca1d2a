package battle

import (
	"math"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

const (
	// flightSeconds is how far ahead a projectile's velocity arrow points.
	flightSeconds = 0.1
	targetRadius  = 30
)

func projectileLayers() []debugcore.Layer {
	return []debugcore.Layer{
		{Name: "ProjRadius", Category: projectileKey, Draw: debugcore.Draw1(drawProjectileRadius)},
		{Name: "ProjVelocityArrow", Category: projectileKey, Draw: debugcore.Draw(drawProjectileVelocity)},
		{Name: "ProjTrajectory", Category: projectileKey, Off: true, Draw: debugcore.Draw1(drawProjectileTrajectory)},
		{Name: "ProjTarget", Category: projectileKey, Off: true, Draw: debugcore.Draw1(drawProjectileTarget)},
		{Name: "ProjStateText", Category: projectileKey, Off: true, Draw: debugcore.Draw1(drawProjectileState)},
	}
}

func drawProjectileRadius(p *debugcore.Pen, params *ProjectileParams) {
	p.Sphere(p.Position(), params.Radius, drawq.Yellow)
}

func drawProjectileVelocity(p *debugcore.Pen) {
	var velocity drawq.Vec3
	if m := debugcore.Get[BallisticMoving](p); m != nil {
		velocity = m.Velocity
	} else if m := debugcore.Get[TrackingMoving](p); m != nil {
		velocity = m.Velocity
	} else if m := debugcore.Get[InterpedMoving](p); m != nil {
		velocity = m.Velocity
	}
	at := p.Position()
	p.Arrow(at, at.Add(velocity.Scale(flightSeconds)), drawq.Yellow)
}

func drawProjectileTrajectory(p *debugcore.Pen, flight *ProjectileRuntime) {
	p.Line(flight.From, flight.To, drawq.Cyan)
}

func drawProjectileTarget(p *debugcore.Pen, flight *ProjectileRuntime) {
	if at, ok := debugcore.PositionOf(p, flight.Target); ok {
		p.Sphere(at, targetRadius, drawq.Orange)
		return
	}
	p.Sphere(flight.To, markerRadius, drawq.Silver)
}

func drawProjectileState(p *debugcore.Pen, flight *ProjectileRuntime) {
	var buf [96]byte
	text := append(buf[:0], "P#"...)
	text = p.UID().Append(text)
	text = append(text, ' ')
	text = appendEnum(text, flight.State, projectileStateNames[:])
	if p.Pooled() {
		text = append(text, " pool("...)
		text = appendTenths(text, flight.SecondsLeft)
		text = append(text, ')')
	}
	p.TextBytes(raised(p.Position(), headroom), text, drawq.White)
}

// appendTenths appends a number with one decimal. For the usual values it avoids strconv's
// fixed-point path, which is several times slower.
func appendTenths(dst []byte, x float32) []byte {
	if !(x >= 0 && x < 1e6) {
		return strconv.AppendFloat(dst, float64(x), 'f', 1, 32)
	}
	tenths := int64(math.RoundToEven(float64(x) * 10))
	dst = strconv.AppendInt(dst, tenths/10, 10)
	return append(dst, '.', byte('0'+tenths%10))
}
