package planted

import (
	"math"
	"slices"

	"github.com/mlange-42/ark/ecs"
)

var meadowBugs = []bug{
	{"hail-wraps-row", "Hail", 100, "hail across the east edge flattens the next row"},
	{"empty-herd", "Herding", 211, "the centre of an empty herd is 0/0"},
	{"gust-off-map", "Move", 302, "the wind is added after the position has been wrapped"},
	{"frost-sign", "Metabolism", 400, "a hard frost gives energy, where it should cost some"},
	{"endless-fever", "Disease", 502, "a countdown that steps by two passes its test for zero"},
	{"shared-genes", "Birth", 601, "a lamb whose father is dead shares its mother's slice of genes"},
	{"herd-count", "Death", 700, "a sheep that dies pregnant is still counted in its herd"},
	{"dead-prey", "Death", 800, "wolves keep their link to a sheep that died of age"},
	{"bones-stay", "Decay", 905, "a carcass that was eaten bare is never removed"},
	{"history-wrap", "Census", 1000, "the ring of counts wraps to 1, not to 0"},
}

const (
	meadowSide = 24
	yearTicks  = 240
	sheepLife  = 420
)

type season uint8

const (
	spring season = iota
	summer
	autumn
	winter
)

type (
	location struct{ X, Y float64 }
	heading  struct{ Angle, Speed float64 }
	sheep    struct {
		Energy float64
		Age    int
		Genes  []float64 // speed, appetite and wool
	}
	pregnancy struct {
		Left   int
		Father ecs.Entity
	}
	infection struct{ Left int }
	immunity  struct{}
	memberOf  struct{ ecs.RelationMarker }
	herd      struct {
		Size   int
		Centre location
	}
	wolf struct {
		Prey        ecs.Entity
		Rest, Kills int
	}
	carcass struct {
		Meat float64
		Age  int
	}

	climate struct {
		Day, StormLeft    int
		Season            season
		Temperature, Wind float64
	}
	pasture struct{ Grass []float32 }
	census  struct {
		Sheep, Births, Deaths, Next int
		History                     [64]int
	}
)

// meadow is an ecology on Ark: herds of sheep graze, breed and fall ill through the seasons, and wolves hunt them.
type meadow struct {
	dice
	bug     string
	world   *ecs.World
	climate climate
	pasture pasture
	census  census

	locations   *ecs.Map[location]
	sheep       *ecs.Map[sheep]
	pregnancies *ecs.Map[pregnancy]
	infections  *ecs.Map[infection]
	immunities  *ecs.Map[immunity]
	members     *ecs.Map[memberOf]
	herds       *ecs.Map[herd]
	carcasses   *ecs.Map[carcass]
}

func newMeadow(seed uint64, bug string) simulation {
	w := ecs.NewWorld(64)
	m := &meadow{
		dice: newDice(seed), bug: bug, world: w,
		locations: ecs.NewMap[location](w), sheep: ecs.NewMap[sheep](w), pregnancies: ecs.NewMap[pregnancy](w),
		infections: ecs.NewMap[infection](w), immunities: ecs.NewMap[immunity](w), members: ecs.NewMap[memberOf](w),
		herds: ecs.NewMap[herd](w), carcasses: ecs.NewMap[carcass](w),
	}
	ecs.AddResource(w, &m.climate)
	ecs.AddResource(w, &m.pasture)
	ecs.AddResource(w, &m.census)
	for range meadowSide * meadowSide {
		m.pasture.Grass = append(m.pasture.Grass, float32(m.between(0.3, 1)))
	}
	for _, size := range []int{40, 30, 20, 8, 3} {
		group := m.herds.NewEntity(&herd{})
		home := m.anywhere()
		for range size {
			genes := []float64{m.between(0.8, 1.2), m.between(0.8, 1.2), m.between(0.8, 1.2)}
			m.addSheep(home, group, sheep{Energy: m.between(5, 9), Age: m.IntN(250), Genes: genes})
		}
	}
	for range 5 {
		den := m.anywhere()
		ecs.NewMap3[location, heading, wolf](w).NewEntity(&den, &heading{}, &wolf{Rest: m.IntN(40)})
	}
	return simulation{w, []system{
		{"Climate", m.weather}, {"Hail", m.hail}, {"Growth", m.grow}, {"Herding", m.gather}, {"Move", m.move},
		{"Graze", m.graze}, {"Hunt", m.hunt}, {"Metabolism", m.digest}, {"Disease", m.infect}, {"Mate", m.mate},
		{"Birth", m.bear}, {"Death", m.die}, {"Decay", m.decay}, {"Census", m.count},
	}}
}

func (m *meadow) anywhere() location {
	return location{m.between(0, meadowSide), m.between(0, meadowSide)}
}

func (l location) distance(to location) float64 { return math.Hypot(to.X-l.X, to.Y-l.Y) }
func (l location) bearing(to location) float64  { return math.Atan2(to.Y-l.Y, to.X-l.X) }

func (m *meadow) addSheep(at location, group ecs.Entity, s sheep) {
	way := heading{Angle: m.between(-math.Pi, math.Pi), Speed: 0.3 * s.Genes[0]}
	ecs.NewMap4[location, heading, sheep, memberOf](m.world).NewEntity(&at, &way, &s, &memberOf{}, ecs.Rel[memberOf](group))
	m.herds.Get(group).Size++
}

func (m *meadow) weather() {
	c := &m.climate
	c.Day++
	c.Season = season(c.Day % yearTicks * 4 / yearTicks)
	usual := 11 + 11*math.Sin(2*math.Pi*float64(c.Day-30)/yearTicks)
	c.Temperature += 0.2*(usual-c.Temperature) + m.NormFloat64()
	c.Wind = 0
	if c.StormLeft > 0 {
		c.StormLeft--
		c.Wind = m.between(0.1, 0.4)
	} else if m.chance(0.006) {
		c.StormLeft = 8 + m.IntN(12)
	}
}

func (m *meadow) hail() {
	if m.climate.StormLeft == 0 || !m.chance(0.4) {
		return
	}
	left, top := m.IntN(meadowSide), m.IntN(meadowSide)
	for i := range 9 {
		x, y := left+i%3, top+i/3
		if m.bug != "hail-wraps-row" {
			x %= meadowSide
		}
		m.pasture.Grass[(y*meadowSide+x)%len(m.pasture.Grass)] *= 0.2
	}
}

func (m *meadow) grow() {
	rate := [...]float32{spring: 0.03, summer: 0.022, autumn: 0.015, winter: 0.006}[m.climate.Season]
	for i, grass := range m.pasture.Grass {
		m.pasture.Grass[i] += rate * (1 - grass)
	}
}

func (m *meadow) gather() {
	members := ecs.NewFilter3[location, heading, memberOf](m.world)
	for _, group := range arkEntities[herd](m.world) {
		h := m.herds.Get(group)
		var sum location
		count := 0.0
		for query := members.Query(ecs.Rel[memberOf](group)); query.Next(); count++ {
			at, way, _ := query.Get()
			sum.X += at.X
			sum.Y += at.Y
			way.Angle = math.Remainder(way.Angle+0.4*m.NormFloat64(), 2*math.Pi)
			if at.distance(h.Centre) > 8 && m.chance(0.2) {
				way.Angle = at.bearing(h.Centre)
			}
		}
		if count > 0 || m.bug == "empty-herd" {
			h.Centre = location{sum.X / count, sum.Y / count}
		}
	}
}

func (m *meadow) move() {
	for query := ecs.NewFilter2[location, heading](m.world).Query(); query.Next(); {
		at, way := query.Get()
		x := at.X + way.Speed*math.Cos(way.Angle) + meadowSide
		at.X = math.Mod(x+m.climate.Wind, meadowSide)
		if m.bug == "gust-off-map" && math.Mod(x, meadowSide)+m.climate.Wind >= meadowSide {
			at.X += meadowSide
		}
		at.Y = math.Mod(at.Y+way.Speed*math.Sin(way.Angle)+meadowSide, meadowSide)
	}
}

func (m *meadow) graze() {
	for query := ecs.NewFilter2[location, sheep](m.world).Query(); query.Next(); {
		at, s := query.Get()
		grass := &m.pasture.Grass[int(at.Y)*meadowSide+int(at.X)]
		bite := min(float64(*grass)*0.2*s.Genes[1], 10-s.Energy)
		*grass -= float32(bite)
		s.Energy += bite
	}
}

func (m *meadow) hunt() {
	flock := arkEntities[sheep](m.world)
	remains := arkEntities[carcass](m.world)
	for query := ecs.NewFilter3[location, heading, wolf](m.world).Query(); query.Next(); {
		at, way, w := query.Get()
		switch {
		case w.Rest > 0:
			w.Rest--
			way.Speed = 0.05
			m.scavenge(*at, remains)
		case w.Prey.IsZero():
			if len(flock) > 50 {
				w.Prey = pick(m.dice, flock)
			}
		case at.distance(*m.locations.Get(w.Prey)) < 0.5:
			if m.chance(0.5) {
				m.sheep.Get(w.Prey).Energy = 0
				w.Kills++
			}
			w.Prey = ecs.Entity{}
			w.Rest = 15 + m.IntN(25)
		default:
			*way = heading{Angle: at.bearing(*m.locations.Get(w.Prey)), Speed: 0.6}
		}
	}
}

func (m *meadow) scavenge(at location, remains []ecs.Entity) {
	for _, e := range remains {
		if at.distance(*m.locations.Get(e)) < 1 {
			c := m.carcasses.Get(e)
			c.Meat = max(0, c.Meat-0.11)
		}
	}
}

func (m *meadow) digest() {
	frost := max(0, -2-m.climate.Temperature)
	if m.bug == "frost-sign" {
		frost = -frost
	}
	for query := ecs.NewFilter1[sheep](m.world).Query(); query.Next(); {
		s := query.Get()
		s.Age++
		s.Energy -= 0.05*s.Genes[0] + 0.03*frost/s.Genes[2]
	}
}

func (m *meadow) infect() {
	flock := arkEntities[sheep](m.world)
	exposures := 0
	if m.chance(0.02) {
		exposures = 3
	}
	for _, e := range arkEntities[infection](m.world) {
		illness := m.infections.Get(e)
		illness.Left--
		if m.climate.Temperature > 21 {
			illness.Left--
		}
		m.sheep.Get(e).Energy -= 0.04
		if illness.Left == 0 || illness.Left < 0 && m.bug != "endless-fever" {
			m.infections.Remove(e)
			m.immunities.Add(e, &immunity{})
		} else if m.chance(0.06) {
			exposures++
		}
	}
	for range min(exposures, len(flock)) {
		e := pick(m.dice, flock)
		if !m.infections.Has(e) && !m.immunities.Has(e) {
			m.infections.Add(e, &infection{Left: 15 + m.IntN(15)})
		}
	}
}

func (m *meadow) mate() {
	flock := arkEntities[sheep](m.world)
	rate := [...]float64{spring: 0.02, summer: 0.008, autumn: 0.004, winter: 0.001}[m.climate.Season]
	rate *= 1.6 - float64(len(flock))/100
	for _, e := range flock {
		s := m.sheep.Get(e)
		if s.Age > 50 && s.Energy > 4 && !m.pregnancies.Has(e) && m.chance(rate) {
			m.pregnancies.Add(e, &pregnancy{Left: 20, Father: pick(m.dice, flock)})
		}
	}
}

func (m *meadow) bear() {
	for _, e := range arkEntities[pregnancy](m.world) {
		p := m.pregnancies.Get(e)
		p.Left--
		if p.Left > 0 {
			continue
		}
		mother := m.sheep.Get(e)
		mother.Energy -= 2
		genes := slices.Clone(mother.Genes)
		gene := m.IntN(len(genes))
		if m.world.Alive(p.Father) {
			genes[gene] = m.sheep.Get(p.Father).Genes[gene]
		} else if m.bug == "shared-genes" {
			genes = mother.Genes
		}
		genes[m.IntN(len(genes))] *= m.between(0.95, 1.05)
		m.pregnancies.Remove(e)
		m.addSheep(*m.locations.Get(e), m.members.GetRelation(e), sheep{Energy: 3, Genes: genes})
		m.census.Births++
	}
}

func (m *meadow) die() {
	for _, e := range arkEntities[sheep](m.world) {
		s := m.sheep.Get(e)
		old := s.Age >= sheepLife
		if s.Energy > 0 && !old {
			continue
		}
		if m.bug != "herd-count" || !m.pregnancies.Has(e) {
			m.herds.Get(m.members.GetRelation(e)).Size--
		}
		if m.bug != "dead-prey" || !old {
			m.callOff(e)
		}
		at := *m.locations.Get(e)
		m.world.RemoveEntity(e)
		ecs.NewMap2[location, carcass](m.world).NewEntity(&at, &carcass{Meat: m.between(3, 8)})
		m.census.Deaths++
	}
}

func (m *meadow) callOff(prey ecs.Entity) {
	for query := ecs.NewFilter1[wolf](m.world).Query(); query.Next(); {
		w := query.Get()
		if w.Prey == prey {
			w.Prey = ecs.Entity{}
		}
	}
}

func (m *meadow) decay() {
	for _, e := range arkEntities[carcass](m.world) {
		c := m.carcasses.Get(e)
		if c.Meat == 0 && m.bug == "bones-stay" {
			continue
		}
		c.Age++
		c.Meat *= 0.99
		if c.Age >= 40 {
			m.world.RemoveEntity(e)
		}
	}
}

func (m *meadow) count() {
	c := &m.census
	c.Sheep = len(arkEntities[sheep](m.world))
	if m.climate.Day%5 != 0 {
		return
	}
	c.History[c.Next] = c.Sheep
	c.Next = (c.Next + 1) % len(c.History)
	if c.Next == 0 && m.bug == "history-wrap" {
		c.Next = 1
	}
}
