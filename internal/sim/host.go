package sim

import (
	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

type hostKind uint8

// A blow may bring one of the first four kinds to its victim.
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

// followPeriod is the number of ticks between a host's moves to its agent.
const followPeriod = 16

type hostPool struct {
	pool
	config component[battle.Hosting]
	// seconds is how long a host stays, and most is how many objects it may hold.
	seconds float32
	most    int
	// finish, if set, acts when a host's time is up.
	finish func(host arche.Entity, hosted int32)
}

func (w *war) defineHosts() []share {
	type hosting = battle.Hosting
	fx := registerEmbedding[battle.FxConfig, hosting](w.world)
	w.hosts = [...]hostPool{
		actorHost:      {config: registerEmbedding[battle.ActorConfig, hosting](w.world), seconds: 0.6, most: 1},
		fxHost:         {config: fx, seconds: 0.8, most: 4},
		fxCPUHost:      {config: fx, seconds: 0.5, most: 2},
		soundHost:      {config: registerEmbedding[battle.SoundConfig, hosting](w.world), seconds: 0.7, most: 3},
		projectileHost: {config: registerEmbedding[battle.ProjectileConfig, hosting](w.world), seconds: 0.4, most: 1, finish: w.fireAgain},
		agentHost:      {config: registerEmbedding[battle.AgentConfig, hosting](w.world), seconds: 0.6, finish: w.muster},
		lootHost:       {config: registerEmbedding[battle.LootConfig, hosting](w.world), seconds: 0.8, most: 3, finish: w.burst},
	}
	for kind := range hostKinds {
		h := &w.hosts[kind]
		ids := []arche.ID{arche.ComponentID[battle.HostTag](w.world), w.determinism.id, w.locating.id, w.hierarchy.id, h.config.id}
		if kind == fxCPUHost {
			ids = append(ids, arche.ComponentID[battle.CPUInterpolationTag](w.world))
		}
		h.pool = pool{
			table:  newTable(ids...),
			spawn:  func(e arche.Entity, o order) { w.spawnHost(kind, e, o) },
			retire: func(e arche.Entity) { w.retireHost(kind, e) },
		}
	}
	return []share{
		{"Host.Actor", &w.hosts[actorHost].pool, 11},
		{"Host.Fx", &w.hosts[fxHost].pool, 15},
		{"Host.FxCPU", &w.hosts[fxCPUHost].pool, 10},
		{"Host.Sound", &w.hosts[soundHost].pool, 13},
		{"Host.Projectile", &w.hosts[projectileHost].pool, 8},
		{"Host.Agent", &w.hosts[agentHost].pool, 9},
		{"Host.Loot", &w.hosts[lootHost].pool, 9},
	}
}

func (w *war) spawnHost(kind hostKind, e arche.Entity, o order) {
	h := &w.hosts[kind]
	state := battle.Hosting{SecondsLeft: h.seconds}
	if h.most > 0 {
		state.Hosted = int32(1 + w.random.IntN(h.most))
	}
	*h.config.of(e) = state
	w.locating.of(e).Location, w.hierarchy.of(e).AttachmentEntity = o.at, o.target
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
	*state, *w.hierarchy.of(e) = battle.Hosting{Pooled: true}, battle.HostHierarchy{}
}

func (w *war) stepHosts() {
	for kind := range w.hosts {
		h := &w.hosts[kind]
		for q := w.world.Query(&h.filter); q.Next(); {
			state := h.config.at(&q)
			switch {
			case state.Pooled:
			case expire(&state.SecondsLeft, tickSeconds):
				if h.finish != nil {
					h.finish(q.Entity(), state.Hosted)
				}
				w.release(&h.pool, q.Entity())
			case (uint32(w.tick)+q.Entity().ID())%followPeriod == 0:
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
		w.projectiles[crossbow].request(order{
			post: w.postOf[agent.ID()], at: w.locating.of(agent).Location, source: agent, target: w.tracing.of(agent).Target,
		})
	}
}

func (w *war) muster(host arche.Entity, _ int32) { w.reinforce(w.postOf[host.ID()]) }

func (w *war) burst(host arche.Entity, pieces int32) {
	for range pieces {
		w.loot.request(order{post: w.postOf[host.ID()], at: w.locating.of(host).Location})
	}
}
