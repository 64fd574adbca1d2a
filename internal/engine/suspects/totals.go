package suspects

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const totalRule = "unbalanced"

// totals finds a step in which the books do not balance: a system, or every system, had always left a total as it
// was, or had changed two or three totals by matching amounts. A total is the sum of a field, or a count: of
// a component, of a state, or of the links that are set.
//
// To find such balances without keeping the history, each total has fingerprints: the sums of its changes, each with
// a random weight for its step. Changes have always matched just if their fingerprints match.
type totals struct {
	selfContained
	ofSystem byID[ledger]
	ofAll    ledger
}

// ledger has the totals that one system changes, or all of them.
type ledger struct {
	totals   []*total
	byKey    map[totalKey]*total
	balances []*balance
	touched  []*total // in this step
	// others and partners are scratch for findBalance.
	others, partners []*total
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

// An entry is what one step has done to a total.
type entry struct {
	isTouched, isWritten bool
	// change is known within some rounding. appeared is the part of it that came with new entities or elements.
	change, rounding, appeared float64
	// witness is one of the writes, and amount is by how much one of them changed its value.
	witness writes.Write
	amount  float64
}

type total struct {
	totalKey
	entry

	// changer is the first system that changed it, plus 1. isShared is set once another has.
	changer  int
	isShared bool

	// isTransfer is set once amounts have been written that differ from the first.
	isTransfer  bool
	firstAmount float64
	// These say how it has changed in earlier steps.
	hasRisen, hasFallen, hasAppeared, wasWritten bool

	touches      habit
	fingerprints [2]float64
	uncertainty  float64
	searchedAt   int64 // the ticks of touches, at the last search for a balance
	// isBalanced is set while a balance has the total as its first term.
	isBalanced bool
}

// maxTotals limits the totals of a world, since the search for balances takes the square of their number.
const maxTotals = 1024

func (r *totals) observe(s *step) {
	if s.Fresh || len(s.Changes) == 0 || s.moment.Kind == panicked {
		return
	}
	for _, c := range s.Changes {
		r.ofAll.add(s, c)
	}
	own := r.ofSystem.at(s.system)
	for _, t := range r.ofAll.touched {
		own.touch(t.totalKey, &t.witness).entry = t.entry
		// Some system brings an amount into the world with new entities. The others only move it.
		if t.site.Kind == writes.Amount && !t.site.InList {
			t.change -= t.appeared
			t.appeared = 0
		}
	}
	own.close(s, (*balance).scoreOfSystem)
	r.ofAll.close(s, (*balance).scoreOfAll)
}

// close checks the balances at the end of a step, and looks for new ones.
func (l *ledger) close(s *step, score func(*balance) float64) {
	var broken []*balance
	l.balances = slices.DeleteFunc(l.balances, func(b *balance) bool {
		holds := b.check(s)
		if !holds {
			broken = append(broken, b)
		}
		return !holds
	})
	for _, b := range broken {
		b.terms[0].isBalanced = false
		if score := score(b) - l.excuse(b); isFinite(b.sum()) && b.isProven() && s.wants(score) {
			b.report(s, score)
		}
	}
	var weights [2]float64
	for i := range weights {
		weights[i] = 1 + hashOfLink(uint64(s.clock), uint64(2*s.system+i+1))/(1<<19)
	}
	for _, t := range l.touched {
		t.fingerprint(s, weights)
	}
	for _, t := range l.touched {
		const firstSearch = 2
		if n := t.touches.ticks; n >= firstSearch && n&(n-1) == 0 && n > t.searchedAt && !t.isBalanced {
			t.searchedAt = n
			l.findBalance(t)
		}
	}
	for _, t := range l.touched {
		t.entry = entry{}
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
	const written, appeared, vanished = 0, 1, 2
	for kind, list := range [...][]writes.Write{written: c.Written, appeared: c.Appeared, vanished: c.Vanished} {
		switch {
		case len(list) == 0 || c.Kind == writes.Storage || c.Kind == writes.Text:
		case c.Kind == writes.State:
			l.addStates(c.Site, list, kind != appeared, kind != vanished)
		case c.Kind.IsEntity():
			l.addLinks(s, c.Site, list)
		default:
			l.addValues(c.Site, list, kind == written, kind == appeared)
		}
	}
}

func (l *ledger) addValues(site *writes.Site, list []writes.Write, isWritten, hasAppeared bool) {
	var change, size float64
	for i := range list {
		was := list[i].Old.Float()
		is := list[i].New.Float()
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
		if hasAppeared {
			t.appeared = change
		}
		if isWritten && site.Kind == writes.Amount {
			t.amount = math.Abs(changeOf(&list[0]))
		}
	}
}

func (l *ledger) addStates(site *writes.Site, list []writes.Write, hasOld, hasNew bool) {
	var recent [conditions]*total // saves a lookup for each write
	count := func(state writes.Value, w *writes.Write, change float64) {
		i := conditionFor(writes.State, state)
		if recent[i] == nil || recent[i].state != state {
			recent[i] = l.touch(totalKey{site, countOfState, state}, w)
		}
		if recent[i] != nil {
			recent[i].change += change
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
	return float64(kernel.Mix(kernel.Mix(from, kernel.Golden)+to, kernel.Golden)>>44 + 1)
}

func (t *total) fingerprint(s *step, weights [2]float64) {
	t.touches.keep(s, 1)
	t.firstAmount = cmp.Or(t.firstAmount, t.amount)
	isMoreThanACount := !t.site.Whole || t.amount > 3
	t.isTransfer = t.isTransfer || math.Abs(t.amount-t.firstAmount) > 0.01*t.amount && isMoreThanACount
	t.hasAppeared = t.hasAppeared || t.appeared != 0
	t.wasWritten = t.wasWritten || t.isWritten
	if math.Abs(t.change) > t.rounding {
		t.changer = cmp.Or(t.changer, s.system+1)
		t.isShared = t.isShared || t.changer != s.system+1
	}
	t.hasRisen = t.hasRisen || t.change > t.rounding
	t.hasFallen = t.hasFallen || t.change < -t.rounding
	for i, weight := range weights {
		t.fingerprints[i] += weight * t.change
	}
	t.uncertainty += 3*t.rounding + 1e-12*math.Abs(t.change)
}

func (t *total) isHash() bool { return t.measure >= linksForward }

func (t *total) describeChange() string {
	name := t.site.String()
	switch {
	case t.measure == countOfState:
		name = "the count of " + name + " == " + t.site.Print(t.state.Float())
	case t.site.Kind == writes.Key:
		name = "the count of keys in " + name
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
	if t.site.Whole && t.rounding < 0.5 {
		return fmt.Sprintf("changed %s by %+.0f", name, t.change)
	}
	return fmt.Sprintf("changed %s by %+.6g", name, t.change)
}
