package walk

import "github.com/massdebug/massdebug/internal/engine/types"

// maxRecent is how many results of cheap walks are cached at a time.
const maxRecent = 1 << 14

// A cache holds the results that were costly, and the cycles that those rest on.
//
// What was added since the last call of keep is recent, and is dropped when there is too much of it. So a
// small cycle that all entities share is resolved once, and a million small cycles take little memory. An
// entry rests only on older ones, so the recent entries can be dropped together.
type cache struct {
	results map[visit]uint64
	// members finds a member of a cycle by its hash. It also finds it by the hash that a node outside the
	// cycle folds to if it has the same contents.
	members map[uint64]member
	cycles  []cycle
	states  []state
	links   []link

	recentVisits []visit
	recentHashes []uint64 // keys of members
	keptCycles   int
}

// visit is the key of a cached result.
type visit struct {
	target types.Target
	key    Key
}

// member is the hash of a node in a cycle, and that cycle's index.
type member struct {
	hash  uint64
	cycle int32
}

func (c *cache) put(v visit, result uint64) {
	if c.results == nil {
		c.results = map[visit]uint64{}
	}
	c.results[v] = result
}

func (c *cache) putRecent(v visit, result uint64) {
	c.put(v, result)
	c.recentVisits = append(c.recentVisits, v)
}

func (c *cache) putMember(hash uint64, m member) {
	if c.members == nil {
		c.members = map[uint64]member{}
	}
	c.members[hash] = m
	c.recentHashes = append(c.recentHashes, hash)
}

// canonical returns the hash of a node, given what it folds to. A copy of a member of a cycle gets the
// member's hash. Any other result, including that of a test, stays as it is.
func (c *cache) canonical(folded uint64) uint64 {
	if len(c.members) > 0 {
		if m, known := c.members[folded]; known {
			return m.hash
		}
	}
	return folded
}

// keep makes the recent entries last until reset.
func (c *cache) keep() {
	clear(c.recentVisits)
	c.recentVisits = c.recentVisits[:0]
	c.recentHashes = c.recentHashes[:0]
	c.keptCycles = len(c.cycles)
}

// endWalk keeps the recent entries after a costly walk. After a cheap one, it drops them if there are too
// many.
func (c *cache) endWalk(cost int64) {
	if cost > minKeptCost {
		c.keep()
	} else if len(c.recentVisits) > maxRecent {
		c.dropRecent()
	}
}

func (c *cache) dropRecent() {
	for _, v := range c.recentVisits {
		delete(c.results, v)
	}
	for _, hash := range c.recentHashes {
		delete(c.members, hash)
	}
	c.dropCyclesFrom(c.keptCycles)
	c.keep()
}

// dropCyclesFrom drops the cycles from an index on, with their states and links.
func (c *cache) dropCyclesFrom(index int) {
	if index < len(c.cycles) {
		c.states = c.states[:c.cycles[index].states.first]
		c.links = c.links[:c.cycles[index].firstLink]
		c.cycles = c.cycles[:index]
	}
}

func (c *cache) reset() {
	if len(c.results) > 0 {
		clear(c.results)
	}
	if len(c.members) > 0 {
		clear(c.members)
	}
	c.dropCyclesFrom(0)
	c.keep()
}
