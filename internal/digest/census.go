package digest

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/radix"
	"github.com/massdebug/massdebug/internal/view"
)

// A census lists a world's entities by UID, with their hashes. Entities are numbered through the
// tables in order.
type census struct {
	world        *view.World
	firsts       []int // the number of each table's first entity
	keys, hashes []uint64
	order        []uint64 // of those yet to be compared
}

// An entity is a row of a world.
type entity struct {
	table, row int
	hash       uint64
	index      uint32
	byIndex    bool // it has no UID of its own
}

func takeCensus(world *view.World, rules *Rules) (*census, error) {
	c, total := &census{world: world}, 0
	for _, table := range world.Tables {
		c.firsts = append(c.firsts, total)
		total += table.Len
	}
	c.keys, c.hashes, c.order = make([]uint64, total), make([]uint64, total), make([]uint64, total)
	hasher := NewHasher(world, rules)
	hasher.census = c
	if err := hasher.run(); err != nil {
		return nil, err
	}
	for i := range c.order {
		c.order[i] = uint64(i)
	}
	radix.Sort(c.order, make([]uint64, total), c.keys)
	return c, nil
}

func (c *census) record(table, start int, hashes []uint64) {
	first, uids := c.firsts[table]+start, c.world.UIDs(table)
	copy(c.hashes[first:], hashes)
	for i := range hashes {
		c.keys[first+i] = uids.Key(start + i)
	}
}

// lowest returns the lowest UID that is left.
func (c *census) lowest() (drawq.UID, bool) {
	if len(c.order) == 0 {
		return drawq.UID{}, false
	}
	return c.world.UIDOfKey(c.keys[radix.Row(c.order[0])]), true
}

// take removes the entities with a UID, if it is the lowest.
func (c *census) take(uid drawq.UID) []uint64 {
	all := c.order
	for next, ok := c.lowest(); ok && next == uid; next, ok = c.lowest() {
		c.order = c.order[1:]
	}
	return all[:len(all)-len(c.order)]
}

func (c *census) hashOf(element uint64) uint64 { return c.hashes[radix.Row(element)] }

func (c *census) entities(elements []uint64) []entity {
	var list []entity
	for _, element := range elements {
		table, exact := slices.BinarySearch(c.firsts, radix.Row(element))
		if !exact {
			table--
		}
		row := radix.Row(element) - c.firsts[table]
		list = append(list, entity{table, row, c.hashOf(element), c.world.Index(table, row), !c.world.UIDs(table).Column.Present()})
	}
	slices.SortFunc(list, func(a, b entity) int { return cmp.Compare(a.index, b.index) })
	return list
}

// withoutTwins drops the entities that have an equal on the other side. Among those that share a
// UID, that is the only evidence of who is who.
func withoutTwins(a, b []entity) (restA, restB []entity) {
	unmatched := func(list, others []entity) []entity {
		spare := map[uint64]int{}
		for _, e := range others {
			spare[e.hash]++
		}
		return slices.DeleteFunc(slices.Clone(list), func(e entity) bool {
			spare[e.hash]--
			return spare[e.hash] >= 0
		})
	}
	return unmatched(a, b), unmatched(b, a)
}
