package suspects

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const formulaRule = "wrong amount"

// formulas finds a write that does not follow from its usual source. A system had always set a field to another, or
// had changed it by another or by another's change. That other field is in the same entity, in one that it is linked
// to, or in a resource.
//
// The first write gives the candidates, and each later one drops those that it contradicts.
type formulas struct{ writers byWriter[[3]formulaSet] }

// The kinds of write that have formulas of their own.
const (
	lowering = iota
	raising
	starting
)

const (
	// maxChecked is how many writes to one field in a step are compared with its formulas.
	maxChecked = 128
	// maxGuesses is how often the candidates are chosen anew, since the first write may be an exception.
	maxGuesses = 3
	// maxFormulas limits the candidates of one set.
	maxFormulas = 32
)

// formulaSet has the formulas that one kind of write has always followed.
type formulaSet struct {
	habit
	candidates []formula
	guesses    int
}

// A formula says that a new value, or a change, is a factor times a source.
type formula struct {
	// link is nil unless the source is in a linked entity.
	link, source *writes.Site
	reading      reading
	givesChange  bool
	factor       float64
	// last is the last result, and variety counts the results that differed from the one before.
	last    float64
	variety int
}

// A reading is one of the numbers that a field has in a step.
type reading uint8

const (
	valueBefore reading = iota
	valueAfter
	valueChange
)

func (r *formulas) observe(s *step) {
	if s.Fresh || s.moment.Kind == panicked {
		return
	}
	for _, c := range s.Changes {
		if c.Kind != writes.Amount || c.Indirect {
			continue
		}
		sets := r.writers.at(s, c.Site)
		written := c.Written[:min(len(c.Written), maxChecked)]
		for i := 0; i < len(written) && (sets[lowering].isOpen() || sets[raising].isOpen()); i++ {
			kind := lowering
			if changeOf(&written[i]) > 0 {
				kind = raising
			}
			sets[kind].check(s, c, &written[i], kind)
		}
		for i := 0; i < min(len(c.Appeared), maxChecked) && sets[starting].isOpen(); i++ {
			sets[starting].check(s, c, &c.Appeared[i], starting)
		}
	}
}

// copies reports whether the step's system has always raised one field to another of the same entity.
func (r *formulas) copies(s *step, site, source *writes.Site) bool {
	isCopy := func(f formula) bool { return f.source == source && f.link == nil && !f.givesChange }
	return slices.ContainsFunc(r.writers.at(s, site)[raising].candidates, isCopy)
}

func (set *formulaSet) isOpen() bool { return len(set.candidates) > 0 || set.guesses < maxGuesses }

func (set *formulaSet) check(s *step, c *writes.Changes, w *writes.Write, kind int) {
	if !set.isOpen() || !isFinite(changeOf(w)) {
		return
	}
	var broken formula
	kept := set.candidates[:0]
	variety := 0
	for _, f := range set.candidates {
		if f.holds(s, c, w) {
			kept = append(kept, f)
			variety = max(variety, f.variety)
		} else if f.variety > broken.variety {
			broken = f
		}
	}
	set.candidates = kept
	// If another formula explains the writes as well, the broken one held by chance.
	if broken.variety > 2*variety {
		set.report(s, c, w, kind, &broken)
	}
	if len(kept) == 0 && set.guesses < maxGuesses {
		set.guess(s, c, w, kind)
	}
	set.keep(s, 1)
}

// guess starts over, with the formulas that one write follows.
func (set *formulaSet) guess(s *step, c *writes.Changes, w *writes.Write, kind int) {
	set.guesses++
	set.habit = habit{}
	e := &s.Subjects[w.Subject]
	for _, source := range s.allFields {
		if source.Kind == writes.Amount && source.Site != c.Site {
			set.try(s, c, w, kind, formula{source: source.Site})
		}
	}
	if s.After.Entities > maxSearched {
		return
	}
	for _, link := range s.allFields {
		if link.Kind != writes.Link || link.Resource || s.LinkOf(link, e) == 0 {
			continue
		}
		for _, source := range s.allFields {
			if source.Kind == writes.Amount && !source.Resource {
				set.try(s, c, w, kind, formula{link: link.Site, source: source.Site})
			}
		}
	}
}

// try adds the formulas with one source that a write follows.
func (set *formulaSet) try(s *step, c *writes.Changes, w *writes.Write, kind int, f formula) {
	for f.reading = range valueChange + 1 {
		x, _, exists := f.read(s, w)
		if !exists {
			continue
		}
		for _, form := range [...]formula{{factor: 1}, {factor: 1, givesChange: true}, {factor: -1, givesChange: true}} {
			f.factor = form.factor
			f.givesChange = form.givesChange
			f.last = f.factor * x
			isPossible := f.givesChange && kind != starting || !f.givesChange && f.reading != valueChange
			if isPossible && len(set.candidates) < maxFormulas && f.holds(s, c, w) {
				set.candidates = append(set.candidates, f)
			}
		}
	}
}

// read returns the formula's source for a write, and its rounding error.
func (f *formula) read(s *step, w *writes.Write) (x, rounding float64, exists bool) {
	var values [2]float64
	for side := range values {
		if f.reading != valueChange && side != int(f.reading) {
			continue
		}
		values[side], exists = f.readSide(s, &s.Subjects[w.Subject], side)
		// A component that has gone counts as 0, as in a total.
		if !exists && (f.reading != valueChange || side == beforeAct) {
			return 0, 0, false
		}
	}
	rounding = f.source.Rounding() * (math.Abs(values[beforeAct]) + math.Abs(values[afterAct]))
	if f.reading == valueBefore {
		return values[beforeAct], rounding, true
	}
	return values[afterAct] - values[beforeAct], rounding, true
}

func (f *formula) readSide(s *step, e *writes.Subject, side int) (float64, bool) {
	if f.link == nil {
		return s.valueAt(f.source, side, rowAt(e, side))
	}
	link, hasLink := s.fieldAt(f.link)
	source, hasSource := s.fieldAt(f.source)
	if !hasLink || !hasSource || s.After.Entities > maxSearched {
		return 0, false
	}
	if side == beforeAct {
		return source.NumberIn(s.Before, s.LinkOf(link, e))
	}
	return source.NumberIn(s.After, s.LinkOf(link, e))
}

// actual returns what the formula has to give for a write, and its rounding error. The change of a resource is shared
// among all entities, so it is compared with the sum of theirs.
func (f *formula) actual(c *writes.Changes, w *writes.Write) (x, rounding float64) {
	sizeOf := func(w *writes.Write) float64 { return math.Abs(w.Old.Float()) + math.Abs(w.New.Float()) }
	switch {
	case !f.givesChange:
		return w.New.Float(), c.Rounding() * sizeOf(w)
	case f.reading != valueChange || !f.source.Resource:
		return changeOf(w), c.Rounding() * sizeOf(w)
	case len(c.Written) > maxChecked:
		return math.NaN(), 0
	}
	for i := range c.Written {
		x += changeOf(&c.Written[i])
		rounding += c.Rounding() * (sizeOf(&c.Written[i]) + math.Abs(x))
	}
	return x, rounding * float64(len(c.Written))
}

// holds reports whether a write follows the formula, and then notes the result.
func (f *formula) holds(s *step, c *writes.Changes, w *writes.Write) bool {
	x, roundingOfSource, exists := f.read(s, w)
	actual, rounding := f.actual(c, w)
	slack := 4 * (rounding + roundingOfSource)
	if !exists || !(math.Abs(f.factor*x-actual) <= slack) {
		return false
	}
	if math.Abs(actual-f.last) > 8*slack {
		f.variety++
	}
	f.last = actual
	return true
}

func (set *formulaSet) report(s *step, c *writes.Changes, w *writes.Write, kind int, broken *formula) {
	const leastVariety = 2
	x, _, exists := broken.read(s, w)
	ceiling := weakLead
	if broken.reading == valueChange {
		ceiling = fairLead // an amount that moves from one place to another
	}
	score := capped(1.7+0.4*set.strength()+0.4*math.Log10(float64(broken.variety)), ceiling)
	if !exists || broken.variety < leastVariety || !s.wants(score) {
		return
	}
	actual, _ := broken.actual(c, w)
	expected := broken.factor * x
	isCutShort := broken.givesChange && actual*expected > 0 && math.Abs(actual) < math.Abs(expected)
	if (isCutShort || !broken.givesChange) && s.isClamped(c.Site, w) {
		score -= 0.5
	}
	f := s.findingAt(c.Site, *w)
	show := c.Printer(w.Old.Float(), w.New.Float(), x)
	event := fmt.Sprintf("went from %s to %s", show(w.Old.Float()), show(w.New.Float()))
	if kind == starting {
		event = "started at " + show(w.New.Float())
	}
	usual := [...]string{lowering: "lowered it to", raising: "raised it to", starting: "started it at"}[kind]
	if broken.givesChange {
		usual = [...]string{lowering: "lowered it by", raising: "raised it by"}[kind]
	}
	source := broken.sourceName()
	f.Text = fmt.Sprintf("%s %s, while %s was %s. %s had %s that much, the last %s.",
		f.what(), event, source, broken.source.Printer(x, actual)(x), capitalized(s.actor()), usual, set.counts())
	f.Search = s.searchFor(f, c.Site, *w)
	s.report(f, formulaRule, score-s.excuse(f)/2)
}

func (f *formula) sourceName() string {
	name := f.source.Path
	if f.link != nil {
		name = f.link.Path + "." + name
	}
	if f.reading == valueChange {
		return "the change of " + name
	}
	return name
}

// isClamped reports whether a write has stopped at 0, at the limit of its field, or at another field of its entity.
func (s *step) isClamped(site *writes.Site, w *writes.Write) bool {
	x := w.New.Float()
	isLimit := func(f writes.Field) bool {
		limit, exists := s.FieldAfter(f, s.Subjects[w.Subject].After)
		return exists && f.Site != site && f.Kind == writes.Amount && limit == x
	}
	values := s.extents.at(site.ID)
	isRecord := max(values.bounds[low].movedAt, values.bounds[high].movedAt) == s.clock
	return x == 0 || s.isAtLimit(site, x) && !isRecord || slices.ContainsFunc(s.Siblings(site), isLimit)
}
