package sim

import arche "github.com/mlange-42/arche/ecs"

const (
	// A pool does not reuse an entity that has been idle for over maxIdleSeconds, nor a random one in
	// rebuildOneIn of the others. It destroys the entity and builds a new one instead.
	maxIdleSeconds = 10
	rebuildOneIn   = 16
)

// poolCounters is what a pool reports: how many of the last tick's spawns were reused and how many
// were new, and how many members are idle.
type poolCounters struct{ fromPool, fresh, idle int }

// spawnRequest asks a pool for an entity. Requests are queued, because a system cannot create an
// entity while its query is open.
type spawnRequest struct {
	// post is where in the line of battle the entity belongs.
	post           int32
	at             vec
	source, target arche.Entity
}

// pool owns a fixed number of entities, all of one table. The idle entities wait in a ring
// buffer that starts at the index oldest.
type pool struct {
	table
	poolCounters
	ring     []idleEntity
	oldest   int
	requests []spawnRequest
	// spawn makes an entity active, and retire makes it look pooled.
	spawn  func(arche.Entity, spawnRequest)
	retire func(arche.Entity)
}

type idleEntity struct {
	entity arche.Entity
	since  int64
}

// request queues a spawn. It returns false if earlier requests have claimed every idle entity.
func (p *pool) request(req spawnRequest) bool {
	if len(p.requests) == p.idle {
		return false
	}
	p.requests = append(p.requests, req)
	return true
}

// release returns an entity to its pool.
func (w *war) release(p *pool, e arche.Entity) {
	p.retire(e)
	p.ring[(p.oldest+p.idle)%len(p.ring)] = idleEntity{e, w.tick}
	p.idle++
}

// serve spawns an entity for each of a pool's requests.
func (w *war) serve(p *pool) {
	for _, req := range p.requests {
		next := p.ring[p.oldest]
		p.oldest = (p.oldest + 1) % len(p.ring)
		p.idle--
		idleTooLong := w.tick-next.since > maxIdleSeconds*TicksPerSecond
		if idleTooLong || w.random.oneIn(rebuildOneIn) {
			w.rebuild(p, next.entity, req)
			continue
		}
		w.uids.free(w.determinism.of(next.entity).UniqueID)
		w.start(p, next.entity, req)
		p.fromPool++
	}
	p.requests = p.requests[:0]
}

// rebuild destroys an entity and serves a request with a new one.
func (w *war) rebuild(p *pool, old arche.Entity, req spawnRequest) {
	w.uids.free(w.determinism.of(old).UniqueID)
	w.world.RemoveEntity(old)
	w.start(p, w.world.NewEntity(p.ids...), req)
	p.fresh++
}

// start gives an entity a new UID and spawns it.
func (w *war) start(p *pool, e arche.Entity, req spawnRequest) {
	w.determinism.of(e).UniqueID = w.uids.take(int(req.post) / postsPerSkirmish)
	w.postOf[e.ID()] = req.post
	p.spawn(e, req)
}

// populate builds a pool's entities, and spawns each with the request that requestFor returns. An
// entity that should not be active is released again at once.
func (w *war) populate(p *pool, size int, requestFor func(i int) (req spawnRequest, active bool)) {
	if size == 0 {
		return
	}
	p.ring = make([]idleEntity, size)
	p.requests = make([]spawnRequest, 0, size)
	q := w.world.Batch().NewQ(size, p.ids...)
	for i := 0; q.Next(); i++ {
		req, active := requestFor(i)
		w.start(p, q.Entity(), req)
		if !active {
			w.release(p, q.Entity())
		}
	}
}
