package planted

import (
	"slices"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

var trafficBugs = []bug{
	{"default-limit", "Roadworks", 100, "an avenue gets a side street's speed limit back after roadworks"},
	{"held-for-ever", "Signals", 201, "a signal is not released when the last ambulance has gone"},
	{"step-not-reset", "Reroute", 300, "a car that gets a new route keeps its index into the old one"},
	{"shared-route", "Reroute", 406, "rerouted cars all keep the planner's scratch slice"},
	{"rain-added", "Burn", 510, "the factor for rain is added to the consumption, not multiplied"},
	{"last-drops", "Refuel", 601, "the last of the reserve replaces what is in the tank"},
	{"nil-takings", "Tolls", 700, "the daily reset leaves a nil map"},
	{"towed-still-counts", "Recovery", 804, "a car that is towed away still takes up room in its block"},
	{"one-too-many", "Park", 902, "a full car park admits one more car"},
	{"past-midnight", "Park", 1000, "a time of departure after midnight is not wrapped, so it never comes"},
}

const (
	citySide    = 10
	dayTicks    = 360
	blockRoom   = 5
	streetLimit = 0.35
	avenueLimit = 0.6
)

type (
	vehicle struct {
		Block, Waited int
		Progress      float32
		Odometer      float64
	}
	trip struct {
		Route []int
		Step  int
		Goal  ecs.Entity
	}
	tank      struct{ Fuel, Size float32 }
	ambulance struct{}
	breakdown struct{ Left int }
	parked    struct {
		In    ecs.Entity
		Until int
	}
	signal struct {
		Block, Timer   int
		EastWest, Held bool
	}
	carPark struct {
		Block, Spaces int
		Cars          []ecs.Entity
	}
	roadworks struct{ Block, Left int }

	cityClock struct {
		Day, Minute int
		Rain        bool
	}
	roads struct {
		Load  [citySide * citySide]int8
		Limit [citySide * citySide]float32
	}
	fuelDepot struct{ Reserve float32 }
	tolls     struct {
		Today map[int]int
		Days  []int
	}
)

// traffic is a grid of streets on Arche: cars drive between car parks, through signals, rush hours and roadworks.
type traffic struct {
	dice
	retained
	bug     string
	world   *ecs.World
	clock   cityClock
	roads   roads
	depot   fuelDepot
	tolls   tolls
	parks   []ecs.Entity
	lights  map[int]ecs.Entity // by block
	scratch []int

	vehicles   generic.Map[vehicle]
	trips      generic.Map[trip]
	ambulances generic.Map[ambulance]
	breakdowns generic.Map[breakdown]
	parked     generic.Map[parked]
	signals    generic.Map[signal]
	carParks   generic.Map[carPark]
	works      generic.Map[roadworks]
}

func newTraffic(seed uint64, bug string) simulation {
	city := ecs.NewWorld()
	w := &city
	t := &traffic{
		dice: newDice(seed), bug: bug, world: w, clock: cityClock{Minute: 40}, depot: fuelDepot{Reserve: 300},
		tolls: tolls{Today: map[int]int{}}, lights: map[int]ecs.Entity{}, scratch: make([]int, 0, 2*citySide),
		vehicles: generic.NewMap[vehicle](w), trips: generic.NewMap[trip](w), ambulances: generic.NewMap[ambulance](w),
		breakdowns: generic.NewMap[breakdown](w), parked: generic.NewMap[parked](w), signals: generic.NewMap[signal](w),
		carParks: generic.NewMap[carPark](w), works: generic.NewMap[roadworks](w),
	}
	ecs.AddResource(w, &t.clock)
	ecs.AddResource(w, &t.roads)
	ecs.AddResource(w, &t.depot)
	ecs.AddResource(w, &t.tolls)
	signals := generic.NewMap1[signal](w)
	parks := generic.NewMap1[carPark](w)
	for block := range t.roads.Limit {
		t.roads.Limit[block] = usualLimit(block)
		if block%citySide%3 == 1 && block/citySide%3 == 1 {
			t.lights[block] = signals.NewWith(&signal{Block: block, Timer: 1 + t.IntN(6)})
		}
	}
	for _, block := range t.Perm(citySide * citySide)[:12] {
		t.parks = append(t.parks, parks.NewWith(&carPark{Block: block, Spaces: 12 + t.IntN(5)}))
	}
	for range 90 {
		t.addCar()
	}
	return simulation{w, []system{
		{"Clock", t.advance}, {"Roadworks", t.dig}, {"Arrivals", t.arrive}, {"Signals", t.switchLights}, {"Depart", t.depart},
		{"Reroute", t.reroute}, {"Drive", t.drive}, {"Burn", t.burn}, {"Refuel", t.refuel}, {"Tolls", t.charge},
		{"Wear", t.wear}, {"Recovery", t.rescue}, {"Park", t.park},
	}}
}

func usualLimit(block int) float32 {
	if block/citySide%3 == 1 {
		return avenueLimit
	}
	return streetLimit
}

// plan appends one of the shortest routes between two blocks, without the first.
func (t *traffic) plan(route []int, from, to int) []int {
	for from != to {
		east := to%citySide - from%citySide
		south := to/citySide - from/citySide
		if south == 0 || east != 0 && t.chance(0.5) {
			from += max(-1, min(1, east))
		} else {
			from += max(-1, min(1, south)) * citySide
		}
		route = append(route, from)
	}
	t.keep(route)
	return route
}

func (t *traffic) newTrip(from int) *trip {
	goal := pick(t.dice, t.parks)
	return &trip{Route: t.plan(nil, from, t.carParks.Get(goal).Block), Goal: goal}
}

func (t *traffic) addCar() ecs.Entity {
	block := t.IntN(len(t.roads.Load))
	t.roads.Load[block]++
	cars := generic.NewMap3[vehicle, tank, trip](t.world)
	return cars.NewWith(&vehicle{Block: block}, &tank{Fuel: float32(t.between(12, 40)), Size: 40}, t.newTrip(block))
}

func (t *traffic) removeCar(e ecs.Entity) {
	t.roads.Load[t.vehicles.Get(e).Block]--
	t.world.RemoveEntity(e)
}

func (t *traffic) advance() {
	c := &t.clock
	c.Minute = (c.Minute + 1) % dayTicks
	if c.Minute == 0 {
		c.Day++
	}
	if c.Rain && t.chance(0.03) || !c.Rain && t.chance(0.005) {
		c.Rain = !c.Rain
	}
}

func (t *traffic) dig() {
	for _, e := range archeEntities[roadworks](t.world) {
		site := t.works.Get(e)
		site.Left--
		if site.Left > 0 {
			continue
		}
		t.roads.Limit[site.Block] = usualLimit(site.Block)
		if t.bug == "default-limit" {
			t.roads.Limit[site.Block] = streetLimit
		}
		t.world.RemoveEntity(e)
	}
	block := t.IntN(len(t.roads.Limit))
	if t.chance(0.025) && t.roads.Limit[block] >= streetLimit {
		t.roads.Limit[block] = 0.1
		sites := generic.NewMap1[roadworks](t.world)
		sites.NewWith(&roadworks{Block: block, Left: 30 + t.IntN(50)})
	}
}

func (t *traffic) arrive() {
	rushHour := t.clock.Minute/30 == 4 || t.clock.Minute/30 == 8
	if t.chance(0.05) || rushHour && t.chance(0.5) {
		t.addCar()
	}
	if t.chance(0.012) {
		sirens := generic.NewMap1[ambulance](t.world)
		sirens.Add(t.addCar())
	}
}

func (t *traffic) switchLights() {
	emergencies := archeEntities[ambulance](t.world)
	for _, e := range archeEntities[signal](t.world) {
		s := t.signals.Get(e)
		if len(emergencies) > 0 || t.bug != "held-for-ever" {
			s.Held = slices.ContainsFunc(emergencies, func(car ecs.Entity) bool {
				return t.vehicles.Get(car).Block/citySide == s.Block/citySide
			})
		}
		if s.Held {
			continue
		}
		s.Timer--
		if s.Timer == 0 {
			s.EastWest = !s.EastWest
			s.Timer = 6
		}
	}
}

func (t *traffic) depart() {
	stays := generic.NewMap1[parked](t.world)
	trips := generic.NewMap1[trip](t.world)
	for _, e := range archeEntities[parked](t.world) {
		stay := t.parked.Get(e)
		if stay.Until != t.clock.Minute {
			continue
		}
		lot := t.carParks.Get(stay.In)
		lot.Cars = slices.DeleteFunc(lot.Cars, func(car ecs.Entity) bool { return car == e })
		if t.chance(0.08) {
			t.world.RemoveEntity(e)
			continue
		}
		t.roads.Load[lot.Block]++
		stays.Remove(e)
		trips.Assign(e, t.newTrip(lot.Block))
	}
}

func (t *traffic) reroute() {
	query := generic.NewFilter2[vehicle, trip]().Query(t.world)
	for query.Next() {
		v, way := query.Get()
		if v.Waited < 14 {
			continue
		}
		v.Waited = 0
		way.Goal = pick(t.dice, t.parks)
		t.scratch = t.plan(t.scratch[:0], v.Block, t.carParks.Get(way.Goal).Block)
		way.Route = slices.Clone(t.scratch)
		t.keep(way.Route)
		if t.bug == "shared-route" {
			way.Route = t.scratch
		}
		if t.bug != "step-not-reset" {
			way.Step = 0
		}
	}
}

func (t *traffic) mayEnter(from, to int) bool {
	light, signalled := t.lights[to]
	eastWest := from/citySide == to/citySide
	return t.roads.Load[to] < blockRoom && (!signalled || t.signals.Get(light).EastWest == eastWest)
}

func (t *traffic) drive() {
	query := generic.NewFilter2[vehicle, trip]().Without(generic.T[breakdown]()).Query(t.world)
	for query.Next() {
		v, way := query.Get()
		if way.Step == len(way.Route) {
			continue
		}
		distance := min(1-v.Progress, t.roads.Limit[v.Block]*float32(t.between(0.7, 1)))
		v.Progress += distance
		v.Odometer += float64(distance)
		if v.Progress < 0.999 {
			continue
		}
		next := way.Route[way.Step]
		if !t.mayEnter(v.Block, next) && !t.ambulances.Has(query.Entity()) {
			v.Waited++
			continue
		}
		t.roads.Load[v.Block]--
		t.roads.Load[next]++
		*v = vehicle{Block: next, Odometer: v.Odometer}
		way.Step++
	}
}

func (t *traffic) burn() {
	query := generic.NewFilter2[vehicle, tank]().With(generic.T[trip]()).Query(t.world)
	for query.Next() {
		v, fuel := query.Get()
		used := 0.3 * t.roads.Limit[v.Block]
		if t.clock.Rain && t.bug == "rain-added" {
			used += 1.15
		} else if t.clock.Rain {
			used *= 1.15
		}
		fuel.Fuel = max(0, fuel.Fuel-used)
	}
}

func (t *traffic) refuel() {
	if t.clock.Minute%90 == 0 {
		t.depot.Reserve += float32(t.between(250, 450))
	}
	query := generic.NewFilter1[tank]().With(generic.T[parked]()).Query(t.world)
	for query.Next() {
		fuel := query.Get()
		if fuel.Fuel > 10 || t.depot.Reserve == 0 {
			continue
		}
		amount := min(fuel.Size-fuel.Fuel, t.depot.Reserve)
		t.depot.Reserve -= amount
		if t.depot.Reserve == 0 && t.bug == "last-drops" {
			fuel.Fuel = amount
		} else {
			fuel.Fuel += amount
		}
	}
}

func (t *traffic) charge() {
	if t.clock.Minute == 0 {
		total := 0
		for _, amount := range t.tolls.Today {
			total += amount
		}
		t.tolls.Days = append(t.tolls.Days, total)
		t.tolls.Today = map[int]int{}
		if t.bug == "nil-takings" {
			t.tolls.Today = nil
		}
	}
	for _, e := range archeEntities[trip](t.world) {
		v := t.vehicles.Get(e)
		_, gantry := t.lights[v.Block]
		if gantry && v.Progress == 0 {
			t.tolls.Today[v.Block] += 2
		}
	}
}

func (t *traffic) wear() {
	faults := generic.NewMap1[breakdown](t.world)
	for _, e := range archeEntities[trip](t.world) {
		if !t.breakdowns.Has(e) && t.chance(0.0005+t.vehicles.Get(e).Odometer/200000) {
			faults.Assign(e, &breakdown{Left: 10 + t.IntN(20)})
		}
	}
}

func (t *traffic) rescue() {
	faults := generic.NewMap1[breakdown](t.world)
	for _, e := range archeEntities[breakdown](t.world) {
		fault := t.breakdowns.Get(e)
		fault.Left--
		switch {
		case fault.Left > 0:
		case t.chance(0.85):
			faults.Remove(e)
		case t.bug == "towed-still-counts":
			t.world.RemoveEntity(e)
		default:
			t.removeCar(e)
		}
	}
}

func (t *traffic) park() {
	stays := generic.NewMap1[parked](t.world)
	trips := generic.NewMap1[trip](t.world)
	for _, e := range archeEntities[trip](t.world) {
		way := t.trips.Get(e)
		if way.Step < len(way.Route) || t.breakdowns.Has(e) {
			continue
		}
		if t.ambulances.Has(e) {
			t.removeCar(e)
			continue
		}
		block := t.vehicles.Get(e).Block
		lot := t.carParks.Get(way.Goal)
		full := len(lot.Cars) >= lot.Spaces
		if t.bug == "one-too-many" {
			full = len(lot.Cars) > lot.Spaces
		}
		if full {
			*way = *t.newTrip(block)
			continue
		}
		stay := parked{In: way.Goal, Until: t.clock.Minute + 15 + t.IntN(50)}
		if t.bug != "past-midnight" {
			stay.Until %= dayTicks
		}
		lot.Cars = append(lot.Cars, e)
		t.roads.Load[block]--
		trips.Remove(e)
		stays.Assign(e, &stay)
	}
}
