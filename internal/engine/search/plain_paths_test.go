package search

// This file adds to the plain evaluator: keys of maps, computed indices, interfaces, the targets of links, named
// entities, and totals.

import (
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"

	arche "github.com/mlange-42/arche/ecs"
)

// depot returns nil for an entity that has none.
func (e *record) depot() *Depot {
	if v := e.at("Depot"); v.IsValid() {
		return v.Addr().Interface().(*Depot)
	}
	return nil
}

func exactInt[T ~int | ~int16 | ~int32 | ~int64](n T) exact { return new(big.Float).SetInt64(int64(n)) }

func ofDepot(text string, floatBits int, number func(*Depot) (exact, bool)) plainNumber {
	return plainNumber{text, floatBits, func(e *record) (exact, bool) {
		if e.depot() == nil {
			return nil, false
		}
		return number(e.depot())
	}}
}

// A plainLink leads from one record to the entity of another, or reports that there is no such link.
type plainLink struct {
	text string
	of   func(*record) (arche.Entity, bool)
}

var (
	friend = plainLink{"Life.Friend", func(e *record) (arche.Entity, bool) {
		if e.life() == nil {
			return arche.Entity{}, false
		}
		return e.life().Friend, true
	}}
	parent = plainLink{"ChildOf", func(e *record) (arche.Entity, bool) { return e.parent, e.at("ChildOf").IsValid() }}
	post   = plainLink{"Depot.Plan.Post", func(e *record) (arche.Entity, bool) {
		if e.depot() == nil {
			return arche.Entity{}, false
		}
		if guard, ok := e.depot().Plan.(*Guard); ok && guard != nil {
			return guard.Post, true
		}
		return arche.Entity{}, false
	}}
	itself = plainLink{"self", func(e *record) (arche.Entity, bool) { return e.entity, !e.entity.IsZero() }}
)

// target returns the record that a link leads to, or nil.
func (l plainLink) target(e *record) *record {
	if entity, has := l.of(e); has {
		return e.world.find(entity)
	}
	return nil
}

func (l plainLink) then(next plainLink) plainLink {
	return plainLink{l.text + "." + next.text, func(e *record) (arche.Entity, bool) {
		if target := l.target(e); target != nil {
			return next.of(target)
		}
		return arche.Entity{}, false
	}}
}

// nthEntity is an entity by its index. A random world makes its entities in order, and later ones may be dead.
func nthEntity(index int) plainLink {
	var entity arche.Entity
	if err := entity.UnmarshalJSON(fmt.Appendf(nil, "[%d,0]", index)); err != nil {
		panic(err)
	}
	return plainLink{fmt.Sprintf("entity %d.0", index), func(*record) (arche.Entity, bool) { return entity, true }}
}

func randomLink(r *rand.Rand) plainLink {
	links := []plainLink{friend, parent, post}
	if r.IntN(4) == 0 {
		return pick(r, links).then(pick(r, links))
	}
	return pick(r, links)
}

func (l plainLink) number(n plainNumber) plainNumber {
	return plainNumber{l.text + "." + n.text, n.floatBits, func(e *record) (exact, bool) {
		if target := l.target(e); target != nil {
			return n.of(target)
		}
		return nil, false
	}}
}

type plainTotal struct {
	value exact
	has   bool
}

// totalOf is sum, mean, min or max of some numbers. It rounds only once, so a sum must be of integers.
func totalOf(function string, values []exact) (exact, bool) {
	sum := wide()
	for _, x := range values {
		if x == nil {
			return nil, true
		}
		if function == "sum" || function == "mean" {
			sum.Add(sum, x)
		}
	}
	switch {
	case function == "sum":
		_, accuracy := sum.Int64()
		return sum, accuracy == big.Exact
	case len(values) == 0:
		return nil, false
	case function == "mean":
		return exactFloat(rounded(sum) / float64(len(values))), true
	case function == "min":
		return slices.MinFunc(values, exact.Cmp), true
	}
	return slices.MaxFunc(values, exact.Cmp), true
}

func floatBitsOfTotal(function string, floatBits int) int {
	if function == "mean" {
		return 64
	}
	return floatBits
}

func randomEntityTotal(r *rand.Rand) plainNumber {
	function := pick(r, []string{"sum", "mean", "min", "max"})
	paths := []string{"Wide.I8", "Wide.U32", "Wide.I32", "Team.Index"}
	switch function {
	case "sum":
		paths = append(paths, "Wide.I64")
	case "min", "max":
		paths = append(paths, "Wide.I64", "Wide.U64", "Health.Max", "Wide.F64")
	}
	term := plainField(pick(r, paths))
	where := pick(r, []plainCondition{
		{"", func(*record) bool { return true }},
		{" where Dying", func(e *record) bool { return e.at("Dying").IsValid() }},
		{" where Team.Index == 3 || Health.Max == 1", func(e *record) bool { return e.is("Team.Index", int8(3)) || e.is("Health.Max", float32(1)) }},
		{" where false", func(*record) bool { return false }},
	})
	text := function + "(" + term.text + where.text + ")"
	return plainNumber{text, floatBitsOfTotal(function, term.floatBits), func(e *record) (exact, bool) {
		if total, known := e.world.totals[text]; known {
			return total.value, total.has
		}
		var values []exact
		for i := range e.world.records {
			if x, has := term.of(&e.world.records[i]); has && where.holds(&e.world.records[i]) {
				values = append(values, x)
			}
		}
		value, has := totalOf(function, values)
		e.world.totals[text] = plainTotal{value, has}
		return value, has
	}}
}

func randomListTotal(r *rand.Rand) plainNumber {
	function := pick(r, []string{"sum", "mean", "min", "max"})
	over := func(arguments string, terms func(*Depot) []exact) plainNumber {
		return ofDepot(function+"("+arguments+")", floatBitsOfTotal(function, 0), func(d *Depot) (exact, bool) { return totalOf(function, terms(d)) })
	}
	return pick(r, []plainNumber{
		over("Depot.Goods", func(d *Depot) (terms []exact) {
			for _, n := range d.Goods {
				terms = append(terms, exactInt(n))
			}
			return terms
		}),
		over("Depot.Grid", func(d *Depot) (terms []exact) {
			for _, n := range slices.Concat(d.Grid...) {
				terms = append(terms, exactInt(n))
			}
			return terms
		}),
		over("Depot.Grid, it[1] * Depot.Slot where len(it) < 9", func(d *Depot) (terms []exact) {
			for _, row := range d.Grid {
				if len(row) > 1 && len(row) < 9 {
					terms = append(terms, exactInt(int(row[1])*int(d.Slot)))
				}
			}
			return terms
		}),
		ofDepot("count(Depot.Grid, sum(it) > Depot.Slot)", 0, func(d *Depot) (exact, bool) {
			count := 0
			for _, row := range d.Grid {
				sum := 0
				for _, n := range row {
					sum += int(n)
				}
				if sum > int(d.Slot) {
					count++
				}
			}
			return exactInt(count), true
		}),
	})
}

func randomDepotNumber(r *rand.Rand) plainNumber {
	key := pick(r, texts)
	return pick(r, []plainNumber{
		ofDepot(fmt.Sprintf("Depot.Goods[%q]", key), 0, func(d *Depot) (exact, bool) { return exactInt(d.Goods[key]), true }),
		ofDepot("Depot.Goods[Depot.Name]", 0, func(d *Depot) (exact, bool) { return exactInt(d.Goods[d.Name]), true }),
		ofDepot("Depot.Prices[-1]", 32, func(d *Depot) (exact, bool) { return exactFloat(float64(d.Prices[-1])), true }),
		ofDepot("Depot.Prices[Depot.Slot + 65536]", 32, func(*Depot) (exact, bool) { return exactFloat(0), true }),
		ofDepot("Depot.Prices[Depot.Slot]", 32, func(d *Depot) (exact, bool) { return exactFloat(float64(d.Prices[int16(d.Slot)])), true }),
		ofDepot("Depot.Grid[Depot.Slot][len(Depot.Goods) % 2]", 0, func(d *Depot) (exact, bool) {
			if d.Slot < 0 || int(d.Slot) >= len(d.Grid) || len(d.Goods)%2 >= len(d.Grid[d.Slot]) {
				return nil, false
			}
			return exactInt(d.Grid[d.Slot][len(d.Goods)%2]), true
		}),
		ofDepot("int(Depot.Slot / 2)", 0, func(d *Depot) (exact, bool) { return exactInt(int(d.Slot) / 2), true }),
		ofDepot("Depot.Plan.Load", 0, func(d *Depot) (exact, bool) {
			if guard, ok := d.Plan.(*Guard); ok && guard != nil {
				return exactInt(guard.Load), true
			}
			haul, ok := d.Plan.(Haul)
			return exactInt(haul.Load), ok
		}),
		ofDepot("Depot.Plan.(Haul).Load", 0, func(d *Depot) (exact, bool) {
			haul, ok := d.Plan.(Haul)
			return exactInt(haul.Load), ok
		}),
		ofDepot("abs(Depot.Note)", 64, func(d *Depot) (exact, bool) {
			switch n := d.Note.(type) {
			case uint8:
				return exactInt(int(n)), true
			case int32:
				return exactInt(-n), true
			case float64:
				return exactFloat(max(n, -n)), true
			}
			return nil, false
		}),
	})
}

func randomPathNumber(r *rand.Rand, depth int) plainNumber {
	ofTarget := plainField(pick(r, []string{"Health.Max", "Wide.I64", "Wide.U8", "Bag.Path[1].X"}))
	switch choice := r.IntN(7); {
	case choice == 0:
		return randomEntityTotal(r)
	case choice == 1:
		return randomListTotal(r)
	case choice == 2:
		return randomLink(r).number(ofTarget)
	case choice == 3 && depth > 0:
		return nthEntity(1 + r.IntN(200)).number(ofTarget)
	}
	return randomDepotNumber(r)
}

// allLinks returns the links in all components of an entity.
func (e *record) allLinks() (links []arche.Entity) {
	for _, link := range []plainLink{friend, parent, post} {
		if entity, has := link.of(e); has {
			links = append(links, entity)
		}
	}
	if e.life() != nil {
		links = append(links, e.life().Squad...)
	}
	return links
}

func randomPathTest(r *rand.Rand) plainCondition {
	link, other := randomLink(r), pick(r, []plainLink{randomLink(r), itself, nthEntity(1)})
	op, key := pick(r, operators[:2]), pick(r, texts)
	first, _ := nthEntity(1).of(nil)
	ofDepot := func(text string, holds func(*Depot) bool) plainCondition {
		return plainCondition{text, func(e *record) bool { return e.depot() != nil && holds(e.depot()) }}
	}
	return pick(r, []plainCondition{
		{link.text + " " + op + " " + other.text, func(e *record) bool {
			a, hasA := link.of(e)
			b, hasB := other.of(e)
			return hasA && hasB && (a == b) == (op == "==")
		}},
		{link.text + " == 1.0", func(e *record) bool {
			a, has := link.of(e)
			return has && a == first
		}},
		{"has(" + link.text + ".Dying)", func(e *record) bool { return link.target(e) != nil && link.target(e).at("Dying").IsValid() }},
		{"alive(" + link.text + ")", func(e *record) bool { return link.target(e) != nil }},
		{"links(entity 1.0)", func(e *record) bool { return slices.Contains(e.allLinks(), first) }},
		{"links(Life.Squad, 1.0)", func(e *record) bool { return e.life() != nil && slices.Contains(e.life().Squad, first) }},
		{"dangling()", func(e *record) bool {
			return slices.ContainsFunc(e.allLinks(), func(link arche.Entity) bool { return !link.IsZero() && e.world.find(link) == nil })
		}},
		{"any(Life.Squad, it.Team.Index == Team.Index)", func(e *record) bool {
			return e.life() != nil && e.at("Team").IsValid() && slices.ContainsFunc(e.life().Squad, func(link arche.Entity) bool {
				return e.world.find(link) != nil && e.world.find(link).is("Team.Index", e.at("Team.Index").Interface())
			})
		}},
		ofDepot(fmt.Sprintf("has(Depot.Goods[%q])", key), func(d *Depot) bool {
			_, has := d.Goods[key]
			return has
		}),
		ofDepot("has(Depot.Plan.(Rest))", func(d *Depot) bool { return d.Plan == Rest{} }),
		ofDepot("Depot.Plan == nil", func(d *Depot) bool { return d.Plan == nil }),
		ofDepot("any(Depot.Goods, it<-1)", func(d *Depot) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(d.Goods)), func(n int32) bool { return n < -1 })
		}),
		ofDepot("(Depot.Slot > 0) == (len(Depot.Grid) > 1) && has(Depot)", func(d *Depot) bool { return (d.Slot > 0) == (len(d.Grid) > 1) }),
	})
}
