package battle

import arche "github.com/mlange-42/arche/ecs"

// HostHierarchy is the entity that a host or a debuff is attached to, or the zero entity. If
// the host or debuff has no position, its overlays are drawn at the entity that it is attached to.
type HostHierarchy struct{ AttachmentEntity arche.Entity }

// Hosting is what the configs of all hosts have in common.
type Hosting struct {
	// Hosted counts the live objects that the host holds.
	Hosted int32
	// SecondsLeft is the time until the host goes back to its pool.
	SecondsLeft float32
	// Pooled is true while the host is not active.
	Pooled bool
}

// A host's config says which kind of host it is. If it has several, the first in this list decides.
type (
	// ActorConfig makes a host of scene objects.
	ActorConfig struct{ Hosting }
	// FxConfig makes a host of particle systems.
	FxConfig struct{ Hosting }
	// SoundConfig makes a host of audio components.
	SoundConfig struct{ Hosting }
	// ProjectileConfig makes a host of shots that wait to be fired.
	ProjectileConfig struct{ Hosting }
	// AgentConfig makes a host of agents. Agents are entities themselves, so the stats hide this
	// host's Hosted count.
	AgentConfig struct{ Hosting }
	// LootConfig makes a host of loot that waits to be dropped.
	LootConfig struct{ Hosting }
)
