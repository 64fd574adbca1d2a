package walk

import "slices"

// A componentFinder yields the strongly connected components of a graph, each after all that it leads to.
// It is Tarjan's algorithm, with the recursion turned into a stack.
type componentFinder struct {
	// order numbers the nodes from 1 as the search reaches them. It is 0 for a node that it has not.
	order   []int32
	reached int32
	calls   []call
	open    []int32 // the nodes that were reached and are in no component yet
}

// call is one level of the depth-first search.
type call struct {
	node     int32
	nextEdge int32
	lowest   int32 // the least order among the open nodes that this one is known to lead to
	openAt   int32 // the node's index in open
}

func (f *componentFinder) start(g *graph, root int32) {
	f.order = zeroed(f.order, len(g.nodes))
	f.reached = 0
	f.calls = f.calls[:0]
	f.open = f.open[:0]
	if !g.nodes[root].resolved {
		f.enter(g, root)
	}
}

func (f *componentFinder) enter(g *graph, index int32) {
	f.reached++
	f.order[index] = f.reached
	f.calls = append(f.calls, call{
		node:     index,
		nextEdge: g.nodes[index].edges.first,
		lowest:   f.reached,
		openAt:   int32(len(f.open)),
	})
	f.open = append(f.open, index)
}

// next returns the nodes of the next component, or nil if there is none. The caller must mark them as
// resolved before it calls next again.
func (f *componentFinder) next(g *graph) []int32 {
	for len(f.calls) > 0 {
		top := &f.calls[len(f.calls)-1]
		if top.nextEdge < g.nodes[top.node].edges.end {
			to := g.edges[top.nextEdge]
			top.nextEdge++
			switch {
			case g.nodes[to].resolved:
			case f.order[to] == 0:
				f.enter(g, to)
			default:
				top.lowest = min(top.lowest, f.order[to])
			}
			continue
		}
		f.calls = f.calls[:len(f.calls)-1]
		if top.lowest == f.order[top.node] {
			component := f.open[top.openAt:]
			f.open = f.open[:top.openAt]
			return component
		}
		caller := &f.calls[len(f.calls)-1]
		caller.lowest = min(caller.lowest, top.lowest)
	}
	return nil
}

// isCycle reports whether the nodes of a component lead back to themselves.
func (g *graph) isCycle(component []int32) bool {
	return len(component) > 1 || slices.Contains(g.edgesOf(&g.nodes[component[0]]), component[0])
}

// zeroed returns n zeros, in the memory of list if they fit.
func zeroed[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}
