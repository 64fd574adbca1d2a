package search

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// NothingSearched is what the lack of a previous tick does to a search.
const NothingSearched = "nothing was searched"

// becauseNoPrevious ends the text of an omission of the kind [omit.NoPrevious].
const becauseNoPrevious = ", as there is no previous tick; a live world keeps one from now on"

// A walkKind is one of the functions that read a whole value, and so may pass over a part of it.
type walkKind struct {
	// failsTo starts the text of an omission, and is followed by the field.
	failsTo string
	// misses reports whether the function could find something in a hidden part.
	misses func(types.Hidden) bool
}

var (
	nanWalk      = &walkKind{"nan does not search the numbers in", types.Hidden.MayHoldFloats}
	danglingWalk = &walkKind{"dangling does not search the links in", types.Hidden.MayHoldLinks}
	linksWalk    = &walkKind{"links does not search the links in", types.Hidden.MayHoldLinks}
	changedWalk  = &walkKind{"changed does not compare the parts of", func(types.Hidden) bool { return true }}
)

// missedIn lists the hidden parts of a type in which the function could find something.
func (k *walkKind) missedIn(t *types.Type) []types.Hidden {
	return slices.DeleteFunc(t.Hidden(map[*types.Type]bool{}), func(h types.Hidden) bool { return !k.misses(h) })
}

// A fieldWalk is one call of nan, dangling, links or changed in an expression.
type fieldWalk struct {
	kind  *walkKind
	field snapshot.Field
	index int // in the program's walks, and in each evaluator's
	// target is the entity that links() looks for.
	target *namedEntity
	// omitted caches what the call passes over, in the field's type and in those found in its interfaces.
	omitted map[*types.Type]omit.List
}

// walkState is one worker's state for a fieldWalk. Only changed uses the hasher, and only the others the probe.
type walkState struct {
	probe  probe
	hasher compare.FieldHasher

	_ [kernel.LineBytes]byte // prevents false sharing between workers
}

func (c *compiler) addWalk(kind *walkKind, f snapshot.Field) *fieldWalk {
	w := &fieldWalk{kind: kind, field: f, index: len(c.walks), omitted: map[*types.Type]omit.List{}}
	c.walks = append(c.walks, w)
	return w
}

// omissionsIn returns what the call passes over in the values of a type.
func (w *fieldWalk) omissionsIn(t *types.Type) omit.List {
	list, known := w.omitted[t]
	if known {
		return list
	}
	for _, hidden := range w.kind.missedIn(t) {
		kind := hidden.Omission().Kind
		advice := ""
		if kind == omit.Private || kind == omit.Locked {
			advice = "; see WithOpen"
		}
		list.Addf(kind, "%s %s that are %s%s", w.kind.failsTo, w.field, hidden.Type.Reason, advice)
	}
	w.omitted[t] = list
	return list
}

// clearOmissions makes the workers forget what the last pass has passed over. That includes the types that they
// found in interfaces, and the cached results that would hide those from the next pass.
func (p *Program) clearOmissions() {
	for i := range p.evaluators {
		p.evaluators[i].overflows = 0
		p.evaluators[i].metAmbiguousKey = false
		for j := range p.walks {
			state := &p.evaluators[i].walks[j]
			state.probe.restart()
			state.hasher.Restart()
		}
	}
}

var overflowed = omit.Omission{Kind: omit.Overflow, Text: "some whole numbers that were computed do not fit 64 bits, " +
	"and count as missing; to compute in floats, divide by 1"}

var ambiguousKey = omit.Omission{Kind: omit.UnknownValue, Text: "a key fits several keys of a map, so its value " +
	"counts as missing; copy the key as it is printed, or search the values with any()"}

// addOmissionsOfPass adds what the program has passed over because of the values that it met.
func (p *Program) addOmissionsOfPass(list *omit.List) {
	if p.lacksTicks() {
		list.Add(p.fewTicks)
	}
	for _, n := range p.entities {
		if n.asValue && !n.ref.HasHandle && n.handle[0] == nobody {
			list.Add(n.unknown)
		}
		if n.tookIndex {
			list.Add(n.asIndex)
		}
	}
	for _, w := range p.typeWatches {
		if len(w.held.found) > 0 {
			list.Add(w.unknown)
		}
	}
	for _, u := range p.undecided {
		if u.wasUnknown.Load() {
			list.Add(u.omission)
		}
	}
	for _, link := range p.resourceLinks {
		if link.found {
			list.Add(link.note)
		}
	}
	for i := range p.evaluators {
		if p.evaluators[i].overflows > 0 {
			list.Add(overflowed)
		}
	}
	for i := range p.evaluators { // a loop of its own, so that the order does not depend on the workers
		if p.evaluators[i].metAmbiguousKey {
			list.Add(ambiguousKey)
		}
	}
}

// omissionCache holds the last result of [Program.Omissions], so that an equal one takes no allocation.
type omissionCache struct {
	list, scratch omit.List
	text          string
}

// Omissions lists what the program has passed over since Prepare: the lack of a previous tick, its Unread,
// the names that no value has had, and whatever may not be read of the values that it met in interfaces. Call
// it after the pass, and do not change the result.
func (p *Program) Omissions() omit.List {
	cache := &p.omissions
	list := cache.scratch[:0]
	if p.LacksPrevious() {
		list = append(list, omit.Omission{Kind: omit.NoPrevious, Text: NothingSearched + becauseNoPrevious})
	}
	list.Add(p.Unread...)
	list.Add(p.unseenNames...)
	for _, state := range p.namedStates {
		if doubt := state.Doubt(); doubt != "" {
			list.Add(omit.Omission{Kind: omit.MisspeltName, Text: doubt})
		}
	}
	p.addOmissionsOfPass(&list)
	known := len(list)
	for _, w := range p.walks {
		add := func(held *types.Type) { list.Add(w.omissionsIn(held)...) }
		for i := range p.evaluators {
			state := &p.evaluators[i].walks[w.index]
			state.hasher.VisitHeld(add)
			for held := range state.probe.held {
				add(held)
			}
		}
	}
	slices.SortFunc(list[known:], func(a, b omit.Omission) int { return cmp.Compare(a.Text, b.Text) })
	cache.scratch = list
	if !slices.Equal(list, cache.list) {
		cache.list = slices.Clip(append(omit.List(nil), list...))
		cache.text = list.String()
	}
	return cache.list
}

// OmissionsSaying is like [Program.Omissions], for a program that is not used as a search. withoutPrevious says what
// the lack of a previous tick does to the answer.
func (p *Program) OmissionsSaying(withoutPrevious string) omit.List {
	if !p.LacksPrevious() {
		return p.Omissions()
	}
	list := slices.Clone(p.Omissions())
	list[0].Text = withoutPrevious + becauseNoPrevious
	return list
}

// LeftOut is the text of [Program.Omissions]. It allocates nothing while those stay the same.
func (p *Program) LeftOut() string {
	p.Omissions()
	return p.omissions.text
}
