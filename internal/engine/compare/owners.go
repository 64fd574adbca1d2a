package compare

// This file decides whose data a pointer or a map leads to, where several entities or resources lead to it.
//
// In a physics engine every body leads to the world, and so to every other body:
//
//	entity 1 ──▶ body ◀──▶ body ◀── entity 2
//	              │  ▲       │
//	              ▼  │       │
//	resource ───▶ world ◀────┘
//
// Data belongs to whoever reaches it through the fewest references, which a breadth-first search from all entities
// and resources at once finds. So each entity owns its body, and the resource owns the world. Ties go as follows:
//
//   - Several entities that come through the same field have no better claim than one another. The data goes to a
//     resource that leads to it, however far that is, and otherwise to the entity with the lowest UID.
//   - Those that come through different fields each keep it. Nothing tells a body's own pointer from that of its
//     one pursuer, and it is better to list a change twice than to hide it.
//
// A slice has no owner, and counts for everyone who holds it. Two that share an array are usually a bug, which
// must show in both.

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// An owner is a resource or an entity.
type owner struct {
	resource *snapshot.Component
	entity   ecs.Handle
}

// An arrival is a reference that the search has reached from a root.
type arrival struct {
	reference types.Value
	from      root
}

// A claim stands for the arrivals at a node that are nearest, and come through one field.
type claim struct {
	arrival        // from the lowest UID
	contested bool // there are others, from other entities
}

// A node is a place that several references may lead to.
type node struct {
	depth  int // of its claims, from 1
	claims []claim
	// settled says that claims has only the owners.
	settled bool
	// shared says that more than one entity or resource leads to the node.
	shared bool
	// isResource says that the node is the value of its one claim's resource.
	isResource bool
}

// ownership has the nodes of a snapshot that are shared.
type ownership map[place]*node

// owners returns the ownership in the side's snapshot. The first call reads all pointers of the world.
func (s *side) owners() ownership {
	if s.ownership != nil {
		return s.ownership
	}
	search := ownerSearch{referenceLister: referenceLister{side: s, parts: map[*types.Type][]types.Part{}}}
	search.nodes = search.revisited()
	if len(search.nodes) > 0 {
		search.run()
	}
	s.ownership = ownership{}
	for at, n := range search.nodes {
		if n.shared || n.isResource {
			s.ownership[at] = n
		}
	}
	return s.ownership
}

// sharedNode returns the node that a reference leads to, or nil unless it is a pointer or a map to shared data.
func (s *side) sharedNode(reference types.Value) *node {
	if !reference.Exists() || !hasOwner(reference) {
		return nil
	}
	return s.owners()[placeOf(reference)]
}

func (s *side) ownerAt(r root) owner {
	if r.component.Resource {
		return owner{resource: r.component}
	}
	return owner{entity: s.snapshot.Storage.Entity(r.table, r.row)}
}

// owns reports whether a node is to be compared under an owner. A resource's own value is not, even under that
// resource, which has it by a shorter path.
func (s *side) owns(who owner, n *node) bool {
	return !n.isResource && slices.ContainsFunc(n.claims, func(c claim) bool { return s.ownerAt(c.from) == who })
}

// ownerText names a node's first owner, as in "#42" or "resource Physics".
func (s *side) ownerText(n *node) string {
	who := s.ownerAt(n.claims[0].from)
	if who.resource != nil {
		return "resource " + who.resource.Name
	}
	return s.linkText(who.entity)
}

// sameHolder reports whether two roots are in the same entity or resource.
func sameHolder(a, b root) bool {
	if a.component.Resource || b.component.Resource {
		return a.component == b.component
	}
	return a.table == b.table && a.row == b.row
}

type ownerSearch struct {
	referenceLister
	nodes map[place]*node
	next  []arrival // at the next depth
	// waiting has the nodes whose claims are all contested. The search goes past them only once they are settled.
	waiting []*node
}

func (s *ownerSearch) run() {
	s.eachRoot(s.enqueueFound)
	var level []arrival
	var opened []*node
	for depth := 1; len(s.next) > 0; depth++ {
		level, s.next = s.next, level[:0]
		opened = opened[:0]
		for _, a := range level {
			n := s.nodes[placeOf(a.reference)]
			if n == nil {
				s.expand(a)
				continue
			}
			if n.depth == 0 {
				n.depth = depth
				opened = append(opened, n)
			}
			s.arrive(n, a, depth)
		}
		for _, n := range opened {
			s.judge(n)
		}
		if len(s.next) == 0 {
			s.settleWaiting()
		}
	}
}

func (s *ownerSearch) enqueueFound(from root) {
	for _, reference := range s.found {
		s.next = append(s.next, arrival{reference, from})
	}
	s.found = s.found[:0]
}

func (s *ownerSearch) expand(a arrival) {
	s.addTarget(a.reference)
	s.enqueueFound(a.from)
}

func (s *ownerSearch) arrive(n *node, a arrival, depth int) {
	if len(n.claims) > 0 && !sameHolder(n.claims[0].from, a.from) {
		n.shared = true
	}
	switch {
	case n.settled:
	case depth == n.depth:
		s.addClaim(n, a)
	case a.from.component.Resource:
		s.settle(n, []claim{{arrival: a}})
	}
}

func (s *ownerSearch) addClaim(n *node, a arrival) {
	i := slices.IndexFunc(n.claims, func(c claim) bool {
		return c.from.component == a.from.component && c.from.offset == a.from.offset
	})
	if i < 0 {
		n.claims = append(n.claims, claim{arrival: a})
		return
	}
	c := &n.claims[i]
	if !sameHolder(c.from, a.from) {
		c.contested = true
		if s.compareRoots(a.from, c.from) < 0 {
			c.arrival = a
		}
	}
}

// compareRoots puts entities in the order of their UIDs, and resources after them in the order of their names.
func (s *ownerSearch) compareRoots(a, b root) int {
	switch {
	case a.component.Resource && b.component.Resource:
		return strings.Compare(a.component.Name, b.component.Name)
	case a.component.Resource:
		return 1
	case b.component.Resource:
		return -1
	}
	byUID := s.snapshot.UIDs(a.table).At(a.row).Compare(s.snapshot.UIDs(b.table).At(b.row))
	if byUID != 0 {
		return byUID
	}
	return cmp.Compare(s.snapshot.Index(a.table, a.row), s.snapshot.Index(b.table, b.row))
}

// judge settles a node that has all of its claims, unless they are all contested.
func (s *ownerSearch) judge(n *node) {
	if resource := s.resourceAt(n.claims[0].reference); resource != nil {
		n.claims = []claim{{arrival: arrival{n.claims[0].reference, root{component: resource}}}}
		n.isResource = true
		n.settled = true
		return
	}
	slices.SortStableFunc(n.claims, func(a, b claim) int { return s.compareRoots(a.from, b.from) })
	isContested := func(c claim) bool { return c.contested }
	uncontested := slices.DeleteFunc(slices.Clone(n.claims), isContested)
	if len(uncontested) == 0 {
		s.waiting = append(s.waiting, n)
	} else {
		s.settle(n, uncontested)
	}
}

func (s *ownerSearch) settle(n *node, claims []claim) {
	n.claims = claims
	n.settled = true
	for _, c := range claims {
		s.expand(c.arrival)
	}
}

func (s *ownerSearch) settleWaiting() {
	for _, n := range s.waiting {
		if !n.settled {
			s.settle(n, n.claims[:1])
		}
	}
	s.waiting = s.waiting[:0]
}

// resourceAt returns the resource that a reference points to, or nil. A recording stores a copy of a resource for
// the pointers to it, so there the bytes decide.
func (s *side) resourceAt(reference types.Value) *snapshot.Component {
	if reference.Type.Kind != reflect.Pointer {
		return nil
	}
	target := reference.Elem()
	for _, c := range s.snapshot.Resources {
		if s.typeOf(c) == nil || !c.Type.Same(target.Type) {
			continue
		}
		value := c.Type.At(s.snapshot.Resource(c), 0)
		isRecorded := s.snapshot.Catalog.Recording != nil
		if value.Column() == target.Column() || (isRecorded && value.Exists() && bytes.Equal(value.Bytes(), target.Bytes())) {
			return c
		}
	}
	return nil
}
