package suspects

import (
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

// An extent is the least and the greatest that some number has been. Any noisy number sets a record now and then,
// which means nothing, so an extent also keeps what is needed to judge one.
type extent struct {
	habit
	// bounds has the least number, negated, and the greatest. So both only grow.
	bounds [2]bound
	// since is the hunt's clock at the first number.
	since int64
}

// The sides of an extent.
const (
	low = iota
	high
)

type bound struct {
	value float64
	// reached counts the ticks in which a number was at the bound, and neared those in which one was within its margin.
	reached, neared habit
	// movedAt is the hunt's clock when the bound last moved, and recentMove is about how far its last few moves went.
	movedAt    int64
	recentMove float64
}

// A breach is a number beyond an extent.
type breach struct {
	// was is the extent before, and now is the hunt's clock.
	was  extent
	now  int64
	side int
	// gap is how far beyond the bound the number is.
	gap float64
}

// spread is the least and the greatest finite number of one step, and which writes have them.
type spread struct {
	values [2]float64 // as in extent.bounds
	index  [2]int
	count  int
}

func newSpread() spread { return spread{values: [2]float64{math.Inf(-1), math.Inf(-1)}} }

func (p *spread) add(x float64, index int) {
	p.count++
	if -x > p.values[low] && isFinite(x) {
		p.values[low] = -x
		p.index[low] = index
	}
	if x > p.values[high] && isFinite(x) {
		p.values[high] = x
		p.index[high] = index
	}
}

// size returns the largest size of a number.
func (p *spread) size() float64 { return max(p.values[low], p.values[high]) }

// limit returns the least or the greatest number.
func (e *extent) limit(side int) float64 {
	if side == low {
		return 0 - e.bounds[low].value
	}
	return e.bounds[high].value
}

func (e *extent) width() float64 { return e.bounds[high].value + e.bounds[low].value }

// margin is how close to a bound a number must be to count as near it.
func (e *extent) margin() float64 { return e.width() / 250 }

// isOneWay reports whether all numbers have had the same sign.
func (e *extent) isOneWay() bool { return e.times > 0 && (e.limit(low) > 0 || e.limit(high) < 0) }

// widen adds the numbers of a step. slack is how far beyond a bound a number may be by rounding. If the extent grows,
// it returns the larger breach, and otherwise nil.
func (e *extent) widen(s *step, p *spread, slack float64) *breach {
	const leastTicks = 3 // before that, any number is a record
	if !isFinite(p.values[high]) {
		return nil
	}
	if e.times == 0 {
		e.since = s.clock
	}
	var widest *breach
	widened := e.bounds
	for side := range widened {
		b := &widened[side]
		gap := p.values[side] - b.value
		neared := b.neared
		if math.Abs(gap) <= e.margin() {
			neared.keep(s, 1)
		} else if gap > 0 {
			neared = habit{}
		}
		b.neared = neared
		switch {
		case e.times == 0:
			*b = bound{value: p.values[side], movedAt: s.clock}
		case gap < -slack:
			continue
		case gap > slack:
			if s.clock-e.since >= leastTicks && (widest == nil || gap > widest.gap) {
				s.breach = breach{was: *e, now: s.clock, side: side, gap: gap}
				widest = &s.breach
			}
			*b = bound{value: p.values[side], neared: neared, movedAt: s.clock, recentMove: max(gap, b.recentMove/2)}
		}
		b.reached.keep(s, 1)
	}
	e.bounds = widened
	e.keep(s, p.count)
	return widest
}

// The next methods give the ways in which a breach can surprise, in powers of ten.

// pastWall is for a bound that the number had often reached, and never passed.
func (b *breach) pastWall(whole bool) float64 {
	bound := &b.was.bounds[b.side]
	surprise := math.Log10(float64(bound.reached.ticks))
	if share := float64(bound.reached.ticks) / float64(b.was.ticks); whole && b.gap == 1 && share < 0.3 {
		surprise *= 0.6 // a count that is seldom so high may well be one higher
	}
	if hasMovedLately := bound.movedAt-b.was.since > (b.now-b.was.since)/5; hasMovedLately && b.gap <= 3*bound.recentMove {
		surprise *= 0.5
	}
	return surprise
}

// pastEdge is for a bound that the number had often been near, as a position is to the edge of its map.
func (b *breach) pastEdge() float64 {
	if b.gap <= b.was.margin() {
		return 0
	}
	bound := &b.was.bounds[b.side]
	surprise := 1.15 * math.Log10(float64(bound.neared.ticks+1))
	// A number that has come this close to a round one, from one side, is kept from passing it.
	unit := math.Pow(10, math.Floor(math.Log10(b.was.width()))-1)
	if short := math.Ceil(bound.value/unit)*unit - bound.value; short > 0 && short < unit/50 && bound.neared.isSettled() {
		surprise += 0.7
	}
	return surprise
}

// pastWhole is for a share or a percentage that rises and falls, and passes the whole for the first time.
func (b *breach) pastWhole() float64 {
	most := b.was.limit(high)
	for _, whole := range [...]float64{1, 100} {
		if b.side == high && b.was.limit(low) >= 0 && b.was.width() > whole/2 && most <= whole && most+b.gap > whole {
			return 1.1 * math.Log10(float64(b.was.ticks))
		}
	}
	return 0
}

// far is for a number that is further from all others than those are from each other.
func (b *breach) far() float64 {
	bound := &b.was.bounds[b.side]
	// Numbers on both sides of 0 are measured by their size.
	size := max(b.was.bounds[low].value, b.was.bounds[high].value)
	scale := max(min(b.was.width(), size), 0.5*math.Abs(bound.value))
	if b.gap < scale || scale == 0 {
		return 0
	}
	age := math.Log10(float64(b.now-b.was.since)) - 0.3
	evidence := 0.62*max(b.was.strength(), age) + min(math.Log10(2*b.gap/scale), 2)
	if b.was.times < 3 && b.was.since > 1 {
		evidence-- // so few numbers show no range
	}
	return capped(evidence, 2+0.7*math.Log10(b.gap/max(scale, math.Abs(bound.value))))
}

// changesSign reports whether all numbers were on the other side of 0, or at it.
func (b *breach) changesSign() bool {
	value := b.was.bounds[b.side].value
	return value <= 0 && value+b.gap > 0
}

// quiet says for how long the bound had not moved.
func (b *breach) quiet() float64 {
	ticks := max(b.now-b.was.bounds[b.side].movedAt, (b.now-b.was.since)/8, 1)
	return math.Log10(float64(ticks))
}

// usual says where the numbers were, as in "from 0 to 100".
func (e *extent) usual(show func(float64) string) string {
	least := show(e.limit(low))
	most := show(e.limit(high))
	if least == most {
		return "always " + least
	}
	return "from " + least + " to " + most
}

// beyond returns the comparison that is true beyond the breached bound, such as "> 100".
func (b *breach) beyond(literal func(float64) string) string {
	return [...]string{low: "< ", high: "> "}[b.side] + literal(b.was.limit(b.side))
}

// share returns how many of some numbers are beyond the breached bound, as a share of them.
func (b *breach) share(count int, number func(i int) float64) float64 {
	beyond := 0
	for i := range count {
		x := number(i)
		if b.side == low && x < b.was.limit(low) || b.side == high && x > b.was.limit(high) {
			beyond++
		}
	}
	return float64(beyond) / float64(count)
}

// loneliness returns a bonus for a habit that few break while many keep it. What all do at once is more often meant.
func loneliness(share float64, count int) float64 {
	switch {
	case count < 4:
		return 0
	case share > 0.5:
		return -0.2
	}
	return 0.1
}

func spreadOfNew(list []writes.Write) spread {
	p := newSpread()
	least, most := math.Inf(1), math.Inf(-1)
	for i := range list {
		if x := list[i].New.Float(); x < least || x > most {
			p.add(x, i)
			least, most = -p.values[low], p.values[high]
		}
	}
	p.count = len(list)
	return p
}

// spreadOfChanges is like spreadOfNew, for the changes. It is a loop of its own, since a call for each write would take
// longer than the rest.
func spreadOfChanges(list []writes.Write) spread {
	p := newSpread()
	least, most := math.Inf(1), math.Inf(-1)
	for i := range list {
		if x := changeOf(&list[i]); x < least || x > most {
			p.add(x, i)
			least, most = -p.values[low], p.values[high]
		}
	}
	p.count = len(list)
	return p
}
