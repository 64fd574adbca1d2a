package walk

import (
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A graph holds all that can be reached from one reference, as far as the results that are cached. It is
// empty between two outermost calls of Follow.
type graph struct {
	key   Key
	nodes []node  // in the order of discovery, which makes them the worklist too
	edges []int32 // each is the index of the node that it leads to
	index map[types.Target]int32

	// The state of the fold that is discovering a node's edges.
	inMap     bool
	firstOpen int32   // the first edge that no entry of the map has taken
	entries   []int32 // the nodes of the map's entries

	components componentFinder
	refiner    refiner
	examples   []int32 // a node for each state of the cycle that is being hashed
}

// A node is the target of a reference, or an entry of a map.
type node struct {
	reference types.Value // does not exist for an entry
	rule      Rule        // nil for an entry, and for a target whose result was cached
	edges     span
	// shape is what the node folds to if every reference inside gives the same stand-in.
	shape  uint64
	result uint64
	// cost is the effort that it would take to compute the result again, up to just over minCachedCost.
	cost int32
	// state is the node's number in the cycle that is being hashed.
	state    int32
	resolved bool
	// unordered says that the edges lead to the entries of a map.
	unordered bool
}

// span is a range of indices. end is exclusive.
type span struct{ first, end int32 }

func (s span) len() int32 { return s.end - s.first }

func (g *graph) edgesOf(n *node) []int32 { return g.edges[n.edges.first:n.edges.end] }

// position returns what tells a node's edge i from its others.
func (n *node) position(i int) int32 {
	if n.unordered {
		return 0
	}
	return int32(i)
}

// followInGraph is Follow for an outermost reference that leads too deep or into a cycle.
func (w *Walker) followInGraph(key Key, reference types.Value, rule Rule) uint64 {
	g := &w.graph
	g.key = key
	w.phase = discovering
	root := w.nodeOf(reference, rule)
	for i := 0; i < len(g.nodes) && !w.isLate(); i++ {
		if g.nodes[i].rule != nil {
			w.discover(i)
		}
	}
	w.phase = resolving
	g.components.start(g, root)
	for !w.isLate() {
		component := g.components.next(g)
		if component == nil {
			break
		}
		w.resolve(component)
	}
	result := g.nodes[root].result
	g.reset()
	w.phase = recursing
	return result
}

// discover folds a node to learn its shape and its edges.
func (w *Walker) discover(index int) {
	g := &w.graph
	n := g.nodes[index] // a copy, because the fold appends nodes
	g.inMap = n.reference.Type.Kind == reflect.Map
	g.firstOpen = int32(len(g.edges))
	before := w.uncachedEffort()
	if g.inMap {
		n.shape = w.timeMap(func() uint64 { return n.rule.Fold(n.reference) })
	} else {
		n.shape = n.rule.Fold(n.reference)
	}
	n.cost = int32(min(w.uncachedEffort()-before, minCachedCost+1))
	n.unordered = g.inMap
	g.edges = append(g.edges, g.entries...)
	g.entries = g.entries[:0]
	n.edges = span{g.firstOpen, int32(len(g.edges))}
	g.nodes[index] = n
}

// link adds an edge to the node that is being discovered, and returns a stand-in for the result.
func (w *Walker) link(reference types.Value, rule Rule) uint64 {
	g := &w.graph
	g.edges = append(g.edges, w.nodeOf(reference, rule))
	if g.key.isHash() {
		return kernel.Golden // unlike the small numbers that a rule may use for nil
	}
	return 0
}

// nodeOf returns the index of a reference's node, which it adds if it is new.
func (w *Walker) nodeOf(reference types.Value, rule Rule) int32 {
	g := &w.graph
	target := reference.Target()
	if index, known := g.index[target]; known {
		return index
	}
	if g.inMap { // the map's next entry overwrites the reference
		reference = reference.Clone()
	}
	n := node{reference: reference}
	n.result, n.resolved = w.cache.results[visit{target, g.key}]
	if !n.resolved {
		n.rule = rule
	}
	if g.index == nil {
		g.index = map[types.Target]int32{}
	}
	index := int32(len(g.nodes))
	g.index[target] = index
	g.nodes = append(g.nodes, n)
	return index
}

// EndEntry tells the walker that the references since the last call were in one entry of a map, and
// gives the entry's hash. A rule for a hash must call it, because the order of entries is random.
func (w *Walker) EndEntry(hash uint64) {
	g := &w.graph
	edges := span{g.firstOpen, int32(len(g.edges))}
	if w.phase != discovering || edges.len() == 0 {
		return
	}
	g.entries = append(g.entries, int32(len(g.nodes)))
	g.nodes = append(g.nodes, node{edges: edges, shape: hash})
	g.firstOpen = edges.end
}

func (g *graph) resultOf(reference types.Value) uint64 {
	return g.nodes[g.index[reference.Target()]].result
}

// resolve computes the results of a strongly connected component. All that it leads to is resolved.
func (w *Walker) resolve(component []int32) {
	g := &w.graph
	first := &g.nodes[component[0]]
	cyclic := g.isCycle(component)
	switch {
	case !g.key.isHash():
		w.resolveTest(component)
	case cyclic:
		w.hashCycle(component)
	default:
		first.result = w.cache.canonical(w.fold(first))
	}
	if w.late {
		return
	}
	for _, index := range component {
		n := &g.nodes[index]
		n.resolved = true
		// Caching only every few nodes of a chain is enough to stop a later recursion soon.
		for _, to := range g.edgesOf(n) {
			n.cost = min(n.cost+g.nodes[to].cost, minCachedCost+1)
		}
		if n.rule != nil && (cyclic || n.cost > minCachedCost) {
			w.cache.putRecent(visit{n.reference.Target(), g.key}, n.result)
			n.cost = 0
		}
	}
}

// resolveTest passes all of a component if the test finds something in any node of it, or beyond.
func (w *Walker) resolveTest(component []int32) {
	g := &w.graph
	var found uint64
	for _, index := range component {
		n := &g.nodes[index]
		w.Read(stepCost)
		found |= n.shape
		for _, to := range g.edgesOf(n) {
			found |= g.nodes[to].result
		}
	}
	for _, index := range component {
		g.nodes[index].result = found
	}
}

// fold hashes a node from the results of the nodes that it leads to.
func (w *Walker) fold(n *node) uint64 {
	g := &w.graph
	switch {
	case n.edges.len() == 0:
		return n.shape
	case n.rule != nil:
		return n.rule.Fold(n.reference)
	}
	hash := n.shape
	for _, to := range g.edgesOf(n) {
		hash = mix(hash, g.nodes[to].result)
	}
	return hash
}

// reset empties the graph.
func (g *graph) reset() {
	// Clearing a map takes time for all the capacity that it has ever had.
	if len(g.nodes) > cap(g.nodes)/16 {
		clear(g.index)
	} else {
		g.forgetTargets()
	}
	clear(g.nodes)
	g.nodes = g.nodes[:0]
	g.edges = g.edges[:0]
	g.entries = g.entries[:0]
	g.inMap = false
}

func (g *graph) forgetTargets() {
	for i := range g.nodes {
		if reference := g.nodes[i].reference; reference.Exists() {
			delete(g.index, reference.Target())
		}
	}
}
