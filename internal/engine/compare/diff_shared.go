package compare

// This file keeps a diff or a history out of the data that belongs to another owner; see owners.go.

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// placePair identifies the targets of two pointers or two maps.
type placePair [2]place

// A postponedPair is two references that were left to their owner. In a diff of two worlds, the owner may pair
// their targets with others, or may be skipped. They are then compared at the end, under the entity that met them.
type postponedPair struct {
	a, b     types.Value
	path     string
	template Difference
	entities [2]ecs.Handle
}

// privateKey identifies a recorded pointer's target from one moment to the next.
type privateKey struct {
	entity             ecs.Handle
	heap, offset, size uint64
}

// leaveToOwner handles two unequal references, and returns true, if they lead to data of another owner.
func (d *differ) leaveToOwner(a, b types.Value, path string) bool {
	switch {
	case a.Type.Kind != reflect.Pointer && a.Type.Kind != reflect.Map:
		return false
	case d.a.earliest != nil:
		return d.leaveOverTime(a, b, path)
	}
	return d.leaveBetweenWorlds(a, b, path)
}

func (d *differ) leaveBetweenWorlds(a, b types.Value, path string) bool {
	inA := d.a.sharedNode(a)
	if inA == nil {
		return false
	}
	pair := placePair{placeOf(a), placeOf(b)}
	inB := d.b.sharedNode(b)
	if inB == nil || d.a.owns(d.a.subject, inA) || d.b.owns(d.b.subject, inB) {
		d.followed[pair] = true
		return false
	}
	if !d.sameOwner(inA, inB) {
		return d.retargeted(a, b, inA, inB, path)
	}
	if (inA.isResource && inB.isResource) || d.isPostponed[pair] {
		d.excused++
		return true
	}
	// What is excluded from the owner's data is excluded on every way to it.
	ownA := asClaimed(a, inA)
	ownB := asClaimed(b, inB)
	if d.equal(ownA, ownB) {
		d.excused++
		return true
	}
	if d.equalHolders(inA, inB) { // so the two cannot be the same part of the owner's data
		return d.retargeted(a, b, inA, inB, path)
	}
	d.excused++
	d.isPostponed[pair] = true
	entities := [2]ecs.Handle{d.a.subject.entity, d.b.subject.entity}
	d.postponed = append(d.postponed, postponedPair{ownA.Clone(), ownB.Clone(), d.fullPath(path), d.template, entities})
	return true
}

// asClaimed returns the owner's reference to the same data, which has the owner's exclusions.
func asClaimed(reference types.Value, n *node) types.Value {
	if own := n.claims[0].reference; own.Type.Same(reference.Type) {
		return own
	}
	return reference
}

// equalHolders reports whether the components through which two nodes are owned are equal.
func (d *differ) equalHolders(inA, inB *node) bool {
	fromA := inA.claims[0].from
	fromB := inB.claims[0].from
	a := d.a.value(d.a.ownerAt(fromA).entity, fromA.component)
	b := d.b.value(d.b.ownerAt(fromB).entity, fromB.component)
	return d.equal(a, b)
}

// retargeted handles two references that lead to different parts of others' data. It returns false if those are to
// be compared by value, as two shared definitions are. Two places in a graph would differ in all of their neighbours,
// so they are only named.
func (d *differ) retargeted(a, b types.Value, inA, inB *node, path string) bool {
	isGraph, known := d.isGraph[a.Type]
	if !known {
		isGraph = leadsToCycle(a.Type, map[*types.Type]bool{})
		d.isGraph[a.Type] = isGraph
	}
	if isGraph {
		d.reportTargets(a, b, inA, inB, path)
	} else {
		d.retargets = append(d.retargets, placePair{placeOf(a), placeOf(b)})
	}
	return isGraph
}

// leadsToCycle reports whether a type leads to one that refers to itself, without an interface. onPath has the types
// that were visited, with true for those that lead to t.
func leadsToCycle(t *types.Type, onPath map[*types.Type]bool) bool {
	if t == nil || !t.Unbounded {
		return false
	}
	if isOnPath, visited := onPath[t]; visited {
		return isOnPath
	}
	onPath[t] = true
	found := slices.ContainsFunc(t.Parts, func(p types.Part) bool {
		return leadsToCycle(p.Type.Elem, onPath) || leadsToCycle(p.Type.Key, onPath)
	})
	onPath[t] = false
	return found
}

// sameOwner reports whether the first owners of two nodes are a pair.
func (d *differ) sameOwner(inA, inB *node) bool {
	a := d.a.ownerAt(inA.claims[0].from)
	b := d.b.ownerAt(inB.claims[0].from)
	if a.resource != nil && b.resource != nil {
		return a.resource.Name == b.resource.Name
	}
	return a.resource == b.resource && d.a.hashLink(a.entity) == d.b.hashLink(b.entity)
}

// followPostponed compares the postponed pairs that no owner has compared.
func (d *differ) followPostponed() {
	// Following one may postpone more.
	for i := 0; i < len(d.postponed) && !d.full(); i++ {
		next := d.postponed[i]
		pair := placePair{placeOf(next.a), placeOf(next.b)}
		if d.followed[pair] {
			continue
		}
		d.followed[pair] = true
		d.template = next.template
		d.a.subject = owner{entity: next.entities[0]}
		d.b.subject = owner{entity: next.entities[1]}
		d.follow(next.a, next.b, next.path)
		d.followQueued()
	}
}

// leaveOverTime goes by the later snapshot. A pointer to another's data has changed only if its address has.
func (d *differ) leaveOverTime(a, b types.Value, path string) bool {
	isPointer := a.Type.Kind == reflect.Pointer
	moved := d.hasMoved(a, b)
	key := privateKey{d.b.subject.entity, b.HeapNumber(), b.Bits(), uint64(b.Type.Elem.Size)}
	if !moved && d.private[key] {
		return false
	}
	holder, reference := &d.b, b
	if !isPointer && !hasOwner(b) { // the map has been emptied
		holder, reference = &d.a, a
	}
	n := holder.sharedNode(reference)
	if n == nil && d.private != nil {
		d.private[key] = true
	}
	if n == nil {
		return false
	}
	if moved && !holder.owns(holder.subject, n) {
		// A map moves when it grows, so it has been replaced only if its owner is another.
		before := d.a.sharedNode(a)
		if isPointer || !d.sameMapOwner(a, b, before, n) {
			return d.retargeted(a, b, before, d.b.sharedNode(b), path)
		}
	}
	onlyBecameEqual := n.isResource && d.a.resourceAt(a) == nil
	if holder.isWanted(n) || onlyBecameEqual {
		return false
	}
	d.excused++
	d.noteShared(holder.ownerText(n), path)
	return true
}

// hasMoved reports whether a reference leads somewhere else than before. If the recorder has started a new heap in
// between, the offsets cannot tell. It has then moved if its owner is another, or if nothing of that owner has changed.
func (d *differ) hasMoved(a, b types.Value) bool {
	if a.HeapNumber() == b.HeapNumber() {
		return !bytes.Equal(a.Bytes(), b.Bytes())
	}
	before := d.a.sharedNode(a)
	after := d.b.sharedNode(b)
	return before == nil || after == nil || !d.sameOwner(before, after) || d.equalHolders(before, after)
}

func (d *differ) sameMapOwner(a, b types.Value, before, after *node) bool {
	switch {
	case a.IsNil() || b.IsNil():
		return false
	case a.Len() == 0 || b.Len() == 0:
		return true
	}
	return before != nil && d.sameOwner(before, after)
}

// isWanted reports whether a node belongs to the subject. If the user has named a path into the data of another owner,
// that one takes the subject's place.
func (s *side) isWanted(n *node) bool {
	named := s.sharedNode(s.via)
	if named == nil || s.owns(s.subject, named) {
		return s.owns(s.subject, n)
	}
	return named == n || s.owns(s.ownerAt(named.claims[0].from), n)
}

// maxSharedNotes is how many ways to other owners' data a history names.
const maxSharedNotes = 3

// noteShared notes that the changes behind a path were left to an owner.
func (d *differ) noteShared(owner, path string) {
	if d.notes == nil || d.notes.Has(omit.OverLimit) {
		return
	}
	path = types.Join(d.template.Component, d.fullPath(path))
	isNoted := func(o omit.Omission) bool { return strings.HasPrefix(o.Text, path+" ") }
	switch {
	case slices.ContainsFunc(*d.notes, isNoted):
	case len(*d.notes) < maxSharedNotes:
		d.notes.Addf(omit.OtherOwner, "%s leads to data of %s, whose history has its changes", path, owner)
	default:
		d.notes.Addf(omit.OverLimit, "more fields lead to the data of others")
	}
}

// reportTargets reports that two references lead to different data. A node is nil if its data is not shared.
func (d *differ) reportTargets(a, b types.Value, inA, inB *node, path string) {
	textA := d.a.targetText(a, inA)
	textB := d.b.targetText(b, inB)
	if textA == textB {
		textA += " " + d.a.text(a)
		textB += " " + d.b.text(b)
	}
	if textA == textB {
		textA += d.a.hashSuffix(a)
		textB += d.b.hashSuffix(b)
	}
	d.report(path, textA, textB)
}

func (s *side) targetText(reference types.Value, n *node) string {
	if n == nil {
		return s.text(reference)
	}
	return "data of " + s.ownerText(n)
}
