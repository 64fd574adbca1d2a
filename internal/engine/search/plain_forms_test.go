package search

// This file adds to the plain evaluator: vectors, counts, lists, links, standard values and the
// previous tick.

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	arche "github.com/mlange-42/arche/ecs"
)

// life returns nil for an entity that has none.
func (e *record) life() *Life {
	if v := e.at("Life"); v.IsValid() {
		return v.Addr().Interface().(*Life)
	}
	return nil
}

func ofLife(text string, number func(*Life) int64) plainNumber {
	return plainNumber{text, 0, func(e *record) (exact, bool) {
		if e.life() == nil {
			return nil, false
		}
		return new(big.Float).SetInt64(number(e.life())), true
	}}
}

func plainCount(c plainCondition) plainNumber {
	return plainNumber{"count(" + c.text + ")", 0, func(e *record) (exact, bool) {
		n, known := e.world.counts[c.text]
		for i := 0; !known && i < len(e.world.records); i++ {
			if c.holds(&e.world.records[i]) {
				n++
			}
		}
		e.world.counts[c.text] = n
		return exactFloat(float64(n)), true
	}}
}

// plainVectorLength is the length of what combine makes of each coordinate of two vectors.
func plainVectorLength(text string, a, b func(*record) reflect.Value, combine func(e *record, a, b float64) (float64, bool)) plainNumber {
	return plainNumber{"len(" + text + ")", 64, func(e *record) (exact, bool) {
		sum := 0.0
		for axis := range 3 {
			if !a(e).IsValid() || !b(e).IsValid() {
				return nil, false
			}
			x, has := combine(e, a(e).Field(axis).Float(), b(e).Field(axis).Float())
			if sum += float64(x * x); !has {
				return nil, false
			}
		}
		return exactFloat(math.Sqrt(sum)), true
	}}
}

func valueAt(path string) func(*record) reflect.Value {
	return func(e *record) reflect.Value { return e.at(path) }
}

func difference(_ *record, a, b float64) (float64, bool) { return a - b, true }

func randomDerivedNumber(r *rand.Rand, depth int) plainNumber {
	inner := randomNumber(r, depth-1)
	return pick(r, []plainNumber{
		{"(-" + inner.text + ")", floatBitsOf(inner), func(e *record) (exact, bool) {
			x, has := inner.of(e)
			if x == nil || inner.floatBits == 0 && x.Sign() == 0 {
				return x, has
			}
			return wide().Neg(x), has
		}},
		plainVectorLength("Position - Bag.Path[0]", valueAt("Position"), valueAt("Bag.Path[0]"), difference),
		plainVectorLength("-Position + Bag.Path[1] * Wide.F64", valueAt("Position"), valueAt("Bag.Path[1]"), func(e *record, a, b float64) (float64, bool) {
			factor, has := plainField("Wide.F64").of(e)
			return -a + float64(b*rounded(factor)), has
		}),
		plainCount(plainCondition{"Dying", func(e *record) bool { return e.at("Dying").IsValid() }}),
		plainCount(plainCondition{"Wide.I8 > 0", func(e *record) bool { return e.at("Wide").IsValid() && e.at("Wide.I8").Int() > 0 }}),
		ofLife("Life.Fuse", func(l *Life) int64 { return int64(l.Fuse) }),
		ofLife("Life.Hits", func(l *Life) int64 { return int64(l.Hits.Load()) }),
		ofLife("(Life.Seen - Life.Born)", func(l *Life) int64 { return int64(l.Seen.Sub(l.Born)) }),
	})
}

func lifeTest(text string, holds func(*Life) bool) plainCondition {
	return plainCondition{text, func(e *record) bool { return e.life() != nil && holds(e.life()) }}
}

func randomValueTest(r *rand.Rand) plainCondition {
	op, equality := pick(r, operators), pick(r, operators[:2])
	duration, when, key, coin, host, part := pick(r, durations), pick(r, times), pick(r, keys), pick(r, coins), pick(r, hosts), pick(r, texts)
	awake := func(e *record) bool { return !e.at("Health").IsValid() || e.is("Wide.Awake", true) }
	return pick(r, []plainCondition{
		lifeTest(fmt.Sprintf("Life.Fuse %s %q", op, duration), func(l *Life) bool { return ordered(cmp.Compare(l.Fuse, must(time.ParseDuration(duration))), op) }),
		lifeTest("Life.Fuse "+op+" 5*time.Second", func(l *Life) bool { return ordered(cmp.Compare(l.Fuse, 5*time.Second), op) }),
		lifeTest(fmt.Sprintf("%q %s Life.Born", when, op), func(l *Life) bool { return ordered(must(time.Parse(time.RFC3339, when)).Compare(l.Born), op) }),
		lifeTest("Life.Born + 5*time.Second "+op+" Life.Seen", func(l *Life) bool { return ordered(l.Born.Add(5*time.Second).Compare(l.Seen), op) }),
		lifeTest(fmt.Sprintf("Life.Key %s %q", equality, strings.ToUpper(key)), func(l *Life) bool { return l.Key == keyOf(key) == (equality == "==") }),
		lifeTest(fmt.Sprintf("Life.Host %s %q", equality, host), func(l *Life) bool { return l.Host == netip.MustParseAddr(host) == (equality == "==") }),
		lifeTest("Life.Coins "+op+" "+coin, func(l *Life) bool { return l.Coins != nil && ordered(l.Coins.Cmp(bigOf(coin)), op) }),
		lifeTest(`contains(Life.Host, "10.0")`, func(l *Life) bool { return l.Host.Is4() }),
		{"contains(Bag.Name, " + strconv.Quote(part) + ")", func(e *record) bool {
			return e.at("Bag").IsValid() && strings.Contains(e.at("Bag.Name").String(), part)
		}},
		{"active", awake},
		{"pooled", func(e *record) bool { return !awake(e) }},
		{"has(Furious)\n\n", (*record).furious},
	})
}

func randomListTest(r *rand.Rand) plainCondition {
	ofLinks := func(text string, holds func(l *Life, alive, dangling func(arche.Entity) bool) bool) plainCondition {
		return plainCondition{text, func(e *record) bool {
			alive := func(link arche.Entity) bool { return e.world.find(link) != nil }
			return e.life() != nil && holds(e.life(), alive, func(link arche.Entity) bool { return !link.IsZero() && !alive(link) })
		}}
	}
	type test = func(arche.Entity) bool
	if r.IntN(2) == 0 {
		return pick(r, []plainCondition{
			ofLinks("alive(Life.Friend)", func(l *Life, alive, _ test) bool { return alive(l.Friend) }),
			ofLinks("dangling(Life.Friend)", func(l *Life, _, dangling test) bool { return dangling(l.Friend) }),
			ofLinks("dangling(Life.Squad)", func(l *Life, _, dangling test) bool { return slices.ContainsFunc(l.Squad, dangling) }),
			ofLinks("dangling(Life)", func(l *Life, _, dangling test) bool {
				return dangling(l.Friend) || slices.ContainsFunc(l.Squad, dangling)
			}),
			ofLinks("alive(Life.Squad)", func(l *Life, alive, _ test) bool {
				return len(l.Squad) > 0 && !slices.ContainsFunc(l.Squad, func(link arche.Entity) bool { return !alive(link) })
			}),
			lifeTest("Life.Friend != none", func(l *Life) bool { return !l.Friend.IsZero() }),
			lifeTest("any(Life.Squad, it == Life.Friend)", func(l *Life) bool { return slices.Contains(l.Squad, l.Friend) }),
		})
	}
	x := plainField("it.X")
	x.floatBits = 32
	inner := plainComparison(r, x, randomNumber(r, 1))
	for !strings.Contains(inner.text, "it.X") {
		inner = plainComparison(r, x, x)
	}
	return plainCondition{"any(Bag.Path, " + inner.text + ")", func(e *record) bool {
		defer delete(e.components, "it")
		for i, path := 0, e.at("Bag.Path"); path.IsValid() && i < path.Len(); i++ {
			if e.components["it"] = path.Index(i); inner.holds(e) {
				return true
			}
		}
		return false
	}}
}

var (
	counts        = regexp.MustCompile(`count\([^,)]*\)|(sum|mean|min|max)\((Wide|Health|Team)[^)]*\)|entity \d+\.\d+\.\w+`)
	aboutEntities = regexp.MustCompile(`Depot|ChildOf|self|links|dangling|Health|Position|Bag|Wide|Identity|Team|Tail|Life|Dying|Furious|active|pooled`)
)

// isOfWorld reports whether an expression of the present tick reads nothing of an entity.
func isOfWorld(text string) bool {
	return !aboutEntities.MatchString(counts.ReplaceAllString(text, ""))
}

func plainPrev(n plainNumber) plainNumber {
	return plainNumber{"prev(" + n.text + ")", n.floatBits, func(e *record) (exact, bool) { return stored(n).of(e.before) }}
}

func randomLookBack(r *rand.Rand) plainCondition {
	n, c := randomNumber(r, 1), randomCondition(r, r.IntN(2))
	hadOne := func(e *record) bool { return !e.isNew || isOfWorld(c.text) }
	has := func(e *record) bool { return e.at("Life").IsValid() }
	bothLives := func(text string, holds func(now, was *Life) bool) plainCondition {
		return plainCondition{text, func(e *record) bool { return has(e) && has(e.before) && holds(e.life(), e.before.life()) }}
	}
	op := pick(r, operators)
	moved := plainVectorLength("Position - prev(Position)", valueAt("Position"), func(e *record) reflect.Value { return e.before.at("Position") }, difference)
	return pick(r, []plainCondition{
		plainComparison(r, plainPrev(n), n),
		plainComparison(r, plainPrev(n), plainPrev(randomNumber(r, 0))),
		plainComparison(r, moved, n),
		{"prev(" + c.text + ")", func(e *record) bool { return hadOne(e) && c.holds(e.before) }},
		{"changed(" + c.text + ")", func(e *record) bool { return hadOne(e) && c.holds(e) != c.holds(e.before) }},
		{"added(" + c.text + ")", func(e *record) bool { return c.holds(e) && (!hadOne(e) || !c.holds(e.before)) }},
		{"removed(" + c.text + ")", func(e *record) bool { return !c.holds(e) && hadOne(e) && c.holds(e.before) }},
		{"added(Life)", func(e *record) bool { return has(e) && !has(e.before) }},
		{"removed(Life)", func(e *record) bool { return !has(e) && has(e.before) }},
		plainComparison(r, plainCount(plainCondition{"added(Life)", func(e *record) bool { return has(e) && !has(e.before) }}), n),
		bothLives("Life.Born "+op+" prev(Life.Born)", func(now, was *Life) bool { return ordered(now.Born.Compare(was.Born), op) }),
		bothLives("changed(Life.Born)", func(now, was *Life) bool { return !now.Born.Equal(was.Born) }),
		bothLives("(changed(Life.Key) || changed(Life.Hits))", func(now, was *Life) bool { return now.Key != was.Key || now.Hits.Load() != was.Hits.Load() }),
		bothLives("changed(Life.Coins)", func(now, was *Life) bool { return now.Coins.String() != was.Coins.String() }),
		bothLives("changed(Life.Host)", func(now, was *Life) bool { return now.Host != was.Host }),
		bothLives("changed(Life.Squad)", func(now, was *Life) bool { return !slices.Equal(now.Squad, was.Squad) }),
		bothLives("prev(Life.Host) == Life.Host && Life.Key != prev(Life.Key)", func(now, was *Life) bool { return now.Host == was.Host && now.Key != was.Key }),
	})
}
