package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

type hostKind uint8

// The kinds of host entity. A blow may attach one of the first four kinds to its victim.
const (
	actorHost hostKind = iota
	fxHost
	fxCPUHost
	soundHost
	projectileHost // reloads, and fires its agent's second shot
	agentHost      // brings reinforcements
	lootHost       // a chest that bursts
	hostKinds
)

// followPeriod is how often, in ticks, a host moves to the position of its agent.
const followPeriod = 16

type hostPool struct {
	pool
	config component[battle.Hosting]
	// seconds is how long a host stays active, and maxHosted is how many objects it may hold.
	seconds   float32
	maxHosted int
	// finish, if set, is called when a host's time is up.
	finish func(host arche.Entity, hosted int32)
}

func (w *war) defineHosts() []poolShare {
	type hosting = battle.Hosting
	// The order of registration decides the component IDs, and so the world's hash.
	fx := registerEmbedding[battle.FxConfig, hosting](w.world)
	actor := registerEmbedding[battle.ActorConfig, hosting](w.world)
	sound := registerEmbedding[battle.SoundConfig, hosting](w.world)
	projectile := registerEmbedding[battle.ProjectileConfig, hosting](w.world)
	agent := registerEmbedding[battle.AgentConfig, hosting](w.world)
	loot := registerEmbedding[battle.LootConfig, hosting](w.world)
	tag := arche.ComponentID[battle.HostTag](w.world)
	w.hosts = [...]hostPool{
		actorHost:      {config: actor, seconds: 0.6, maxHosted: 1},
		fxHost:         {config: fx, seconds: 0.8, maxHosted: 4},
		fxCPUHost:      {config: fx, seconds: 0.5, maxHosted: 2},
		soundHost:      {config: sound, seconds: 0.7, maxHosted: 3},
		projectileHost: {config: projectile, seconds: 0.4, maxHosted: 1, finish: w.fireAgain},
		agentHost:      {config: agent, seconds: 0.6, finish: w.deliverReinforcements},
		lootHost:       {config: loot, seconds: 0.8, maxHosted: 3, finish: w.openChest},
	}
	for kind := range hostKinds {
		h := &w.hosts[kind]
		ids := []arche.ID{tag, w.determinism.id, w.locating.id, w.hierarchy.id, h.config.id}
		if kind == fxCPUHost {
			ids = append(ids, arche.ComponentID[battle.CPUInterpolationTag](w.world))
		}
		h.pool = pool{
			table:  newTable(ids...),
			spawn:  func(e arche.Entity, req spawnRequest) { w.spawnHost(kind, e, req) },
			retire: func(e arche.Entity) { w.retireHost(kind, e) },
		}
	}
	return []poolShare{
		{key: "Host.Actor", pool: &w.hosts[actorHost].pool, perMille: 11},
		{key: "Host.Fx", pool: &w.hosts[fxHost].pool, perMille: 15},
		{key: "Host.FxCPU", pool: &w.hosts[fxCPUHost].pool, perMille: 10},
		{key: "Host.Sound", pool: &w.hosts[soundHost].pool, perMille: 13},
		{key: "Host.Projectile", pool: &w.hosts[projectileHost].pool, perMille: 8},
		{key: "Host.Agent", pool: &w.hosts[agentHost].pool, perMille: 9},
		{key: "Host.Loot", pool: &w.hosts[lootHost].pool, perMille: 9},
	}
}

func (w *war) spawnHost(kind hostKind, e arche.Entity, req spawnRequest) {
	h := &w.hosts[kind]
	state := battle.Hosting{SecondsLeft: h.seconds}
	if h.maxHosted > 0 {
		state.Hosted = int32(1 + w.random.IntN(h.maxHosted))
	}
	*h.config.of(e) = state
	w.locating.of(e).Location = req.at
	w.hierarchy.of(e).AttachmentEntity = req.target
	if kind == soundHost { // audio components come from a pool that grows on demand
		reused := min(int(state.Hosted), w.audio.idle)
		w.audio.idle -= reused
		w.audio.fromPool += reused
		w.audio.fresh += int(state.Hosted) - reused
	}
}

func (w *war) retireHost(kind hostKind, e arche.Entity) {
	state := w.hosts[kind].config.of(e)
	if kind == soundHost {
		w.audio.idle += int(state.Hosted)
	}
	*state = battle.Hosting{Pooled: true}
	*w.hierarchy.of(e) = battle.HostHierarchy{}
}

func (w *war) stepHosts() {
	for kind := range w.hosts {
		h := &w.hosts[kind]
		for q := w.world.Query(&h.filter); q.Next(); {
			state := h.config.at(&q)
			if state.Pooled {
				continue
			}
			over := expire(&state.SecondsLeft, tickSeconds)
			switch {
			case over:
				if h.finish != nil {
					h.finish(q.Entity(), state.Hosted)
				}
				w.release(&h.pool, q.Entity())
			case w.isDue(q.Entity(), followPeriod):
				if agent := w.hierarchy.at(&q).AttachmentEntity; w.fighting(agent) {
					*w.locating.at(&q) = *w.locating.of(agent)
				}
			}
		}
	}
}

func (w *war) fireAgain(host arche.Entity, _ int32) {
	agent := w.hierarchy.of(host).AttachmentEntity
	if w.fighting(agent) {
		w.projectiles[crossbow].request(spawnRequest{
			post:   w.postOf[agent.ID()],
			at:     w.locating.of(agent).Location,
			source: agent,
			target: w.tracing.of(agent).Target,
		})
	}
}

func (w *war) deliverReinforcements(host arche.Entity, _ int32) { w.reinforce(w.postOf[host.ID()]) }

func (w *war) openChest(host arche.Entity, pieces int32) {
	for range pieces {
		w.loot.request(spawnRequest{post: w.postOf[host.ID()], at: w.locating.of(host).Location})
	}
}
