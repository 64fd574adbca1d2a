package walk

// This file hashes the nodes of a cycle, by which it means a strongly connected component.
//
// Two nodes must have the same hash exactly if every path from them leads to equal values. So the nodes
// that no path tells apart are merged into one state, and the states are numbered in a way that depends
// only on their contents (refine.go). A node's hash mixes its state's number with a hash of all the states.
// That gives equal hashes to a cycle and a copy of it. There are two more ways to be equal to a member of
// a cycle, and both arise when only a part of the cycle is copied:
//
//	a ⇄ b ◀─ a'       a' is in no cycle. It folds to the same hash as a does, so the cache
//	                  maps that hash to a's (see cache.canonical).
//	↻a ⇄ b ◀─ a'↺     a' is a cycle of its own. It is refined together with the similar states
//	                  of the cycle that it points into (see Walker.mergeIntoOlder).

import (
	"cmp"
	"slices"
)

// A cycle is the states of a component that has been hashed.
type cycle struct {
	states    span
	firstLink int32
	byShape   bool // the states have been sorted by shape
}

// A state stands for the nodes of a cycle that no path tells apart.
type state struct {
	shape, hash uint64
	links       span
}

// A link is an edge of a state. It names its target by hash.
type link struct {
	position int32
	hash     uint64
}

func (c *cache) statesOf(index int32) []state {
	return c.states[c.cycles[index].states.first:c.cycles[index].states.end]
}

func (c *cache) linksOf(s state) []link { return c.links[s.links.first:s.links.end] }

// hashCycle sets the results of a component's nodes.
func (w *Walker) hashCycle(component []int32) {
	g := &w.graph
	r := &g.refiner
	for i, index := range component {
		g.nodes[index].state = int32(i)
	}
	r.reset()
	for _, index := range component {
		n := &g.nodes[index]
		r.addState(n.shape)
		for i, to := range g.edgesOf(n) {
			if target := &g.nodes[to]; target.resolved {
				r.addExit(n.position(i), target.result)
			} else {
				r.addArc(n.position(i), target.state)
			}
		}
	}
	numbers, signature := r.number(w)
	for i, index := range component {
		g.nodes[index].result = mix(signature, uint64(numbers[i]))
	}
	if _, known := w.cache.members[g.nodes[component[0]].result]; !known && !w.late {
		w.addCycle(component, numbers)
	}
	for _, index := range component {
		g.nodes[index].result = w.cache.canonical(g.nodes[index].result)
	}
}

// addCycle adds a component to the cache, given the number of each node's state.
func (w *Walker) addCycle(component, numbers []int32) {
	g := &w.graph
	c := &w.cache
	g.examples = zeroed(g.examples, int(slices.Max(numbers))+1)
	for i, index := range component {
		g.examples[numbers[i]] = index
	}

	added := cycle{firstLink: int32(len(c.links))}
	added.states.first = int32(len(c.states))
	for _, index := range g.examples {
		n := &g.nodes[index]
		firstLink := int32(len(c.links))
		for i, to := range g.edgesOf(n) {
			c.links = append(c.links, link{n.position(i), g.nodes[to].result})
		}
		c.states = append(c.states, state{shape: n.shape, hash: n.result, links: span{firstLink, int32(len(c.links))}})
	}
	added.states.end = int32(len(c.states))
	newest := int32(len(c.cycles))
	c.cycles = append(c.cycles, added)
	if w.mergeIntoOlder(newest) {
		c.dropCyclesFrom(int(newest))
		return
	}
	for _, index := range g.examples {
		if w.isLate() {
			return
		}
		n := &g.nodes[index]
		c.putMember(n.result, member{n.result, newest})
		c.putMember(w.fold(n), member{n.result, newest})
	}
}

// mergeIntoOlder reports whether the states of the newest cycle equal states of an older one. If so, it
// maps their hashes to the older ones.
func (w *Walker) mergeIntoOlder(newest int32) bool {
	c := &w.cache
	// If it equals a part of an older cycle, it points only into that one, and to what that one points to.
	older := int32(-1)
	for _, l := range c.links[c.cycles[newest].firstLink:] {
		if m, known := c.members[l.hash]; known {
			older = max(older, m.cycle)
		}
	}
	if older < 0 {
		return false
	}
	own := c.statesOf(newest)
	similar := c.statesWithShapesOf(own, older)
	if similar == nil {
		return false
	}

	all := slices.Concat(own, similar)
	classes := w.classify(all)
	olderHashes := map[int32]uint64{} // by class
	for i, s := range similar {
		olderHashes[classes[len(own)+i]] = s.hash
	}
	// Each state of a cycle leads to all the others, so either all have an equal or none has.
	if _, equal := olderHashes[classes[0]]; !equal || w.late {
		return false
	}
	for i, s := range own {
		c.putMember(s.hash, member{olderHashes[classes[i]], older})
	}
	return true
}

// statesWithShapesOf returns the states of a cycle that have the shape of one of the given states. It
// returns nil unless the cycle has every one of those shapes.
func (c *cache) statesWithShapesOf(given []state, index int32) []state {
	states := c.statesOf(index)
	byShape := func(a, b state) int { return cmp.Compare(a.shape, b.shape) }
	if !c.cycles[index].byShape {
		slices.SortFunc(states, byShape)
		c.cycles[index].byShape = true
	}
	for _, s := range given {
		if _, found := slices.BinarySearchFunc(states, s, byShape); !found {
			return nil
		}
	}
	var similar []state
	taken := map[uint64]bool{}
	for _, s := range given {
		if taken[s.shape] {
			continue
		}
		taken[s.shape] = true
		first, _ := slices.BinarySearchFunc(states, s, byShape)
		for i := first; i < len(states) && states[i].shape == s.shape; i++ {
			similar = append(similar, states[i])
		}
	}
	return similar
}

// classify returns a class for each state, which is the same for those that no path tells apart.
func (w *Walker) classify(states []state) []int32 {
	indices := make(map[uint64]int32, len(states)) // by hash
	for i, s := range states {
		indices[s.hash] = int32(i)
	}
	r := &w.graph.refiner
	r.reset()
	for _, s := range states {
		r.addState(s.shape)
		for _, l := range w.cache.linksOf(s) {
			if to, inside := indices[l.hash]; inside {
				r.addArc(l.position, to)
			} else {
				r.addExit(l.position, l.hash)
			}
		}
	}
	r.refine(w)
	return r.classOf
}
