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
	if score := b.score(s, all); isFinite(sum) && b.isSettled() && s.wants(score) {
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
