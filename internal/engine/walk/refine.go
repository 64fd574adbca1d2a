package walk

// This file finds the states of a graph that no path tells apart, by Hopcroft's partition refinement. The
// states start in one class for each label. Each class in turn then splits the classes whose states
// differ in their arcs into it. The largest part of a split class keeps its number, and only the other
// parts get a turn, so an arc is visited O(log n) times.
//
// Hashing every state again from its neighbours until nothing changes would be simpler, but takes n/2
// rounds for a doubly linked list of n equal values.

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// stepCost is the cost of handling a node or an edge that is already in the graph.
const stepCost = 64

// A refiner holds a graph of labelled states, and divides them into classes. It reuses its memory.
type refiner struct {
	labels []uint64 // by state
	arcs   []arc

	classOf []int32 // by state
	classes []span  // each is a range of sorted
	sorted  []int32 // the states, with those of each class together
	placeOf []int32 // by state, its index in sorted

	incoming      []arc   // the arcs, ordered by the state that they lead to
	firstIncoming []int32 // by state, and one more for the end
	// weights has, by state, a hash of the positions of its arcs into the class whose turn it is. touched
	// lists the states whose weight is not 0.
	weights []uint64
	touched []int32
	parts   []span

	numbers      []int32
	mergedLabels []uint64
}

type arc struct{ from, to, position int32 }

func (r *refiner) reset() {
	r.labels = r.labels[:0]
	r.arcs = r.arcs[:0]
}

// addState adds a state. States are numbered from 0, in the order that they are added.
func (r *refiner) addState(label uint64) { r.labels = append(r.labels, label) }

// addArc adds an edge from the last state to a state of the graph.
func (r *refiner) addArc(position, to int32) {
	r.arcs = append(r.arcs, arc{from: int32(len(r.labels) - 1), to: to, position: position})
}

// addExit adds an edge from the last state to something outside the graph, whose hash is known.
func (r *refiner) addExit(position int32, hash uint64) {
	r.labels[len(r.labels)-1] += mix(hash, uint64(position))
}

// number returns a number for each state, and a hash of the graph. Neither depends on the order of the
// states, or on how many equal states there are.
func (r *refiner) number(w *Walker) (numbers []int32, signature uint64) {
	r.refine(w)
	r.numbers = append(r.numbers[:0], r.classOf...)
	if len(r.classes) < len(r.labels) {
		// The numbers of the classes depend on their sizes, so start again with one state for each class.
		r.mergeClasses()
		r.refine(w)
		for i, merged := range r.numbers {
			r.numbers[i] = r.classOf[merged]
		}
	}
	for s, label := range r.labels {
		signature += mix(label, uint64(r.classOf[s]))
	}
	for _, a := range r.arcs {
		ends := mix(uint64(r.classOf[a.from]), uint64(r.classOf[a.to]))
		signature += mix(ends, uint64(a.position))
	}
	return r.numbers, signature
}

// mergeClasses replaces the graph with one whose states are the classes.
func (r *refiner) mergeClasses() {
	merged := r.mergedLabels[:0]
	for _, class := range r.classes {
		merged = append(merged, r.labels[r.sorted[class.first]])
	}
	r.mergedLabels = r.labels
	r.labels = merged

	arcs := r.arcs[:0]
	for _, a := range r.arcs {
		from := r.classOf[a.from]
		if r.placeOf[a.from] == r.classes[from].first { // the first state stands for its class
			arcs = append(arcs, arc{from: from, to: r.classOf[a.to], position: a.position})
		}
	}
	r.arcs = arcs
}

// refine sets classOf. Every choice goes by labels, weights and sizes, never by the number of a state.
func (r *refiner) refine(w *Walker) {
	w.Read(uintptr(len(r.labels)) * stepCost)
	r.groupByLabel()
	if len(r.classes) == len(r.labels) {
		return
	}
	r.sortArcs()
	r.weights = zeroed(r.weights, len(r.labels))
	for turn := 0; turn < len(r.classes) && len(r.classes) < len(r.labels) && !w.isLate(); turn++ {
		arcs := r.weighArcsInto(r.classes[turn])
		w.Read(uintptr(arcs) * stepCost)
		slices.SortFunc(r.touched, func(a, b int32) int {
			return cmp.Or(cmp.Compare(r.classOf[a], r.classOf[b]), cmp.Compare(r.weights[a], r.weights[b]))
		})
		for rest := r.touched; len(rest) > 0; {
			n := 1
			for n < len(rest) && r.classOf[rest[n]] == r.classOf[rest[0]] {
				n++
			}
			r.split(rest[:n])
			rest = rest[n:]
		}
		for _, s := range r.touched {
			r.weights[s] = 0
		}
	}
}

func (r *refiner) groupByLabel() {
	n := len(r.labels)
	r.sorted = zeroed(r.sorted, n)
	r.classOf = zeroed(r.classOf, n)
	r.placeOf = zeroed(r.placeOf, n)
	for s := range r.sorted {
		r.sorted[s] = int32(s)
	}
	slices.SortFunc(r.sorted, func(a, b int32) int { return cmp.Compare(r.labels[a], r.labels[b]) })
	r.classes = r.classes[:0]
	for place, s := range r.sorted {
		if place == 0 || r.labels[s] != r.labels[r.sorted[place-1]] {
			r.classes = append(r.classes, span{int32(place), int32(place)})
		}
		last := len(r.classes) - 1
		r.classes[last].end++
		r.classOf[s] = int32(last)
		r.placeOf[s] = int32(place)
	}
}

// sortArcs fills in incoming and firstIncoming, by a counting sort.
func (r *refiner) sortArcs() {
	r.incoming = zeroed(r.incoming, len(r.arcs))
	r.firstIncoming = zeroed(r.firstIncoming, len(r.labels)+1)
	for _, a := range r.arcs {
		r.firstIncoming[a.to]++
	}
	for s := range r.labels {
		r.firstIncoming[s+1] += r.firstIncoming[s]
	}
	for _, a := range r.arcs {
		r.firstIncoming[a.to]--
		r.incoming[r.firstIncoming[a.to]] = a
	}
}

// weighArcsInto sets weights and touched for the arcs into a class, and returns how many there are.
func (r *refiner) weighArcsInto(class span) int {
	count := 0
	r.touched = r.touched[:0]
	for _, s := range r.sorted[class.first:class.end] {
		for _, a := range r.incoming[r.firstIncoming[s]:r.firstIncoming[s+1]] {
			if r.weights[a.from] == 0 {
				r.touched = append(r.touched, a.from)
			}
			r.weights[a.from] += mix(0, uint64(a.position))
			count++
		}
	}
	return count
}

// split divides a class by weight, given its touched states in order of weight.
func (r *refiner) split(touched []int32) {
	class := r.classOf[touched[0]]
	whole := r.classes[class]
	place := whole.end - int32(len(touched))
	r.parts = r.parts[:0]
	if place > whole.first {
		r.parts = append(r.parts, span{whole.first, place}) // the states that are not touched
	}
	for i, s := range touched {
		r.moveTo(s, place)
		if i == 0 || r.weights[s] != r.weights[touched[i-1]] {
			r.parts = append(r.parts, span{place, place})
		}
		r.parts[len(r.parts)-1].end++
		place++
	}
	largest := slices.MaxFunc(r.parts, func(a, b span) int { return cmp.Compare(a.len(), b.len()) })
	r.classes[class] = largest
	for _, part := range r.parts {
		if part == largest {
			continue
		}
		for _, s := range r.sorted[part.first:part.end] {
			r.classOf[s] = int32(len(r.classes))
		}
		r.classes = append(r.classes, part)
	}
}

// moveTo swaps a state with the one at a place in sorted.
func (r *refiner) moveTo(s, place int32) {
	other := r.sorted[place]
	r.sorted[r.placeOf[s]] = other
	r.placeOf[other] = r.placeOf[s]
	r.sorted[place] = s
	r.placeOf[s] = place
}

// mix hashes an ordered pair.
func mix(a, b uint64) uint64 { return kernel.Scramble64(kernel.Scramble64(a) + b) }
