package battle

import (
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

const arcSegments = 8

var lootStateColors = [len(lootStateNames)]drawq.Color{drawq.Yellow, drawq.Green, drawq.Cyan, drawq.Blue, drawq.Red}

func lootLayers() []debugcore.Layer {
	return []debugcore.Layer{
		{Name: "LootPickupRadius", Category: lootKey, Draw: debugcore.Draw1(drawLootPickup)},
		{Name: "LootCollisionRadius", Category: lootKey, Off: true, Draw: debugcore.Draw1(drawLootCollision)},
		{Name: "LootStateText", Category: lootKey, Off: true, Draw: debugcore.Draw1(drawLootState)},
		{Name: "LootCollectorLink", Category: lootKey, Off: true, Draw: debugcore.Draw1(drawLootCollector)},
		{Name: "LootTrajectory", Category: lootKey, Off: true, Draw: debugcore.Draw1(drawLootTrajectory)},
	}
}

func drawLootPickup(p *debugcore.Pen, params *LootParams) {
	p.Sphere(p.Position(), params.PickupRadius, drawq.Green)
}

func drawLootCollision(p *debugcore.Pen, params *LootParams) {
	p.Sphere(p.Position(), params.CollisionRadius, drawq.Orange)
}

func drawLootState(p *debugcore.Pen, loot *LootRuntime) {
	color := drawq.White
	if int(loot.State) < len(lootStateColors) {
		color = lootStateColors[loot.State]
	}
	var buf [16]byte
	text := appendEnum(buf[:0], loot.State, lootStateNames[:])
	p.TextBytes(raised(p.Position(), headroom), text, color)
}

func drawLootCollector(p *debugcore.Pen, loot *LootRuntime) {
	if to, ok := debugcore.PositionOf(p, loot.Collector); ok {
		p.Line(p.Position(), to, drawq.Cyan)
	}
}

func drawLootTrajectory(p *debugcore.Pen, loot *LootRuntime) {
	if loot.State == LootBeingCollected {
		if path := debugcore.Get[LootGatherPath](p); path != nil {
			drawArc(p, &path.Arc, drawq.Cyan)
		}
	} else if path := debugcore.Get[LootSpawnPath](p); path != nil {
		drawArc(p, &path.Arc, drawq.Yellow)
	}
}

func drawArc(p *debugcore.Pen, arc *Arc, color drawq.Color) {
	from := arc.From
	for i := range arcSegments {
		to := arc.At(float32(i+1) / arcSegments)
		p.Line(from, to, color)
		from = to
	}
}
