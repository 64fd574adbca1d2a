package sim

import (
	"math"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
)

const (
	crowdAreaPerAgent = 300 * 300
	// crowdStates is every state flag. A crowd's agents hold them at random.
	crowdStates = battle.FlagActivated - 1
)

// Platoon is the relation that spreads the agents scene over tables.
type Platoon struct{ arche.Relation }

// crowd is the agents scene: agents that walk in straight lines inside a disc. It holds only what
// the agent layers read, so that ten million fit in memory.
type crowd struct {
	*stage
	platoons []platoon
	size     int
	churn    churn

	// With rising UIDs, byAge is a ring of all members, and oldest is where it starts.
	byAge   []member
	oldest  int
	lastUID int32
}

// member is an index into a platoon's members.
type member struct{ platoon, index int32 }

// platoon is one table of the crowd.
type platoon struct {
	builder *arche.Builder
	filter  arche.Filter
	// target holds the relation's target, if there is a relation.
	target []arche.Entity
	// members[0] is the next platoon's target, so churn spares it.
	members []arche.Entity
}

func newCrowd(s *stage, config Config) *crowd {
	c := &crowd{stage: s, size: config.Entities, platoons: make([]platoon, max(config.Tables, 1))}
	s.radius = sqrt(float32(c.size) * (crowdAreaPerAgent / math.Pi))
	s.pools["Agent"] = []*churn{&c.churn}

	uids := crowdUIDs(config.Order, c.size, s.random)
	var leader arche.Entity
	for i := range c.platoons {
		p := &c.platoons[i]
		c.formPlatoon(p, leader)
		size := len(uids) / (len(c.platoons) - i)
		p.members = make([]arche.Entity, 0, size)
		for q := p.builder.NewBatchQ(size, p.target...); q.Next(); uids = uids[1:] {
			p.members = append(p.members, q.Entity())
			c.dress(q.Entity(), uids[0])
		}
		leader = p.members[0]
	}
	if config.Rising {
		c.sortByAge()
	}
	return c
}

func (c *crowd) sortByAge() {
	c.byAge, c.lastUID = make([]member, c.size), int32(c.size)
	for i, p := range c.platoons {
		for k, e := range p.members {
			c.byAge[c.determinism.of(e).UniqueID-1] = member{int32(i), int32(k)}
		}
	}
}

func (c *crowd) formPlatoon(p *platoon, leader arche.Entity) {
	ids := c.ids()
	if len(c.platoons) == 1 {
		p.builder, p.filter = arche.NewBuilder(c.world, ids...), arche.All(ids...)
		return
	}
	relation := arche.ComponentID[Platoon](c.world)
	filter := arche.NewRelationFilter(arche.All(relation), leader)
	p.builder = arche.NewBuilder(c.world, append(ids, relation)...).WithRelation(relation)
	p.filter, p.target = &filter, []arche.Entity{leader}
}

func crowdUIDs(order Order, n int, r random) []int32 {
	uids := make([]int32, n)
	for row := range uids {
		switch {
		case order == DescendingWithZeros && row%256 == 0:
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

func (c *crowd) dress(e arche.Entity, uid int32) {
	bits := c.random.Uint64()
	role := &roles[bits>>32%uint64(len(roles))]
	heading, _ := split(c.random.inDisc(1))
	velocity := heading.Scale(role.move.Speed / 2)

	c.equip(e, role, uint8(bits>>63), c.random.inDisc(c.radius), heading)
	c.determinism.of(e).UniqueID = uid
	c.health.of(e).Current = whole(c.random.between(1, role.health))
	*c.moving.of(e) = battle.Moving{Desired: velocity, Current: velocity}
	c.visualizing.of(e).CurrentLOD = int32(bits >> 40 % 5)
	if pooled := bits>>48%32 == 0; !pooled {
		c.flags.of(e).Bits = battle.FlagActivated | battle.Flags(bits&(bits>>11)&(bits>>22))&crowdStates
	}
}

func (c *crowd) step() {
	c.beginSystem("Walk")
	for i := range c.platoons {
		c.walk(&c.platoons[i])
	}
}

// walk turns agents back at the rim, which keeps the disc evenly filled.
func (c *crowd) walk(p *platoon) {
	q := c.world.Query(p.filter)
	q.Next()
	defer q.Close()
	n := len(p.members)
	flags, places := c.flags.column(&q, n), c.locating.column(&q, n)
	moving, rotating := c.moving.column(&q, n), c.rotating.column(&q, n)
	rim := c.radius * c.radius
	for row := range n {
		if flags[row].Bits&battle.FlagActivated == 0 {
			continue
		}
		velocity := moving[row].Current
		next := places[row].Location.Add(velocity.Scale(tickSeconds))
		if flat := ground(next); flat.Dot(flat) <= rim {
			places[row].Location = next
			continue
		}
		back := velocity.Scale(-1)
		heading, _ := split(back)
		moving[row], rotating[row].Rotation = battle.Moving{Desired: back, Current: back}, facing(heading)
	}
}

func (c *crowd) agentCount() int { return c.size }

// replaceAgent hands the old UID on, unless UIDs rise. So the scene keeps its set of UIDs while their
// order decays.
func (c *crowd) replaceAgent() {
	if c.byAge != nil {
		c.replaceOldest()
		return
	}
	p := &c.platoons[c.random.IntN(len(c.platoons))]
	i := c.random.IntN(len(p.members))
	if i == 0 && p.target != nil {
		return
	}
	uid := c.determinism.of(p.members[i]).UniqueID
	c.world.RemoveEntity(p.members[i])
	p.members[i] = p.builder.New(p.target...)
	c.dress(p.members[i], uid)
	c.churn.fresh++
}

// replaceOldest starts the UIDs again after 2³¹. The target of a relation keeps its entity.
func (c *crowd) replaceOldest() {
	oldest := c.byAge[c.oldest]
	c.oldest, c.lastUID = (c.oldest+1)%len(c.byAge), c.lastUID%math.MaxInt32+1
	p := &c.platoons[oldest.platoon]
	if oldest.index > 0 || p.target == nil {
		c.world.RemoveEntity(p.members[oldest.index])
		p.members[oldest.index] = p.builder.New(p.target...)
	}
	c.dress(p.members[oldest.index], c.lastUID)
	c.churn.fresh++
}
