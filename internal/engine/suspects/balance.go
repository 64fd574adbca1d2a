package suspects

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

// A balance is some totals whose changes, each times a factor, add up to 0.
type balance struct {
	habit
	terms []term
}

type term struct {
	*total
	factor float64
}

// findBalance looks for the simplest balance that a total has always been in.
func (l *ledger) findBalance(t *total) {
	if l.try(term{t, 1}) {
		return
	}
	l.others = l.others[:0]
	// The total has changed in this step, and so must another of its balance. Those that have are the partners.
	l.partners = l.partners[:0]
	for _, other := range l.totals {
		isConstant := math.Abs(other.fingerprints[0]) <= other.uncertainty
		if other == t || isConstant || other.isHash() != t.isHash() || other.site == t.site && !t.isHash() {
			continue
		}
		l.others = append(l.others, other)
		if other.isTouched {
			l.partners = append(l.partners, other)
		}
	}
	for _, other := range l.partners {
		ratio := -t.fingerprints[0] / other.fingerprints[0]
		if l.try(term{t, 1}, term{other, roundRatio(ratio)}) {
			return
		}
	}
	const maxPartners = 16
	for _, a := range l.partners[:min(len(l.partners), maxPartners)] {
		for _, b := range l.others {
			if a == b || !mayBalance(t, a, b) {
				continue
			}
			for signs := range 4 {
				if l.try(term{t, 1}, term{a, float64(signs&1*2 - 1)}, term{b, float64(signs&2 - 1)}) {
					return
				}
			}
		}
	}
}

// mayBalance is a quick test that three totals must pass to be in balance, whatever their signs: the size of one is
// the sum or the difference of those of the others.
func mayBalance(a, b, c *total) bool {
	x := math.Abs(a.fingerprints[0])
	y := math.Abs(b.fingerprints[0])
	z := math.Abs(c.fingerprints[0])
	slack := 2*(a.uncertainty+b.uncertainty+c.uncertainty) + 1e-12*z
	return math.Abs(x+y-z) <= slack || math.Abs(math.Abs(x-y)-z) <= slack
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
		var sum, uncertainty float64
		size := math.Inf(1)
		for _, t := range terms {
			sum += t.factor * t.fingerprints[i]
			uncertainty += math.Abs(t.factor) * t.uncertainty
			size = min(size, math.Abs(t.factor*t.fingerprints[i]))
		}
		// There are so many sets of three that some would match by chance.
		isVague := len(terms) == 2 && uncertainty > 0.01*size || len(terms) == 3 && uncertainty > 0.001*size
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

func (b *balance) has(is func(term) bool) bool { return slices.ContainsFunc(b.terms, is) }

// sum returns by how much the step is out of balance.
func (b *balance) sum() (sum float64) {
	for _, t := range b.terms {
		sum += t.factor * t.change
	}
	return sum
}

func (b *balance) rounding() (rounding float64) {
	for _, t := range b.terms {
		rounding += math.Abs(t.factor) * (t.rounding + 1e-9*math.Abs(t.change))
		if t.factor != math.Round(t.factor) {
			rounding += 1e-3 * math.Abs(t.factor*t.change)
		}
	}
	return rounding
}

// check reports whether the balance still holds.
func (b *balance) check(s *step) bool {
	if !b.has(func(t term) bool { return t.isTouched }) {
		return true
	}
	holds := math.Abs(b.sum()) <= b.rounding()
	if holds {
		b.keep(s, 1)
	}
	return holds
}

// excuse returns how much of the surprise of a broken balance is explained by the step's other changes.
func (l *ledger) excuse(b *balance) float64 {
	isRest := func(x float64) bool { return math.Abs(math.Abs(x)-math.Abs(b.sum())) <= b.rounding() }
	// The rest has gone to a place that was not in use before. A count of 1 or 2 may match by chance.
	isOverflow := func(t *total) bool {
		return t.site.Kind == writes.Amount && t.measure == sumOfValues && t.touches.times == 0 && isRest(t.change) &&
			!b.has(func(own term) bool { return own.total == t })
	}
	if slices.ContainsFunc(l.touched, isOverflow) {
		return 1.5
	}
	// An entity has gone to a state that was not in use before.
	isNewState := func(t *total) bool {
		isOfEnum := func(own term) bool { return own.measure == countOfState && own.site == t.site }
		return t.measure == countOfState && t.touches.times == 0 && b.has(isOfEnum)
	}
	if slices.ContainsFunc(l.touched, isNewState) {
		return 1.5
	}
	// New entities have brought it with them.
	if b.has(func(t term) bool {
		return !t.hasAppeared && t.site.Kind == writes.Amount && isRest(t.factor*t.appeared)
	}) {
		return 1.5
	}
	// One of its amounts still matches something else.
	isCommon := func(t term) bool {
		return t.isTouched && t.site.Kind == writes.Amount && b.has(func(own term) bool { return own.total == t.total })
	}
	for _, other := range l.balances {
		if len(other.terms) > 1 && other.isUnit() && other.has(isCommon) {
			return 0.8
		}
	}
	return 0
}

// isProven reports whether the balance has held for too long to be chance. Amounts that vary soon show that.
func (b *balance) isProven() bool {
	const leastTicks = 4
	return b.isSettled() || b.ticks >= leastTicks && b.has(func(t term) bool { return t.isTransfer })
}

func (b *balance) isUnit() bool { return !b.has(func(t term) bool { return math.Abs(t.factor) != 1 }) }

// scoreOfAll judges a broken balance of all systems. One that several have kept is meant. But the components of one
// kind of entity come and go together anyway.
func (b *balance) scoreOfAll() float64 {
	isArchetype := !b.has(func(t term) bool { return t.site.Kind != writes.Presence })
	if !b.isUnit() || isArchetype || !b.has(func(t term) bool { return t.isShared }) {
		return 0
	}
	score := 1.8 + 0.9*b.strength()
	// Totals that only rise or only fall count a flow, such as "made = sold + in stock". A flow often has a rare outlet.
	if len(b.terms) == 3 && b.has(func(t term) bool { return !t.hasRisen || !t.hasFallen }) {
		score -= 1.5
	}
	return score
}

// scoreOfSystem judges a broken balance of one system. Counts also match just because one branch of the code has
// always been taken. But a program means to keep a balance of varying amounts: a transfer, or a sum
// that is stored beside its parts.
func (b *balance) scoreOfSystem() float64 {
	isUnit := b.isUnit()
	isTransfer := isUnit && !b.has(func(t term) bool { return t.site.Kind != writes.Amount }) &&
		b.has(func(t term) bool { return t.isTransfer })
	switch {
	case isTransfer && len(b.terms) <= 2:
		return 2.1 + 0.7*b.strength()
	case len(b.terms) == 2 && isUnit && b.isCountKeptBothWays():
		return 2.1 + 0.7*b.strength()
	case isTransfer:
		return capped(1.2+0.7*b.strength(), weakLead)
	case isUnit:
		return capped(0.75*b.strength(), poorLead)
	}
	return capped(0.6*b.strength(), poorLead)
}

// isCountKeptBothWays reports whether the system has raised and lowered both terms, and one is a count of entities
// that the other mirrors in another component.
func (b *balance) isCountKeptBothWays() bool {
	first, second := b.terms[0], b.terms[1]
	isCount := func(t term) bool { return t.site.Kind == writes.Presence }
	isInOneComponent := first.site.Component == second.site.Component
	return first.hasRisen && first.hasFallen && isCount(first) != isCount(second) && !isInOneComponent &&
		(first.wasWritten || second.wasWritten)
}

func (b *balance) report(s *step, score float64) {
	var witness *total
	for _, t := range b.terms {
		if t.isTouched && (witness == nil || witness.site.Resource) {
			witness = t.total
		}
	}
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
	keeper := "It"
	if b.has(func(t term) bool { return t.isShared }) {
		keeper = "All systems"
	}
	f.Text = fmt.Sprintf("%s %s. %s had always %s, %s.", s.actor(), strings.Join(changes, ", and "), keeper, usual, b.habit)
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
