package sim

import arche "github.com/mlange-42/arche/ecs"

const (
	// A pool gives up an entity that has been idle for shelfSeconds, and one in wearOneIn of the
	// others, and builds a new one in its place.
	shelfSeconds = 10
	wearOneIn    = 16
)

// churn is what a pool reports: the last tick's spawns, and its idle members.
type churn struct{ fromPool, fresh, idle int }

// order asks a pool for an entity. Systems cannot create one while their query is open.
type order struct {
	// post is where in the line of battle the entity belongs.
	post           int32
	at             vec
	source, target arche.Entity
}

// pool owns a fixed number of entities, all of one table. The idle ones queue in a ring.
type pool struct {
	table
	churn
	ring   []idler
	oldest int
	orders []order
	// spawn makes an entity active, and retire makes it look pooled.
	spawn  func(arche.Entity, order)
	retire func(arche.Entity)
}

type idler struct {
	entity arche.Entity
	since  int64
}

// request queues an order, or reports that every idle entity is spoken for.
func (p *pool) request(o order) bool {
	if len(p.orders) == p.idle {
		return false
	}
	p.orders = append(p.orders, o)
	return true
}

func (w *war) release(p *pool, e arche.Entity) {
	p.retire(e)
	p.ring[(p.oldest+p.idle)%len(p.ring)] = idler{e, w.tick}
	p.idle++
}

// serve fills a pool's orders.
func (w *war) serve(p *pool) {
	for _, o := range p.orders {
		next := p.ring[p.oldest]
		p.oldest = (p.oldest + 1) % len(p.ring)
		p.idle--
		if w.tick-next.since > shelfSeconds*TicksPerSecond || w.random.oneIn(wearOneIn) {
			w.rebuild(p, next.entity, o)
			continue
		}
		w.uids.free(w.determinism.of(next.entity).UniqueID)
		w.start(p, next.entity, o)
		p.fromPool++
	}
	p.orders = p.orders[:0]
}

// rebuild destroys an entity and fills an order with a new one.
func (w *war) rebuild(p *pool, old arche.Entity, o order) {
	w.uids.free(w.determinism.of(old).UniqueID)
	w.world.RemoveEntity(old)
	w.start(p, w.world.NewEntity(p.ids...), o)
	p.fresh++
}

// start begins a new life, under a new UID.
func (w *war) start(p *pool, e arche.Entity, o order) {
	w.determinism.of(e).UniqueID = w.uids.take(int(o.post) / postsPerSkirmish)
	w.postOf[e.ID()] = o.post
	p.spawn(e, o)
}

// stock builds a pool's entities, and starts each with the order that it is given.
func (w *war) stock(p *pool, size int, orderFor func(i int) (o order, active bool)) {
	if size == 0 {
		return
	}
	p.ring, p.orders = make([]idler, size), make([]order, 0, size)
	q := w.world.Batch().NewQ(size, p.ids...)
	for i := 0; q.Next(); i++ {
		o, active := orderFor(i)
		w.start(p, q.Entity(), o)
		if !active {
			w.release(p, q.Entity())
		}
	}
}
