package sim

import (
	"math"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

// weapon is an agent's SubType. Each weapon before melee is also the index of its projectile pool.
type weapon uint8

const (
	crossbow weapon = iota // interped
	mortar                 // ballistic
	wand                   // tracking
	melee
)

// role is a kind of agent.
type role struct {
	weapon                 weapon
	scale                  float32
	collider               battle.Collider
	health, damage, armour float32
	move                   battle.Move
	attack                 battle.Attack
	trace                  battle.Trace
	physics                *battle.PhysicsSettings
}

// The values that shared fragments refer to. Nothing writes them, so simulations share them too.
var (
	lightBody = battle.PhysicsSettings{ColliderMult: 1.25, Gravity: 980}
	heavyBody = battle.PhysicsSettings{ColliderMult: 1.5, Gravity: 1400}
	detail    = battle.LODSettings{LevelDistance: 1200}
	gait      = battle.AnimSettings{StrideLength: 140}
	hearing   = battle.TracingSettings{HearingRadius: 350}
)

var (
	soldier = role{
		weapon: melee, scale: 1, collider: battle.Collider{Radius: 40, Height: 100},
		health: 100, damage: 13, armour: 0.2, physics: &lightBody,
		move:   battle.Move{Speed: 320, Agility: 8},
		attack: battle.Attack{Range: 170, Cooldown: 1.5},
		trace:  battle.Trace{Radius: 900, Angle: 2 * math.Pi / 3},
	}
	giant = role{
		weapon: melee, scale: 1.8, collider: battle.Collider{Radius: 40, Height: 100},
		health: 220, damage: 26, armour: 0.3, physics: &heavyBody,
		move:   battle.Move{Speed: 220, Agility: 4},
		attack: battle.Attack{Range: 240, Cooldown: 2},
		trace:  battle.Trace{Radius: 800, Angle: math.Pi / 2},
	}
	hound = role{
		weapon: melee, scale: 1, collider: battle.Collider{Radius: 30},
		health: 45, damage: 8, physics: &lightBody,
		move:   battle.Move{Speed: 480, Agility: 10},
		attack: battle.Attack{Range: 140, Cooldown: 1},
		trace:  battle.Trace{Radius: 700, Angle: 2 * math.Pi},
	}
	// roles repeats a role to make it commoner.
	roles = [...]role{soldier, shooter(crossbow), soldier, shooter(mortar), giant, shooter(wand), hound, soldier}
)

func shooter(w weapon) role {
	return role{
		weapon: w, scale: 1, collider: battle.Collider{Radius: 35, Height: 100},
		health: 70, damage: 14, physics: &lightBody,
		move:   battle.Move{Speed: 260, Agility: 8},
		attack: battle.Attack{Range: 1250, Cooldown: 3},
		trace:  battle.Trace{Radius: 1500, Angle: math.Pi / 3},
	}
}

// standingHeight is the height of a collider's centre when it touches the ground.
func standingHeight(c battle.Collider, scale float32) float32 {
	return float32(scale * (c.Radius + float32(c.Height/2)))
}

// equip initialises the components that an agent has in both scenes, from its role, team and position.
func (s *sceneBase) equip(e arche.Entity, r *role, team uint8, at, heading vec) {
	at.Z = standingHeight(r.collider, r.scale)
	s.locating.of(e).Location = at
	s.rotating.of(e).Rotation = facing(heading)
	s.scaling.of(e).Scale = r.scale
	s.team.of(e).Index = team
	*s.collider.of(e) = r.collider
	*s.health.of(e) = battle.Health{Current: r.health, Maximum: r.health}
	*s.trace.of(e) = r.trace
	s.avoidance.of(e).Radius = float32(r.collider.Radius*r.scale) + 80
	*s.gather.of(e) = battle.Gather{Radius: 200, GatherHeight: 120}
	s.physics.of(e).PhysicsSettings = r.physics
}
