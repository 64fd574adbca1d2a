package sim

import (
	"math"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	crowdAreaPerAgent = 300 * 300
	// crowdStates is every state flag. Each agent of the crowd has a random subset of them.
	crowdStates = battle.FlagActivated - 1
)

// Platoon is the relation that spreads the agents scene over tables.
type Platoon struct{ arche.Relation }

// crowd is the agents scene: agents that walk in straight lines inside a disc. It holds only what
// the agent layers read, so that ten million fit in memory.
type crowd struct {
	*sceneBase
	platoons []platoon
	size     int
	counters poolCounters

	// byAge is a ring buffer of all members, oldest first, that starts at the index oldest. It is nil
	// unless Config.Rising is set.
	byAge   []member
	oldest  int
	lastUID int32
}

// member locates an agent: its platoon, and its index in that platoon's members.
type member struct{ platoon, index int32 }

// platoon is one table of the crowd.
type platoon struct {
	builder *arche.Builder
	filter  arche.Filter
	// target holds the relation's target, if there is a relation.
	target []arche.Entity
	// members[0] is the next platoon's relation target, so churn never destroys it.
	members []arche.Entity
}

func newCrowd(s *sceneBase, config Config) *crowd {
	c := &crowd{sceneBase: s, size: config.Entities, platoons: make([]platoon, max(config.Tables, 1))}
	s.radius = sqrt(float32(c.size) * (crowdAreaPerAgent / math.Pi))
	s.pools["Agent"] = []*poolCounters{&c.counters}

	uids := crowdUIDs(config.Order, c.size, s.random)
	var leader arche.Entity
	for i := range c.platoons {
		p := &c.platoons[i]
		c.formPlatoon(p, leader)
		size := len(uids) / (len(c.platoons) - i)
		p.members = make([]arche.Entity, 0, size)
		for q := p.builder.NewBatchQ(size, p.target...); q.Next(); {
			p.members = append(p.members, q.Entity())
			c.initAgent(q.Entity(), uids[0])
			uids = uids[1:]
		}
		leader = p.members[0]
	}
	if config.Rising {
		c.sortByAge()
	}
	return c
}

func (c *crowd) sortByAge() {
	c.byAge = make([]member, c.size)
	c.lastUID = int32(c.size)
	for i, p := range c.platoons {
		for k, e := range p.members {
			uid := c.determinism.of(e).UniqueID
			c.byAge[uid-1] = member{platoon: int32(i), index: int32(k)}
		}
	}
}

func (c *crowd) formPlatoon(p *platoon, leader arche.Entity) {
	ids := c.ids()
	if len(c.platoons) == 1 {
		p.builder = arche.NewBuilder(c.world, ids...)
		p.filter = arche.All(ids...)
		return
	}
	relation := arche.ComponentID[Platoon](c.world)
	filter := arche.NewRelationFilter(arche.All(relation), leader)
	p.builder = arche.NewBuilder(c.world, append(ids, relation)...).WithRelation(relation)
	p.filter = &filter
	p.target = []arche.Entity{leader}
}

func crowdUIDs(order Order, n int, r random) []int32 {
	uids := make([]int32, n)
	for row := range uids {
		switch {
		case order == DescendingWithZeros && row%256 == 0:
			uids[row] = 0
		case order == Descending || order == DescendingWithZeros:
			uids[row] = int32(n - row)
		default:
			uids[row] = int32(row + 1)
		}
	}
	if order == Shuffled {
		r.Shuffle(n, func(i, j int) { uids[i], uids[j] = uids[j], uids[i] })
	}
	return uids
}

// initAgent gives an agent its UID and random components.
func (c *crowd) initAgent(e arche.Entity, uid int32) {
	// Different bits of one random number choose the role, the team, the level of detail and the flags.
	bits := c.random.Uint64()
	role := &roles[(bits>>32)%uint64(len(roles))]
	team := uint8(bits >> 63)
	heading, _ := normalize(c.random.inDisc(1))
	velocity := heading.Scale(role.move.Speed / 2)

	c.equip(e, role, team, c.random.inDisc(c.radius), heading)
	c.determinism.of(e).UniqueID = uid
	c.health.of(e).Current = roundHealth(c.random.between(1, role.health))
	*c.moving.of(e) = battle.Moving{Desired: velocity, Current: velocity}
	c.visualizing.of(e).CurrentLOD = int32((bits >> 40) % 5)
	if pooled := (bits>>48)%32 == 0; !pooled {
		states := battle.Flags(bits & (bits >> 11) & (bits >> 22)) // each state has a chance of 1 in 8
		c.flags.of(e).Bits = battle.FlagActivated | states&crowdStates
	}
}

func (c *crowd) step() {
	c.beginSystem("Walk")
	for i := range c.platoons {
		c.walk(&c.platoons[i])
	}
}

// walk moves a platoon's agents. They turn back at the rim, which keeps the disc evenly filled.
func (c *crowd) walk(p *platoon) {
	q := c.world.Query(p.filter)
	q.Next()
	defer q.Close()
	n := len(p.members)
	flags := c.flags.column(&q, n)
	locating := c.locating.column(&q, n)
	moving := c.moving.column(&q, n)
	rotating := c.rotating.column(&q, n)
	radiusSquared := c.radius * c.radius
	for row := range n {
		if flags[row].Bits&battle.FlagActivated == 0 {
			continue
		}
		velocity := moving[row].Current
		next := locating[row].Location.Add(velocity.Scale(tickSeconds))
		if flat := ground(next); flat.Dot(flat) <= radiusSquared {
			locating[row].Location = next
			continue
		}
		back := velocity.Scale(-1)
		heading, _ := normalize(back)
		moving[row] = battle.Moving{Desired: back, Current: back}
		rotating[row].Rotation = facing(heading)
	}
}

func (c *crowd) agentCount() int { return c.size }

// replaceAgent replaces one agent. Unless Config.Rising is set, the new agent inherits the old one's
// UID, so the scene keeps the same set of UIDs while their order in storage is gradually shuffled.
func (c *crowd) replaceAgent() {
	if c.byAge != nil {
		c.replaceOldest()
		return
	}
	p := &c.platoons[c.random.IntN(len(c.platoons))]
	first := 0
	if p.target != nil && len(p.members) > 1 {
		first = 1 // pass over the member that cannot be destroyed
	}
	i := first + c.random.IntN(len(p.members)-first)
	c.replace(p, i, c.determinism.of(p.members[i]).UniqueID)
}

// replaceOldest replaces the oldest agent with one that has the next UID. UIDs wrap around to 1 after
// math.MaxInt32.
func (c *crowd) replaceOldest() {
	oldest := c.byAge[c.oldest]
	c.oldest = (c.oldest + 1) % len(c.byAge)
	c.lastUID = c.lastUID%math.MaxInt32 + 1
	c.replace(&c.platoons[oldest.platoon], int(oldest.index), c.lastUID)
}

// replace destroys a platoon's member and builds another. A relation's target only gets new values.
func (c *crowd) replace(p *platoon, i int, uid int32) {
	if i > 0 || p.target == nil {
		c.world.RemoveEntity(p.members[i])
		p.members[i] = p.builder.New(p.target...)
	}
	c.initAgent(p.members[i], uid)
	c.counters.fresh++
}
