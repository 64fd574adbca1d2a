package suspects

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const orderRule = "out of order"

// orders finds a field that passes another of its component, which it had often reached and never passed: health
// above its maximum, or an index beyond its list.
type orders struct {
	sites  byID[fieldOrders]
	copies byWriter[copySources]
}

// copySources has the fields that a system may be copying into another of the same component: each time that it raised
// that field, it made it equal to these.
type copySources struct {
	isKnown bool
	sites   []*writes.Site
}

// fieldOrders has the pairs that one field is in.
type fieldOrders struct {
	isKnown bool
	pairs   []*order
}

// An order is the habit that one field is at most another, or less than it.
type order struct {
	lesser, greater writes.Field
	habit
	// closest is the least that the greater has been above the lesser, and reached says how often it has turned back there.
	closest float64
	reached habit
	// metAt is the greater at the last of those times. isMetTwice is set if it has been another before.
	metAt                float64
	isMetTwice, isBroken bool
}

// maxOrdered is the most fields of a component that are compared with each other.
const maxOrdered = 12

func (r *orders) observe(s *step) {
	if s.Restart || s.Retyped {
		r.useTypes(s)
	}
	for _, c := range s.Changes {
		if len(c.Written) == 0 || c.Indirect || !isOrdered(c.Site) {
			continue
		}
		known := r.sites.at(c.ID)
		if !known.isKnown {
			r.pairUp(s, c.Site)
		}
		if len(known.pairs) == 0 {
			continue
		}
		sources := r.copies.at(s, c.Site)
		known.pairs = slices.DeleteFunc(known.pairs, func(o *order) bool { return !o.check(s, c, sources) })
		sources.narrow(s, c)
	}
}

// narrow drops the sources that a raise of the field did not copy.
func (k *copySources) narrow(s *step, c *writes.Changes) {
	for i := 0; i < len(c.Written) && (!k.isKnown || len(k.sites) > 0); i++ {
		w := &c.Written[i]
		if changeOf(w) <= 0 {
			continue
		}
		if !k.isKnown {
			k.isKnown = true
			for _, f := range s.Siblings(c.Site) {
				if f.Kind == writes.Amount && f.Site != c.Site {
					k.sites = append(k.sites, f.Site)
				}
			}
		}
		k.sites = slices.DeleteFunc(k.sites, func(source *writes.Site) bool { return !s.isCopy(w, source) })
	}
}

// isCopy reports whether a write has made its field equal to another of the same entity.
func (s *step) isCopy(w *writes.Write, source *writes.Site) bool {
	x, exists := s.valueAt(source, afterStep, s.Subjects[w.Subject].After)
	return exists && x == w.New.Float()
}

func isOrdered(site *writes.Site) bool {
	return site.Kind == writes.Amount || site.Kind == writes.Length
}

// useTypes makes the orders read their fields by the current types.
func (r *orders) useTypes(s *step) {
	for _, known := range r.sites {
		for i := 0; known != nil && i < len(known.pairs); i++ {
			o := known.pairs[i]
			var hasLesser, hasGreater bool
			o.lesser, hasLesser = s.FieldOf(o.lesser.Site)
			o.greater, hasGreater = s.FieldOf(o.greater.Site)
			o.isBroken = o.isBroken || !hasLesser || !hasGreater
		}
	}
}

func (r *orders) pairUp(s *step, site *writes.Site) {
	fields := slices.DeleteFunc(s.Siblings(site), func(f writes.Field) bool { return !isOrdered(f.Site) })
	r.sites.at(site.ID).isKnown = true
	fields = fields[:min(len(fields), maxOrdered)]
	for _, lesser := range fields {
		known := r.sites.at(lesser.ID)
		known.isKnown = true
		for _, greater := range fields {
			isThisPair := func(o *order) bool { return o.lesser.Site == lesser.Site && o.greater.Site == greater.Site }
			if lesser.Site != greater.Site && lesser.Whole == greater.Whole && !slices.ContainsFunc(known.pairs, isThisPair) {
				o := &order{lesser: lesser, greater: greater}
				known.pairs = append(known.pairs, o)
				r.sites.at(greater.ID).pairs = append(r.sites.at(greater.ID).pairs, o)
			}
		}
	}
}

// check reports whether the order is still worth checking.
func (o *order) check(s *step, c *writes.Changes, sources *copySources) bool {
	const patience = 100_000 // for an order that is never close
	list := c.Written
	for i := 0; i < len(list) && !o.isBroken; i++ {
		at := s.Subjects[list[i].Subject].After
		a, _ := s.FieldAfter(o.lesser, at)
		b, _ := s.FieldAfter(o.greater, at)
		gap := b - a
		if o.isIndex() {
			o.noteStart(s, gap, b, gap) // an index at the end of its list need not turn back
		} else if c.Site == o.lesser.Site {
			o.noteStart(s, b-list[i].Old.Float(), b, gap)
		}
		switch {
		case o.times > 0 && !(gap < o.closest):
		case gap < 0 || o.closest == 1 && o.isIndex() && o.reached.ticks > 10:
			o.isBroken = true
			if !o.isChance(s, c.Site, &list[i], sources) {
				o.report(s, c.Site, list[i], a, b)
			}
		default:
			o.closest = gap
			o.reached = habit{}
		}
		o.keep(s, 1)
	}
	return !o.isBroken && (o.isTight() || o.times < patience)
}

// noteStart counts a write of the lesser that starts at its closest, and turns back. One that only comes that far may
// pass the next time.
func (o *order) noteStart(s *step, gapBefore, limit, gap float64) {
	if gapBefore == 0 && o.closest > 0 && !o.isIndex() {
		o.closest = 0
		o.reached = habit{}
	}
	if gapBefore != o.closest || gap < gapBefore {
		return
	}
	o.isMetTwice = o.reached.times > 0 && (o.isMetTwice || limit != o.metAt)
	o.metAt = limit
	o.reached.keep(s, 1)
}

func (o *order) isTight() bool {
	return o.closest == 0 || o.closest == 1 && o.isIndex()
}

// isIndex reports whether the lesser may be an index into a list, of which the greater is the length.
func (o *order) isIndex() bool {
	return o.greater.Kind == writes.Length && o.lesser.Kind == writes.Amount && o.lesser.Whole
}

// isChance reports whether the greater field is unlikely to be the limit of the lesser. sources are those of the
// written site.
func (o *order) isChance(s *step, site *writes.Site, w *writes.Write, sources *copySources) bool {
	if o.isIndex() {
		return !o.isMetTwice // a count that is still 0 is equal to the length of any empty list
	}
	// A limit has about the size of what it limits. One that is the same for all is only a number.
	limits := s.extents.at(o.greater.ID)
	isOtherSize := limits.limit(high) > 3*s.extents.at(o.lesser.ID).limit(high)
	isOnlyANumber := limits.width() == 0 && o.greater.Kind == writes.Length
	isCopy := func(source *writes.Site) bool { return s.isCopy(w, source) }
	isCopied := site == o.lesser.Site && slices.ContainsFunc(sources.sites, isCopy)
	return isOtherSize || isOnlyANumber || isCopied
}

func (o *order) report(s *step, site *writes.Site, w writes.Write, a, b float64) {
	score := 1.1 + 0.5*o.reached.strength() + 0.4*o.strength()
	// Two fields that both keep changing may be in order by chance. A limit seldom changes, unless it is a length.
	isLimit := s.jumps.ofAll.at(o.greater.ID).ticks*50 < o.ticks && site == o.lesser.Site && b != 0
	if isLimit || o.isIndex() {
		score += 0.4
	} else {
		score--
	}
	if !o.isMetTwice {
		score -= 0.4 // the least limit among many is met by chance
	}
	const leastReached = 2 // ticks
	if !o.isTight() || o.reached.ticks < leastReached || !s.wants(score) {
		return
	}
	usual, broken := "at most", " > "
	if o.closest == 1 {
		usual, broken = "less than", " >= "
	}
	f := s.findingAt(site, w)
	f.setValue(w.New.Float())
	f.Text = fmt.Sprintf("%s%s is %s, and %s is %s. "+
		"After each change the first had been %s the second, and had come that far %s.",
		o.lesser, f.ofWhom(), o.lesser.Printer(a, b)(a), o.greater, o.greater.Printer(a, b)(b), usual, o.reached)
	f.Search = o.lesser.String() + broken + o.greater.String()
	s.report(f, orderRule, score)
}
