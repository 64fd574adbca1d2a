package planted

import (
	"maps"
	"slices"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

var factoryBugs = []bug{
	{"cloud-unclamped", "Shift", 100, "the cloud cover is not clamped at 1"},
	{"load-accumulates", "Fuses", 201, "the load of a tripped circuit is not reset before it is summed again"},
	{"battery-in-minutes", "Power", 313, "a shortfall in kilowatts is taken from the battery as kilowatt hours"},
	{"nothing-by-nothing", "Power", 400, "with no supply and no demand, the satisfaction is 0/0"},
	{"seam-underflows", "Mine", 500, "a double scoop from a seam with one ore left wraps an unsigned count"},
	{"belt-overfull", "Mine", 601, "a drill puts one more item on a full belt"},
	{"item-copied", "Convey", 701, "an item that a machine throws out as scrap also stays on the belt"},
	{"progress-kept", "Assemble", 804, "a spoiled batch leaves its progress for the next one"},
	{"blocked-for-ever", "Assemble", 900, "a machine that was blocked does not go back to idle when its belt has room"},
	{"fan-heats", "Cool", 1001, "the emergency fan has the wrong sign"},
	{"boost-stays", "Cool", 1100, "a boost that runs out during a fault is never removed"},
	{"two-tickets", "Wear", 1200, "a machine that is both hot and worn is put on the repair list twice"},
	{"ticket-skipped", "Assign", 1300, "removal from the repair list while iterating skips the next ticket"},
	{"claim-kept", "Repair", 1400, "a robot that leaves to recharge does not give its job back"},
	{"delivered-overwritten", "Ship", 1542, "a third shipment replaces the delivered count, where it should add to it"},
	{"crates-leak", "Contracts", 1607, "the crates of a contract that expires are never removed"},
	{"penalty-paid-to-us", "Contracts", 1701, "the penalty for a late rush order is added to the cash"},
	{"shared-recipe", "Retool", 1800, "a lean recipe is made by editing the catalogue's own map"},
	{"belt-to-nowhere", "Replace", 1900, "the belt that feeds a replaced assembler keeps its link to the old one"},
	{"serial-stays", "Replace", 2006, "a machine that is replaced while boosted stays in the index of serial numbers"},
}

const (
	shiftTicks  = 120
	beltLength  = 6
	beltRoom    = 7
	hopperRoom  = 8
	batterySize = 40 // kilowatt hours; a tick is a minute
)

var products = []string{"gear", "pipe", "motor"}

type machineState uint8

const (
	machineIdle machineState = iota
	machineWorking
	machineBlocked
)

type robotState uint8

const (
	robotDocked robotState = iota
	robotDriving
	robotMending
	robotCharging
)

type (
	recipe struct {
		Makes string
		Needs map[string]int
		Time  float32
	}
	drill struct {
		Seam     uint16
		Progress float32
		Out      ecs.Entity
	}
	beltItem struct {
		Part string
		At   float32
	}
	belt struct {
		Items []beltItem
		To    ecs.Entity // zero for the stockroom
	}
	machine struct {
		Serial, Made int
		State        machineState
		Recipe       recipe
		Progress     float32
		Hopper       map[string]int
		In, Out      ecs.Entity
	}
	upkeep struct {
		Heat, Wear float64
		Repairs    int
	}
	wiredTo struct{ ecs.Relation }
	circuit struct {
		Load, Rating float64
		Tripped      int
	}
	boost struct{ Left int }
	fault struct {
		Work  int
		Robot ecs.Entity
	}
	robot struct {
		State    robotState
		Job      ecs.Entity
		Distance int
		Charge   float32
	}
	contract struct {
		Part                          string
		Wanted, Delivered, Due, Price int
		Rush                          bool
		Crates                        []ecs.Entity
	}
	crate struct {
		For   ecs.Entity
		Count int
	}

	shift struct {
		Minute, Outage int
		Night          bool
		Cloud          float64
	}
	powerGrid struct{ Supply, Demand, Battery, Satisfaction float64 }
	stockroom struct {
		Parts       map[string]int
		Scrap, Cash int
	}
	workshop struct {
		Catalogue  map[string]recipe
		BySerial   map[int]ecs.Entity
		LastSerial int
		Tickets    []ecs.Entity
	}
)

// factory is a production plant on Arche: drills feed smelters and assemblers over belts, robots mend what breaks, and
// the products are shipped against contracts.
type factory struct {
	dice
	retained
	bug      string
	world    *ecs.World
	shift    shift
	grid     powerGrid
	stock    stockroom
	workshop workshop

	belts     generic.Map[belt]
	machines  generic.Map[machine]
	upkeeps   generic.Map[upkeep]
	wires     generic.Map[wiredTo]
	circuits  generic.Map[circuit]
	boosts    generic.Map[boost]
	faults    generic.Map[fault]
	robots    generic.Map[robot]
	contracts generic.Map[contract]
}

func newFactory(seed uint64, bug string) simulation {
	plant := ecs.NewWorld()
	w := &plant
	f := &factory{
		dice: newDice(seed), bug: bug, world: w,
		shift: shift{Cloud: 0.4}, grid: powerGrid{Battery: batterySize}, stock: stockroom{Parts: map[string]int{}, Cash: 800},
		belts: generic.NewMap[belt](w), machines: generic.NewMap[machine](w), upkeeps: generic.NewMap[upkeep](w),
		wires: generic.NewMap[wiredTo](w), circuits: generic.NewMap[circuit](w), boosts: generic.NewMap[boost](w),
		faults: generic.NewMap[fault](w), robots: generic.NewMap[robot](w), contracts: generic.NewMap[contract](w),
	}
	f.workshop.BySerial = map[int]ecs.Entity{}
	f.workshop.Catalogue = map[string]recipe{
		"plate": {"plate", map[string]int{"ore": 2}, 4},
		"gear":  {"gear", map[string]int{"plate": 2}, 9},
		"pipe":  {"pipe", map[string]int{"plate": 1}, 4},
		"motor": {"motor", map[string]int{"plate": 3}, 14},
	}
	ecs.AddResource(w, &f.shift)
	ecs.AddResource(w, &f.grid)
	ecs.AddResource(w, &f.stock)
	ecs.AddResource(w, &f.workshop)
	circuits := generic.NewMap1[circuit](w)
	robots := generic.NewMap1[robot](w)
	for range 3 {
		fuse := circuits.NewWith(&circuit{Rating: f.between(30, 35)})
		for _, product := range products {
			f.addLine(product, fuse)
		}
		robots.NewWith(&robot{Charge: 1})
	}
	return simulation{w, []system{
		{"Shift", f.advance}, {"Fuses", f.meter}, {"Power", f.supply}, {"Mine", f.mine}, {"Convey", f.convey},
		{"Assemble", f.assemble}, {"Cool", f.cool}, {"Wear", f.wear}, {"Assign", f.assign}, {"Repair", f.repair},
		{"Ship", f.ship}, {"Contracts", f.settle}, {"Sales", f.sell}, {"Retool", f.retool}, {"Replace", f.replace},
	}}
}

func (f *factory) addLine(product string, fuse ecs.Entity) {
	belts := generic.NewMap1[belt](f.world)
	ore := belts.New()
	plates := belts.New()
	finished := belts.New()
	drills := generic.NewMap1[drill](f.world)
	drills.NewWith(&drill{Seam: uint16(90 + f.IntN(200)), Out: ore})
	f.belts.Get(ore).To = f.addMachine("plate", ore, plates, fuse)
	f.belts.Get(plates).To = f.addMachine(product, plates, finished, fuse)
}

func (f *factory) addMachine(product string, in, out, fuse ecs.Entity) ecs.Entity {
	f.workshop.LastSerial++
	m := machine{Serial: f.workshop.LastSerial, Recipe: f.workshop.Catalogue[product], Hopper: map[string]int{}, In: in, Out: out}
	m.Recipe.Needs = maps.Clone(m.Recipe.Needs)
	f.keep(m.Recipe.Needs, m.Hopper)
	machines := generic.NewMap3[machine, upkeep, wiredTo](f.world, generic.T[wiredTo]())
	e := machines.NewWith(&m, &upkeep{Heat: 20, Wear: f.between(0, 0.4)}, &wiredTo{}, fuse)
	f.workshop.BySerial[m.Serial] = e
	return e
}

// pace is how fast a machine runs, where 1 is its rated speed.
func (f *factory) pace(e ecs.Entity) float64 {
	if f.faults.Has(e) || f.circuits.Get(f.wires.GetRelation(e)).Tripped > 0 {
		return 0
	}
	if f.boosts.Has(e) {
		return 1.5 * f.grid.Satisfaction
	}
	return f.grid.Satisfaction
}

func (f *factory) advance() {
	s := &f.shift
	s.Minute++
	s.Night = s.Minute/shiftTicks%3 == 2
	s.Cloud = max(0, s.Cloud+0.03*f.NormFloat64())
	if f.bug != "cloud-unclamped" {
		s.Cloud = min(1, s.Cloud)
	}
	if s.Outage > 0 {
		s.Outage--
	} else if f.chance(0.004) {
		s.Outage = 10 + f.IntN(30)
	}
}

func (f *factory) meter() {
	fuses := archeEntities[circuit](f.world)
	for _, e := range fuses {
		c := f.circuits.Get(e)
		if c.Tripped == 0 || f.bug != "load-accumulates" {
			c.Load = 0
		}
		c.Tripped = max(0, c.Tripped-1)
	}
	for _, e := range archeEntities[machine](f.world) {
		if f.machines.Get(e).State != machineWorking || f.faults.Has(e) {
			continue
		}
		draw := f.between(4, 5)
		if f.boosts.Has(e) {
			draw *= 2
		}
		f.circuits.Get(f.wires.GetRelation(e)).Load += draw
	}
	for _, e := range fuses {
		c := f.circuits.Get(e)
		if c.Load > c.Rating && c.Tripped == 0 && f.chance(0.2) {
			c.Tripped = 4 + f.IntN(5)
		}
	}
}

func (f *factory) supply() {
	g := &f.grid
	g.Demand = 0
	for _, e := range archeEntities[circuit](f.world) {
		c := f.circuits.Get(e)
		if c.Tripped == 0 {
			g.Demand += c.Load
		}
	}
	g.Supply = 0
	if !f.shift.Night {
		g.Supply = 40 * (1 - f.shift.Cloud)
	}
	if f.shift.Outage == 0 {
		g.Supply += 95
	} else if f.shift.Night {
		g.Demand = 0 // the night crew shuts the plant down in an outage
	}
	surplus := g.Supply - g.Demand
	if surplus < 0 && g.Battery > 0 {
		g.Supply = g.Demand
	}
	if surplus >= 0 || f.bug != "battery-in-minutes" {
		surplus /= 60
	}
	g.Battery = min(batterySize, max(0, g.Battery+surplus))
	g.Satisfaction = 0
	if g.Supply > 0 || f.bug == "nothing-by-nothing" {
		g.Satisfaction = min(1, g.Supply/g.Demand)
	}
}

func (f *factory) mine() {
	room := beltRoom
	if f.bug == "belt-overfull" {
		room++
	}
	query := generic.NewFilter1[drill]().Query(f.world)
	for query.Next() {
		d := query.Get()
		if d.Seam == 0 {
			if f.chance(0.08) {
				d.Seam = uint16(60 + f.IntN(120))
			}
			continue
		}
		d.Progress = min(1, d.Progress+float32(f.grid.Satisfaction*f.between(0.25, 0.5)))
		out := f.belts.Get(d.Out)
		if d.Progress < 1 || len(out.Items) >= room {
			continue
		}
		d.Progress = 0
		scoop := uint16(1 + f.IntN(2))
		if f.bug != "seam-underflows" {
			scoop = min(scoop, d.Seam)
		}
		d.Seam -= scoop
		part := "ore"
		if f.chance(0.003) {
			part = "rock"
		}
		out.Items = append(out.Items, beltItem{Part: part})
	}
}

func (f *factory) convey() {
	query := generic.NewFilter1[belt]().Query(f.world)
	for query.Next() {
		b := query.Get()
		limit := float32(beltLength)
		for i := range b.Items {
			b.Items[i].At = max(0, min(limit, b.Items[i].At+0.7))
			limit = b.Items[i].At - 0.5
		}
		if len(b.Items) > 0 && b.Items[0].At == beltLength && f.handOver(b.Items[0].Part, b.To) {
			b.Items = slices.Delete(b.Items, 0, 1)
		}
	}
}

// handOver offers a part to the end of a belt, and reports whether it was taken.
func (f *factory) handOver(part string, to ecs.Entity) bool {
	if to.IsZero() {
		f.stock.Parts[part]++
		return true
	}
	m := f.machines.Get(to)
	if m.Recipe.Needs[part] == 0 {
		f.stock.Scrap++
		return f.bug != "item-copied"
	}
	if m.Hopper[part] >= hopperRoom {
		return false
	}
	m.Hopper[part]++
	return true
}

func (m *machine) start() {
	for part, count := range m.Recipe.Needs {
		if m.Hopper[part] < count {
			return
		}
	}
	for part, count := range m.Recipe.Needs {
		m.Hopper[part] -= count
	}
	m.State = machineWorking
}

func (f *factory) assemble() {
	for _, e := range archeEntities[machine](f.world) {
		m := f.machines.Get(e)
		out := f.belts.Get(m.Out)
		if m.State == machineIdle {
			m.start()
		}
		if m.State == machineWorking {
			m.Progress += float32(f.pace(e)) / m.Recipe.Time
		}
		if m.Progress < 1 {
			continue
		}
		if len(out.Items) >= beltRoom {
			m.State = machineBlocked
			continue
		}
		if m.State != machineBlocked || f.bug != "blocked-for-ever" {
			m.State = machineIdle
		}
		if f.chance(0.01 * f.upkeeps.Get(e).Wear) {
			f.stock.Scrap++
			if f.bug != "progress-kept" {
				m.Progress = 0
			}
			continue
		}
		m.Progress = 0
		m.Made++
		out.Items = append(out.Items, beltItem{Part: m.Recipe.Makes})
	}
}

func (f *factory) cool() {
	boosts := generic.NewMap1[boost](f.world)
	for _, e := range archeEntities[machine](f.world) {
		u := f.upkeeps.Get(e)
		if f.machines.Get(e).State == machineWorking {
			pace := f.pace(e)
			u.Heat += pace * pace * f.between(1.5, 3)
		}
		u.Heat -= 0.04 * (u.Heat - 20)
		fan := 0.0
		if u.Heat > 85 {
			fan = 1.5
		}
		if f.bug == "fan-heats" {
			fan = -fan
		}
		u.Heat -= fan
		if !f.boosts.Has(e) {
			continue
		}
		b := f.boosts.Get(e)
		b.Left--
		if b.Left == 0 && (f.bug != "boost-stays" || !f.faults.Has(e)) {
			boosts.Remove(e)
		}
	}
}

func (f *factory) wear() {
	faults := generic.NewMap1[fault](f.world)
	for _, e := range archeEntities[machine](f.world) {
		if f.machines.Get(e).State != machineWorking || f.faults.Has(e) {
			continue
		}
		u := f.upkeeps.Get(e)
		u.Wear += f.between(0, 0.0001) * u.Heat
		hot := u.Heat > 78
		worn := u.Wear > 0.7
		if !hot && !worn || !f.chance(0.03) {
			continue
		}
		faults.Assign(e, &fault{Work: 8 + f.IntN(14)})
		f.workshop.Tickets = append(f.workshop.Tickets, e)
		if hot && worn && f.bug == "two-tickets" {
			f.workshop.Tickets = append(f.workshop.Tickets, e)
		}
	}
}

func (f *factory) assign() {
	if f.shift.Minute%4 != 0 {
		return
	}
	shop := &f.workshop
	robots := archeEntities[robot](f.world)
	for i := 0; i < len(shop.Tickets); i++ {
		free := slices.IndexFunc(robots, func(e ecs.Entity) bool { return f.robots.Get(e).State == robotDocked })
		if free < 0 {
			return
		}
		job := shop.Tickets[i]
		shop.Tickets = slices.Delete(shop.Tickets, i, i+1)
		if f.bug != "ticket-skipped" {
			i--
		}
		if !f.faults.Has(job) {
			continue
		}
		r := f.robots.Get(robots[free])
		r.State = robotDriving
		r.Job = job
		r.Distance = 3 + f.IntN(8)
		f.faults.Get(job).Robot = robots[free]
	}
}

func (f *factory) repair() {
	for _, e := range archeEntities[robot](f.world) {
		r := f.robots.Get(e)
		switch r.State {
		case robotCharging:
			r.Charge = min(1, r.Charge+0.06)
			if r.Charge == 1 {
				r.State = robotDocked
			}
		case robotDriving:
			r.Charge -= 0.005
			r.Distance--
			if r.Distance == 0 {
				r.State = robotMending
			}
		case robotMending:
			r.Charge -= 0.012
			f.mend(r)
		}
	}
}

func (f *factory) mend(r *robot) {
	if !f.faults.Has(r.Job) {
		*r = robot{Charge: r.Charge}
		return
	}
	job := f.faults.Get(r.Job)
	job.Work--
	if job.Work <= 0 {
		u := f.upkeeps.Get(r.Job)
		u.Wear *= 0.2
		u.Repairs++
		faults := generic.NewMap1[fault](f.world)
		faults.Remove(r.Job)
		*r = robot{Charge: r.Charge}
	} else if r.Charge < 0.15 {
		if f.bug != "claim-kept" {
			job.Robot = ecs.Entity{}
			f.workshop.Tickets = append(f.workshop.Tickets, r.Job)
		}
		*r = robot{State: robotCharging, Charge: r.Charge}
	}
}

func (f *factory) ship() {
	if f.shift.Minute%20 != 0 {
		return
	}
	crates := generic.NewMap1[crate](f.world)
	for _, e := range archeEntities[contract](f.world) {
		c := f.contracts.Get(e)
		count := min(12, c.Wanted-c.Delivered, f.stock.Parts[c.Part])
		if count == 0 {
			continue
		}
		f.stock.Parts[c.Part] -= count
		if len(c.Crates) == 2 && f.bug == "delivered-overwritten" {
			c.Delivered = count
		} else {
			c.Delivered += count
		}
		c.Crates = append(c.Crates, crates.NewWith(&crate{For: e, Count: count}))
		f.keep(c.Crates)
	}
}

func (f *factory) settle() {
	for _, e := range archeEntities[contract](f.world) {
		c := f.contracts.Get(e)
		missing := c.Wanted - c.Delivered
		if missing > 0 && f.shift.Minute < c.Due {
			continue
		}
		penalty := 2 * missing
		if c.Rush {
			penalty = 5 * missing
			if f.bug == "penalty-paid-to-us" {
				penalty = -penalty
			}
		}
		f.stock.Cash += c.Delivered*c.Price - penalty
		if missing == 0 || f.bug != "crates-leak" {
			for _, box := range c.Crates {
				f.world.RemoveEntity(box)
			}
		}
		f.world.RemoveEntity(e)
	}
}

func (f *factory) sell() {
	if f.shift.Minute%shiftTicks == 0 {
		f.stock.Cash += f.stock.Scrap - 450
		f.stock.Scrap = 0
	}
	if f.shift.Night || !f.chance(0.07) {
		return
	}
	c := contract{Part: pick(f.dice, products), Wanted: 6 + f.IntN(24), Due: f.shift.Minute + 150, Price: 5 + f.IntN(5)}
	if f.chance(0.2) {
		c.Rush = true
		c.Due -= 90
		c.Price *= 2
		boosts := generic.NewMap1[boost](f.world)
		for _, e := range archeEntities[machine](f.world) {
			if !f.boosts.Has(e) && f.chance(0.25) {
				boosts.Assign(e, &boost{Left: 25 + f.IntN(30)})
			}
		}
	}
	contracts := generic.NewMap1[contract](f.world)
	contracts.NewWith(&c)
}

func (f *factory) retool() {
	if !f.chance(0.04) {
		return
	}
	e, found := f.workshop.BySerial[1+f.IntN(f.workshop.LastSerial)]
	if !found {
		return
	}
	m := f.machines.Get(e)
	if m.Recipe.Makes == "plate" {
		return
	}
	scarcest := slices.MinFunc(products, func(a, b string) int { return f.stock.Parts[a] - f.stock.Parts[b] })
	m.Recipe = f.workshop.Catalogue[scarcest]
	lean := m.Recipe.Needs["plate"] > 1 && m.Made > 10 && f.chance(0.5)
	if !lean || f.bug != "shared-recipe" {
		m.Recipe.Needs = maps.Clone(m.Recipe.Needs)
	}
	f.keep(m.Recipe.Needs)
	if lean {
		m.Recipe.Needs["plate"]--
		m.Recipe.Time *= 1.2
	}
}

func (f *factory) replace() {
	e := pick(f.dice, archeEntities[machine](f.world))
	if f.upkeeps.Get(e).Repairs == 0 || f.faults.Has(e) || f.stock.Cash < 300 || !f.chance(0.04) {
		return
	}
	f.stock.Cash -= 200
	old := *f.machines.Get(e)
	if !f.boosts.Has(e) || f.bug != "serial-stays" {
		delete(f.workshop.BySerial, old.Serial)
	}
	fresh := f.addMachine(old.Recipe.Makes, old.In, old.Out, f.wires.GetRelation(e))
	if old.Recipe.Makes == "plate" || f.bug != "belt-to-nowhere" {
		f.belts.Get(old.In).To = fresh
	}
	f.world.RemoveEntity(e)
}
