package battle

import (
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// Fixed sizes, in centimetres, for shapes whose size does not come from a fragment.
const (
	axisLength   = 80
	markerRadius = 15
	headroom     = 25
)

// velocitySeconds is how far ahead an agent's velocity arrows point.
const velocitySeconds = 0.5

var (
	dimOrange = drawq.Color{R: 122, G: 78, B: 9, A: 255}
	lodColors = [...]drawq.Color{drawq.Green, drawq.Cyan, drawq.Yellow, drawq.Orange, drawq.Red}
)

func agentLayers() []debugcore.Layer {
	return []debugcore.Layer{
		{Name: "AgentCollider", Category: agentKey, Draw: debugcore.Draw1(drawCollider)},
		{Name: "AgentPBDInflated", Category: agentKey, Off: true, Draw: debugcore.Draw2(drawInflated)},
		{Name: "AgentOrientation", Category: agentKey, Draw: debugcore.Draw1(drawOrientation)},
		{Name: "AgentGather", Category: agentKey, Off: true, Draw: debugcore.Draw1(drawGather)},
		{Name: "AgentTrace", Category: agentKey, Off: true, Draw: debugcore.Draw2(drawTrace)},
		{Name: "AgentMove", Category: agentKey, Off: true, Draw: debugcore.Draw1(drawMove)},
		{Name: "AgentAvoidance", Category: agentKey, Off: true, Draw: debugcore.Draw1(drawAvoidance)},
		{Name: "AgentLODColor", Category: agentKey, Off: true, Draw: debugcore.Draw1(drawLOD)},
		{Name: "AgentUniqueID", Category: agentKey, Off: true, Draw: debugcore.Draw(drawAgentUID)},
	}
}

func raised(at drawq.Vec3, height float32) drawq.Vec3 {
	at.Z += height
	return at
}

// scaledCollider returns a collider's radius and shaft length, multiplied by the entity's scale.
func scaledCollider(p *debugcore.Pen, c *Collider) (radius, shaft float32) {
	if s := debugcore.Get[Scaling](p); s != nil {
		return float32(c.Radius * s.Scale), float32(c.Height * s.Scale)
	}
	return c.Radius, c.Height
}

// headHeight is the distance from an entity's position to the top of its collider.
func headHeight(p *debugcore.Pen) float32 {
	c := debugcore.Get[Collider](p)
	if c == nil {
		return 0
	}
	radius, shaft := scaledCollider(p, c)
	return radius + float32(shaft/2)
}

func drawBody(p *debugcore.Pen, radius, shaft float32, color drawq.Color) {
	if shaft <= 0 {
		p.Sphere(p.Position(), radius, color)
		return
	}
	axis := drawq.Vec3{Z: 1}
	if r := debugcore.Get[Rotating](p); r != nil {
		axis = r.Rotation.upAxis()
	}
	p.Capsule(p.Position(), axis, radius, shaft+float32(2*radius), color)
}

func drawCollider(p *debugcore.Pen, c *Collider) {
	color := drawq.Red
	if flags := debugcore.Get[EntityFlags](p); flags != nil && flags.Bits&FlagSleeping != 0 {
		color = drawq.Silver
	}
	radius, shaft := scaledCollider(p, c)
	drawBody(p, radius, shaft, color)
}

func drawInflated(p *debugcore.Pen, c *Collider, physics *PhysicsShared) {
	if physics.PhysicsSettings != nil {
		radius, shaft := scaledCollider(p, c)
		drawBody(p, float32(radius*physics.ColliderMult), shaft, drawq.Cyan)
	}
}

func drawOrientation(p *debugcore.Pen, r *Rotating) {
	at := p.Position()
	forward, right, up := r.Rotation.axes()
	p.Arrow(at, at.Add(forward.Scale(axisLength)), drawq.Red)
	p.Arrow(at, at.Add(right.Scale(axisLength)), drawq.Green)
	p.Arrow(at, at.Add(up.Scale(axisLength)), drawq.Blue)
}

func drawGather(p *debugcore.Pen, g *Gather) {
	at := p.Position()
	p.Circle(at, g.Radius, drawq.Green)
	p.Circle(raised(at, g.GatherHeight), g.Radius, drawq.Green)
	if gathering := debugcore.Get[Gathering](p); gathering != nil {
		for _, target := range gathering.Targets {
			if to, ok := debugcore.PositionOf(p, target); ok {
				p.Line(at, to, drawq.Cyan)
			}
		}
	}
}

func drawTrace(p *debugcore.Pen, t *Trace, r *Rotating) {
	at := p.Position()
	p.Sector(at, t.Radius, r.Rotation.yaw(), t.Angle, drawq.Yellow)
	tracing := debugcore.Get[Tracing](p)
	if tracing == nil {
		return
	}
	if to, ok := debugcore.PositionOf(p, tracing.Target); ok {
		p.Line(at, to, drawq.Orange)
		p.Sphere(to, markerRadius, drawq.Orange)
	} else if tracing.Lost || !tracing.Target.IsZero() {
		// Target may still be set, if the simulation has not yet noticed that the target is gone.
		p.Sphere(tracing.LastSeen, markerRadius, dimOrange)
	}
}

func drawMove(p *debugcore.Pen, m *Moving) {
	at := p.Position()
	p.Arrow(at, at.Add(m.Desired.Scale(velocitySeconds)), drawq.Yellow)
	p.Arrow(at, at.Add(m.Current.Scale(velocitySeconds)), drawq.White)
}

func drawAvoidance(p *debugcore.Pen, a *Avoidance) { p.Circle(p.Position(), a.Radius, drawq.Purple) }

func drawLOD(p *debugcore.Pen, v *Visualizing) {
	level := min(max(int(v.CurrentLOD), 0), len(lodColors)-1)
	p.Sphere(raised(p.Position(), headHeight(p)+headroom), markerRadius, lodColors[level])
}

func drawAgentUID(p *debugcore.Pen) {
	var buf [24]byte
	text := append(buf[:0], "A#"...)
	text = p.UID().Append(text)
	p.TextBytes(raised(p.Position(), headHeight(p)+2*headroom), text, drawq.White)
}
