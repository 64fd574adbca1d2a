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
	const written, appeared, vanished = 0, 1, 2
	for kind, list := range [...][]writes.Write{written: c.Written, appeared: c.Appeared, vanished: c.Vanished} {
		switch {
		case len(list) == 0 || c.Kind == writes.Storage || c.Kind == writes.Text:
		case c.Kind == writes.State:
			l.addStates(c.Site, list, kind != appeared, kind != vanished)
		case c.Kind == writes.Link:
			l.addLinks(s, c.Site, list)
		default:
			l.addValues(c.Site, list, kind == written)
		}
	}
}

func (l *ledger) addValues(site *writes.Site, list []writes.Write, isWritten bool) {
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
