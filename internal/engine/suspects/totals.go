package suspects

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const totalRule = "unbalanced"

// totals finds a step in which the books do not balance: a system had always left a total as it was, or had changed
// two or three totals by matching amounts. A total is the sum of a field, or a count: of a component, of a state, or
// of the links that are set.
//
// To find such balances without keeping the history, each total has fingerprints: the sums of its changes, each with
// a random weight for its tick. Changes have always matched just if their fingerprints match.
type totals struct {
	ledgers byID[ledger] // by system
}

// ledger has the totals that one system changes.
type ledger struct {
	totals   []*total
	byKey    map[totalKey]*total
	balances []*balance
	touched  []*total // in this step
}

type totalKey struct {
	site    *writes.Site
	measure measure
	state   writes.Value
}

type measure uint8

const (
	sumOfValues measure = iota
	countOfState
	countOfLinks
	// These two add up a hash of each link's two ends, in either order. They match for links that are returned.
	linksForward
	linksBack
)

type total struct {
	totalKey
	// change is what this step has done to it, within some rounding. witness is one of the writes that did so.
	change, rounding float64
	witness          writes.Write
	isTouched        bool

	// isTransfer is set once the system has written amounts that differ from each other.
	isTransfer, isWritten bool
	amount, firstAmount   float64 // one of those in this step, and the first ever

	// hasRisen and hasFallen say which ways the system has changed it.
	hasRisen, hasFallen bool

	touches      habit
	fingerprints [2]float64
	uncertainty  float64
	// isBalanced is set while a balance has the total as its first term.
	isBalanced bool
}

// A balance is some totals whose changes, each times a factor, add up to 0.
type balance struct {
	habit
	terms []term
}

type term struct {
	*total
	factor float64
}

// maxTotals limits the totals of one system, since the search for balances takes the square of their number.
const maxTotals = 128

func (r *totals) observe(s *step) {
	if s.Fresh || len(s.Changes) == 0 || s.moment.Kind == panicked {
		return
	}
	l := r.ledgers.at(s.system)
	for _, c := range s.Changes {
		l.add(s, c)
	}
	l.balances = slices.DeleteFunc(l.balances, func(b *balance) bool { return !b.check(s, r) })
	for _, t := range l.touched {
		t.fingerprint(s)
	}
	for _, t := range l.touched {
		const firstSearch = 2
		if n := t.touches.ticks; n >= firstSearch && n&(n-1) == 0 && !t.isBalanced {
			l.findBalance(t)
		}
		t.change = 0
		t.rounding = 0
		t.isTouched = false
	}
	l.touched = l.touched[:0]
}

// touch returns a total that the step changes, or nil if there is no room for it.
func (l *ledger) touch(key totalKey, w *writes.Write) *total {
	t := l.byKey[key]
	if t == nil {
		if len(l.totals) == maxTotals {
			return nil
		}
		if l.byKey == nil {
			l.byKey = map[totalKey]*total{}
		}
		t = &total{totalKey: key}
		l.byKey[key] = t
		l.totals = append(l.totals, t)
	}
	if !t.isTouched {
		t.isTouched = true
		t.witness = *w
		l.touched = append(l.touched, t)
	}
	return t
}

func (l *ledger) add(s *step, c *writes.Changes) {
	lists := [...][]writes.Write{c.Written, c.Appeared, c.Vanished}
	for kind, list := range lists {
		switch {
		case len(list) == 0 || c.Kind == writes.Storage || c.Kind == writes.Text:
		case c.Kind == writes.State:
			l.addStates(c.Site, list, kind != 1, kind != 2)
		case c.Kind == writes.Link:
			l.addLinks(s, c.Site, list)
		default:
			l.addValues(c.Site, list, kind == 0)
		}
	}
}

func (l *ledger) addValues(site *writes.Site, list []writes.Write, isWritten bool) {
	var change, size float64
	for i := range list {
		was, is := list[i].Old.Float(), list[i].New.Float()
		change += is - was
		size += math.Abs(was) + math.Abs(is)
	}
	if size == 0 {
		return
	}
	if t := l.touch(totalKey{site: site}, &list[0]); t != nil {
		t.change += change
		t.isWritten = t.isWritten || isWritten
		t.rounding += 2 * size * site.Rounding()
		if isWritten && site.Kind == writes.Amount {
			t.amount = math.Abs(changeOf(&list[0]))
		}
	}
}

func (l *ledger) addStates(site *writes.Site, list []writes.Write, hasOld, hasNew bool) {
	var last *total
	count := func(state writes.Value, w *writes.Write, change float64) {
		if last == nil || last.state != state {
			last = l.touch(totalKey{site, countOfState, state}, w)
		}
		if last != nil {
			last.change += change
		}
	}
	for i := 0; i < len(list) && hasOld; i++ {
		count(list[i].Old, &list[i], -1)
	}
	for i := 0; i < len(list) && hasNew; i++ {
		count(list[i].New, &list[i], +1)
	}
}

func (l *ledger) addLinks(s *step, site *writes.Site, list []writes.Write) {
	var changes [3]float64
	for i := range list {
		w := &list[i]
		owner := uint64(s.Subjects[w.Subject].Handle)
		for side, target := range [...]writes.Value{w.Old, w.New} {
			if sign := float64(2*side - 1); target != 0 {
				changes[0] += sign
				changes[1] += sign * hashOfLink(owner, uint64(target))
				changes[2] += sign * hashOfLink(uint64(target), owner)
			}
		}
	}
	for i, change := range changes {
		if changes[1] == 0 || i > 0 && site.Resource {
			continue
		}
		if t := l.touch(totalKey{site: site, measure: countOfLinks + measure(i)}, &list[0]); t != nil {
			t.change += change
		}
	}
}

// hashOfLink is small enough for sums of it to be exact.
func hashOfLink(from, to uint64) float64 {
	const multiplier = 0x9e3779b97f4a7c15
	return float64(kernel.Mix(kernel.Mix(from, multiplier)+to, multiplier)>>44 + 1)
}

func (t *total) fingerprint(s *step) {
	t.touches.keep(s, 1)
	t.firstAmount = cmp.Or(t.firstAmount, t.amount)
	isMoreThanACount := !t.site.Whole || t.amount > 3
	t.isTransfer = t.isTransfer || math.Abs(t.amount-t.firstAmount) > 0.01*t.amount && isMoreThanACount
	t.hasRisen = t.hasRisen || t.change > t.rounding
	t.hasFallen = t.hasFallen || t.change < -t.rounding
	for i := range t.fingerprints {
		weight := 1 + hashOfLink(uint64(s.clock), uint64(i+1))/(1<<19)
		t.fingerprints[i] += weight * t.change
	}
	t.uncertainty += 3*t.rounding + 1e-12*math.Abs(t.change)
}

func (t *total) isHash() bool { return t.measure >= linksForward }

// findBalance looks for the simplest balance that a total has always been in.
func (l *ledger) findBalance(t *total) {
	if l.try(term{t, 1}) {
		return
	}
	var others []*total
	for _, other := range l.totals {
		isConstant := math.Abs(other.fingerprints[0]) <= other.uncertainty
		if other != t && !isConstant && other.isHash() == t.isHash() && (other.site != t.site || t.isHash()) {
			others = append(others, other)
		}
	}
	for _, other := range others {
		ratio := -t.fingerprints[0] / other.fingerprints[0]
		if l.try(term{t, 1}, term{other, roundRatio(ratio)}) {
			return
		}
	}
	for i, a := range others {
		for _, b := range others[:i] {
			for signs := range 4 {
				if l.try(term{t, 1}, term{a, float64(signs&1*2 - 1)}, term{b, float64(signs&2 - 1)}) {
					return
				}
			}
		}
	}
}

// roundRatio returns the whole number, or the inverse of one, that a ratio is very near to, and otherwise the ratio.
func roundRatio(ratio float64) float64 {
	const near = 1e-3
	if whole := math.Round(ratio); whole != 0 && math.Abs(ratio-whole) < near {
		return whole
	}
	if inverse := math.Round(1 / ratio); inverse != 0 && math.Abs(1/ratio-inverse) < near {
		return 1 / inverse
	}
	return ratio
}

// try adds a balance if it has always held, and is not known yet.
func (l *ledger) try(terms ...term) bool {
	for i := range terms[0].fingerprints {
		var sum, uncertainty, size float64
		for _, t := range terms {
			sum += t.factor * t.fingerprints[i]
			uncertainty += math.Abs(t.factor) * t.uncertainty
			size = max(size, math.Abs(t.fingerprints[i]))
		}
		isVague := len(terms) > 1 && uncertainty > 0.01*size
		if !(math.Abs(sum) <= uncertainty) || isVague {
			return false
		}
	}
	for _, known := range l.balances {
		isIn := func(t term) bool {
			return slices.ContainsFunc(known.terms, func(other term) bool { return other.total == t.total })
		}
		if len(known.terms) == len(terms) && !slices.ContainsFunc(terms, func(t term) bool { return !isIn(t) }) {
			return false
		}
	}
	terms[0].isBalanced = true
	l.balances = append(l.balances, &balance{habit: terms[0].touches, terms: slices.Clone(terms)})
	return true
}

// check reports whether the balance still holds.
func (b *balance) check(s *step, all *totals) bool {
	var sum, rounding float64
	var witness *total
	for _, t := range b.terms {
		sum += t.factor * t.change
		rounding += math.Abs(t.factor) * (t.rounding + 1e-9*math.Abs(t.change))
		if t.factor != math.Round(t.factor) {
			rounding += 1e-3 * math.Abs(t.factor*t.change)
		}
		if t.isTouched && (witness == nil || witness.site.Resource) {
			witness = t.total
		}
	}
	if witness == nil {
		return true
	}
	if math.Abs(sum) <= rounding {
		b.keep(s, 1)
		return true
	}
	b.terms[0].isBalanced = false
	if score := b.score(s, all); isFinite(sum) && s.wants(score) {
		b.report(s, witness, score)
	}
	return false
}

// score judges a broken balance. Counts also match just because one branch of the code has always been taken. But a
// program means to keep a balance that its other systems keep too, or one of amounts that move from place to place.
func (b *balance) score(s *step, all *totals) float64 {
	isUnit := !slices.ContainsFunc(b.terms, func(t term) bool { return math.Abs(t.factor) != 1 })
	isTransfer := isUnit && !slices.ContainsFunc(b.terms, func(t term) bool { return t.site.Kind != writes.Amount }) &&
		slices.ContainsFunc(b.terms, func(t term) bool { return t.isTransfer })
	switch {
	case len(b.terms) > 1 && isUnit && b.holdsElsewhere(s, all):
		return 2.4 + 0.7*b.strength()
	case isTransfer && (len(b.terms) == 1 || len(b.terms) == 2 && b.terms[1].factor > 0):
		return 2.1 + 0.7*b.strength()
	case len(b.terms) == 2 && isUnit && b.isCountKeptBothWays():
		return 2.1 + 0.7*b.strength()
	case isTransfer:
		return 0.8 + 0.7*b.strength()
	case isUnit:
		return 0.75 * b.strength()
	}
	return 0.6 * b.strength()
}

// isCountKeptBothWays reports whether the system has raised and lowered both terms, and one is a count of entities
// that the other mirrors in another component.
func (b *balance) isCountKeptBothWays() bool {
	first, second := b.terms[0], b.terms[1]
	isCount := func(t term) bool { return t.site.Kind == writes.Presence }
	isInOneComponent := first.site.Component == second.site.Component
	return first.hasRisen && first.hasFallen && isCount(first) != isCount(second) && !isInOneComponent &&
		(first.isWritten || second.isWritten)
}

// holdsElsewhere reports whether other systems change the totals, and all of them have kept the balance.
func (b *balance) holdsElsewhere(s *step, all *totals) bool {
	var sum, uncertainty float64
	var touches int64
	for system, l := range all.ledgers {
		for _, t := range b.terms {
			if l == nil || system == s.system {
				continue
			}
			if other := l.byKey[t.totalKey]; other != nil {
				sum += t.factor * other.fingerprints[0]
				uncertainty += other.uncertainty
				if math.Abs(other.fingerprints[0]) > other.uncertainty {
					touches += other.touches.ticks
				}
			}
		}
	}
	isPresence := func(t term) bool { return t.site.Kind == writes.Presence }
	isArchetype := !slices.ContainsFunc(b.terms, func(t term) bool { return !isPresence(t) })
	return touches > 4 && math.Abs(sum) <= uncertainty && !isArchetype
}

func (b *balance) report(s *step, witness *total, score float64) {
	f := s.findingAt(witness.site, witness.witness)
	f.Search = s.searchFor(f, witness.site, witness.witness)
	var changes []string
	for _, t := range b.terms {
		changes = append(changes, t.describeChange())
	}
	usual := "changed them by matching amounts"
	switch first := b.terms[0]; {
	case first.isHash():
		changes = []string{"left " + first.site.Path + " and " + b.terms[len(b.terms)-1].site.Path + " at odds"}
		usual = "kept each of those links returned by the other"
	case len(b.terms) == 1:
		usual = "left that as it was"
	case len(b.terms) == 2 && math.Abs(b.terms[1].factor) != 1:
		usual = fmt.Sprintf("changed them in the ratio %.4g to 1", -b.terms[1].factor)
	}
	f.Text = fmt.Sprintf("%s %s. It had always %s, %s.", s.actor(), strings.Join(changes, ", and "), usual, b.habit)
	for _, t := range b.terms {
		if !t.isTouched {
			f.pointAt(act{site: t.site})
		}
	}
	if slices.ContainsFunc(b.terms, func(t term) bool { return t.measure == countOfState }) {
		score -= 2 * s.excuse(f)
	}
	s.report(f, totalRule, score)
}

func (t *total) describeChange() string {
	name := t.site.String()
	switch {
	case t.measure == countOfState:
		name = "the count of " + name + " == " + t.site.Print(t.state.Float())
	case t.measure == countOfLinks:
		name = "the count of links in " + name
	case t.site.Kind == writes.Presence:
		name = "the count of " + t.site.Path
	case t.site.Kind == writes.Flag:
		name = "the count of " + name
	case !t.site.Resource || t.site.InList:
		name = "the total of " + name
	}
	if math.Abs(t.change) <= t.rounding {
		return "left " + name + " as it was"
	}
	return fmt.Sprintf("changed %s by %+.6g", name, t.change)
}
