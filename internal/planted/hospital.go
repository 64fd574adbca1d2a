package planted

import (
	"slices"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

var hospitalBugs = []bug{
	{"record-reused", "Arrivals", 101, "the casualties of one accident all get the same record number"},
	{"never-returns", "Ambulances", 201, "an ambulance that finds nobody at the scene stays there"},
	{"old-passenger", "Ambulances", 300, "an ambulance that is low on fuel keeps the link to the patient it delivered"},
	{"queued-twice", "Triage", 406, "a patient who gets worse is put at the front of the queue, and keeps the old place"},
	{"dirty-bed", "Admit", 503, "a critical patient is given a bed that is still being cleaned"},
	{"handover-skips", "Rota", 600, "the handover of a medic who falls ill leaves out the last patient"},
	{"shared-protocol", "Rounds", 709, "a child's dose is halved in the protocol that all patients share"},
	{"pounds", "Rounds", 800, "the weight of a transferred patient is turned into pounds, and used as kilograms"},
	{"stock-negative", "Medicate", 902, "a double dose is checked against the stock as a single one"},
	{"course-skips", "Medicate", 1002, "removal of a finished course while iterating skips the next"},
	{"health-unclamped", "Body", 1101, "the recovery after an operation is not clamped at 100"},
	{"chill", "Body", 1200, "the fever of a sepsis has the wrong sign"},
	{"infected-twice", "Contagion", 1302, "an infection is added to a patient who already has one"},
	{"isolated-for-ever", "Contagion", 1401, "isolation is not lifted when the infection ends during an operation or after it"},
	{"rack-not-reset", "Lab", 1500, "a tube from the rack keeps the retries of its last sample"},
	{"wrong-patient", "Surgery", 1600, "a complication in the second theatre hits the patient of the first"},
	{"bed-of-the-dead", "Discharge", 1700, "the bed of a patient who died keeps its occupant"},
	{"bill-overflows", "Discharge", 1801, "a long stay's bill overflows 16 bits"},
	{"ordered-again", "Pharmacy", 1901, "a late delivery is taken for no delivery, and ordered again"},
	{"quiet-night", "Census", 2000, "the mean wait is 0/0 in a period with no admissions"},
}

const (
	hospitalDay = 144 // a tick is ten minutes
	wardCount   = 3
	wardBeds    = 10
)

var drugNames = []string{"antibiotic", "morphine", "heparin", "saline"}

type (
	ailment        uint8
	careStage      uint8
	ambulanceState uint8
)

const (
	influenza ailment = iota
	fracture
	heartAttack
	sepsis
)

const (
	inTransit careStage = iota
	atReception
	inWaitingRoom
	onWard
	inTheatre
	convalescing
)

const (
	ambulanceParked ambulanceState = iota
	ambulanceOutbound
	ambulanceAtScene
	ambulanceInbound
)

type (
	drugCourse struct {
		Drug  string
		Dose  float32
		Every int
		Left  int
	}
	patient struct {
		Record, Age, Waited, Stay int
		Ailment                   ailment
		Stage                     careStage
		Critical, Transferred     bool
		Weight                    float32
		Bed, Medic                ecs.Entity
		Courses                   []drugCourse
	}
	vitalSigns    struct{ Health, Temperature, DrugLevel float64 }
	wardInfection struct{ Left int }
	isolated      struct{}
	wardBed       struct {
		Ward, Cleaning int
		Occupant       ecs.Entity
	}
	medic struct {
		Shift, SickLeave int
		OnDuty           bool
		Fatigue          float32
		Patients         []ecs.Entity
	}
	ambulanceCrew struct {
		State                ambulanceState
		Distance, Trip, Fuel float64
		Passenger            ecs.Entity
	}
	testTube struct{ Record, Left, Retries int }
	theatre  struct {
		Patient    ecs.Entity
		Left, Done int
	}

	wardClock struct {
		Tick     int
		Epidemic bool
	}
	frontDesk struct {
		Queue                       []ecs.Entity
		ByRecord                    map[int]ecs.Entity
		LastRecord, Calls, FreeBeds int
	}
	drugOrder struct {
		Drug string
		Due  int
	}
	dispensary struct {
		Stock     map[string]int
		Orders    []drugOrder
		Protocols [sepsis + 1][]drugCourse
		Rack      []ecs.Entity
	}
	hospitalBooks struct {
		Funds, Cured, Died, WalkedOut, Admitted, Waits int
		MeanWait, Occupancy                            float64
	}
)

// hospital is a hospital on Arche: patients walk in or come by ambulance, wait for a bed, and are treated until they leave.
type hospital struct {
	dice
	retained
	bug      string
	world    *ecs.World
	clock    wardClock
	desk     frontDesk
	pharmacy dispensary
	books    hospitalBooks

	patients   generic.Map[patient]
	signs      generic.Map[vitalSigns]
	infections generic.Map[wardInfection]
	isolations generic.Map[isolated]
	beds       generic.Map[wardBed]
	medics     generic.Map[medic]
	ambulances generic.Map[ambulanceCrew]
	tubes      generic.Map[testTube]
	theatres   generic.Map[theatre]
}

func newHospital(seed uint64, bug string) simulation {
	building := ecs.NewWorld()
	w := &building
	h := &hospital{
		dice: newDice(seed), bug: bug, world: w, books: hospitalBooks{Funds: 200_000},
		desk:     frontDesk{ByRecord: map[int]ecs.Entity{}, FreeBeds: wardCount * wardBeds},
		patients: generic.NewMap[patient](w), signs: generic.NewMap[vitalSigns](w), infections: generic.NewMap[wardInfection](w),
		isolations: generic.NewMap[isolated](w), beds: generic.NewMap[wardBed](w), medics: generic.NewMap[medic](w),
		ambulances: generic.NewMap[ambulanceCrew](w), tubes: generic.NewMap[testTube](w), theatres: generic.NewMap[theatre](w),
	}
	h.pharmacy.Stock = map[string]int{}
	for _, drug := range drugNames {
		h.pharmacy.Stock[drug] = 70 + h.IntN(50)
	}
	h.pharmacy.Protocols = [...][]drugCourse{
		influenza:   {{"saline", 0.1, 6, 5}},
		fracture:    {{"morphine", 0.15, 8, 5}},
		heartAttack: {{"heparin", 0.12, 6, 6}, {"morphine", 0.1, 9, 5}},
		sepsis:      {{"antibiotic", 0.2, 4, 6}, {"saline", 0.1, 6, 8}},
	}
	ecs.AddResource(w, &h.clock)
	ecs.AddResource(w, &h.desk)
	ecs.AddResource(w, &h.pharmacy)
	ecs.AddResource(w, &h.books)
	beds := generic.NewMap1[wardBed](w)
	for i := range wardCount * wardBeds {
		beds.NewWith(&wardBed{Ward: i / wardBeds})
	}
	medics := generic.NewMap1[medic](w)
	for i := range 12 {
		medics.NewWith(&medic{Shift: i % 3, OnDuty: i%3 == 0})
	}
	ambulances := generic.NewMap1[ambulanceCrew](w)
	theatres := generic.NewMap1[theatre](w)
	for range 2 {
		ambulances.NewWith(&ambulanceCrew{Fuel: h.between(50, 80)})
		theatres.New()
	}
	for range 12 {
		h.register(h.addPatient(ailment(h.IntN(2)), atReception))
	}
	return simulation{w, []system{
		{"Arrivals", h.arrive}, {"Ambulances", h.drive}, {"Triage", h.triage}, {"Admit", h.admit}, {"Rota", h.rotate},
		{"Rounds", h.visit}, {"Medicate", h.medicate}, {"Body", h.heal}, {"Contagion", h.spread}, {"Lab", h.analyse},
		{"Surgery", h.operate}, {"Discharge", h.discharge}, {"Cleaning", h.clean}, {"Pharmacy", h.restock}, {"Census", h.count},
	}}
}

func (h *hospital) night() bool { return h.clock.Tick%hospitalDay >= hospitalDay*2/3 }

func (h *hospital) addPatient(kind ailment, stage careStage) ecs.Entity {
	p := patient{Ailment: kind, Stage: stage, Age: 16 + h.IntN(75), Weight: float32(h.between(50, 110))}
	if h.chance(0.03) {
		p.Age = 3 + h.IntN(10)
		p.Weight = float32(8 + 3*p.Age)
	}
	signs := vitalSigns{Health: h.between(45, 75) - 6*float64(kind), Temperature: h.between(36.4, 37.6)}
	patients := generic.NewMap2[patient, vitalSigns](h.world)
	return patients.NewWith(&p, &signs)
}

func (h *hospital) register(e ecs.Entity) {
	h.desk.LastRecord++
	h.file(e)
}

func (h *hospital) file(e ecs.Entity) {
	h.patients.Get(e).Record = h.desk.LastRecord
	h.desk.ByRecord[h.desk.LastRecord] = e
}

func (h *hospital) arrive() {
	c := &h.clock
	c.Tick++
	if c.Tick%(hospitalDay/2) == 0 {
		c.Epidemic = h.chance(0.2)
	}
	rate := 0.26
	if h.night() {
		rate = 0.07
	}
	if h.chance(rate) {
		e := h.addPatient(pick(h.dice, []ailment{influenza, influenza, fracture}), atReception)
		h.patients.Get(e).Transferred = h.chance(0.03)
		h.register(e)
	}
	if c.Epidemic && h.chance(0.2) {
		h.register(h.addPatient(influenza, atReception))
	}
	if h.chance(0.06) {
		h.desk.Calls++
	}
	if !h.chance(0.004) {
		return
	}
	for i := range 4 + h.IntN(5) {
		e := h.addPatient(fracture, atReception)
		if i > 0 && h.bug == "record-reused" {
			h.file(e)
		} else {
			h.register(e)
		}
	}
}

func (h *hospital) drive() {
	for _, e := range archeEntities[ambulanceCrew](h.world) {
		a := h.ambulances.Get(e)
		step := h.between(2.5, 5)
		switch a.State {
		case ambulanceParked:
			if a.Fuel < 20 {
				a.Fuel = 80
			} else if h.desk.Calls > 0 {
				h.desk.Calls--
				a.Trip = h.between(5, 25)
				a.State = ambulanceOutbound
			}
		case ambulanceOutbound:
			a.Fuel -= 0.25 * step
			a.Distance = min(a.Trip, a.Distance+step)
			if a.Distance == a.Trip {
				a.State = ambulanceAtScene
				if h.chance(0.92) {
					kind := pick(h.dice, []ailment{fracture, heartAttack, heartAttack, heartAttack, sepsis})
					a.Passenger = h.addPatient(kind, inTransit)
					h.register(a.Passenger)
				}
			}
		case ambulanceAtScene:
			if h.chance(0.5) && (!a.Passenger.IsZero() || h.bug != "never-returns") {
				a.State = ambulanceInbound
			}
		case ambulanceInbound:
			a.Fuel -= 0.25 * step
			a.Distance = max(0, a.Distance-step)
			if a.Distance == 0 {
				h.unload(a)
			}
		}
	}
}

func (h *hospital) unload(a *ambulanceCrew) {
	a.State = ambulanceParked
	if a.Passenger.IsZero() {
		return
	}
	h.patients.Get(a.Passenger).Stage = atReception
	if a.Fuel >= 20 || h.bug != "old-passenger" {
		a.Passenger = ecs.Entity{}
	}
}

func (h *hospital) triage() {
	d := &h.desk
	for _, e := range archeEntities[patient](h.world) {
		p := h.patients.Get(e)
		critical := h.signs.Get(e).Health < 38
		switch p.Stage {
		case atReception:
			p.Stage = inWaitingRoom
			p.Critical = critical
			if critical {
				d.Queue = slices.Insert(d.Queue, 0, e)
			} else {
				d.Queue = append(d.Queue, e)
			}
		case inWaitingRoom:
			p.Waited++
			if critical && !p.Critical {
				p.Critical = true
				if h.bug != "queued-twice" {
					d.Queue = withoutEntity(d.Queue, e)
				}
				d.Queue = slices.Insert(d.Queue, 0, e)
			}
		}
	}
}

func (h *hospital) admit() {
	d := &h.desk
	if len(d.Queue) == 0 || !h.chance(0.6) {
		return
	}
	e := d.Queue[0]
	p := h.patients.Get(e)
	for _, place := range archeEntities[wardBed](h.world) {
		b := h.beds.Get(place)
		hurried := p.Critical && h.bug == "dirty-bed"
		if !b.Occupant.IsZero() || b.Cleaning > 0 && !hurried {
			continue
		}
		b.Occupant = e
		p.Bed = place
		p.Stage = onWard
		d.FreeBeds--
		d.Queue = d.Queue[1:]
		h.books.Admitted++
		h.books.Waits += p.Waited
		h.assign(e)
		return
	}
}

// assign gives a patient to the medic on duty who has the fewest, if there is one.
func (h *hospital) assign(e ecs.Entity) {
	p := h.patients.Get(e)
	p.Medic = ecs.Entity{}
	for _, candidate := range archeEntities[medic](h.world) {
		m := h.medics.Get(candidate)
		if m.OnDuty && (p.Medic.IsZero() || len(m.Patients) < len(h.medics.Get(p.Medic).Patients)) {
			p.Medic = candidate
		}
	}
	if !p.Medic.IsZero() {
		m := h.medics.Get(p.Medic)
		m.Patients = append(m.Patients, e)
		h.keep(m.Patients)
	}
}

func (h *hospital) rotate() {
	current := h.clock.Tick % hospitalDay / (hospitalDay / 3)
	staff := archeEntities[medic](h.world)
	for _, e := range staff {
		m := h.medics.Get(e)
		m.SickLeave = max(0, m.SickLeave-1)
		if m.OnDuty {
			m.Fatigue = min(1, m.Fatigue+0.002*float32(len(m.Patients)))
			if h.chance(0.003 * float64(m.Fatigue)) {
				m.SickLeave = 60 + h.IntN(100)
			}
		} else {
			m.Fatigue *= 0.98
		}
		m.OnDuty = m.Shift == current && m.SickLeave == 0
	}
	for _, e := range staff {
		m := h.medics.Get(e)
		if m.OnDuty || len(m.Patients) == 0 {
			continue
		}
		count := len(m.Patients)
		if m.SickLeave > 0 && h.bug == "handover-skips" {
			count--
		}
		for _, charge := range m.Patients[:count] {
			h.assign(charge)
		}
		m.Patients = nil
	}
}

func (h *hospital) visit() {
	for _, e := range archeEntities[medic](h.world) {
		m := h.medics.Get(e)
		if len(m.Patients) == 0 || h.chance(float64(m.Fatigue)) {
			continue
		}
		p := h.patients.Get(pick(h.dice, m.Patients))
		if len(p.Courses) > 0 || p.Stage != onWard {
			continue
		}
		protocol := h.pharmacy.Protocols[p.Ailment]
		if p.Age < 16 {
			if h.bug != "shared-protocol" {
				protocol = slices.Clone(protocol)
			}
			for i := range protocol {
				protocol[i].Dose /= 2
			}
		}
		weight := p.Weight
		if p.Transferred && h.bug == "pounds" {
			weight *= 2.2046
		}
		p.Courses = slices.Clone(protocol)
		h.keep(p.Courses)
		for i := range p.Courses {
			p.Courses[i].Dose *= weight
		}
		h.takeSample(p.Record)
	}
}

func (h *hospital) takeSample(record int) {
	if len(h.pharmacy.Rack) == 0 {
		tubes := generic.NewMap1[testTube](h.world)
		h.pharmacy.Rack = append(h.pharmacy.Rack, tubes.New())
	}
	t := h.tubes.Get(h.pharmacy.Rack[0])
	h.pharmacy.Rack = h.pharmacy.Rack[1:]
	t.Record = record
	t.Left = 4 + h.IntN(8)
}

func (h *hospital) medicate() {
	stock := h.pharmacy.Stock
	for _, e := range archeEntities[patient](h.world) {
		p := h.patients.Get(e)
		vials := 1
		if p.Critical {
			vials = 2
		}
		needed := vials
		if h.bug == "stock-negative" {
			needed = 1
		}
		for i := 0; i < len(p.Courses); i++ {
			c := &p.Courses[i]
			if p.Stay%c.Every != 0 || stock[c.Drug] < needed {
				continue
			}
			stock[c.Drug] -= vials
			h.signs.Get(e).DrugLevel += float64(c.Dose) * float64(vials) / float64(p.Weight)
			c.Left--
			if c.Left > 0 {
				continue
			}
			p.Courses = slices.Delete(p.Courses, i, i+1)
			if h.bug != "course-skips" {
				i--
			}
		}
	}
}

func (h *hospital) heal() {
	for _, e := range archeEntities[patient](h.world) {
		p, v := h.patients.Get(e), h.signs.Get(e)
		v.DrugLevel *= 0.9
		fever := [...]float64{influenza: 1.5, fracture: 0.2, heartAttack: 0, sepsis: 2.8}[p.Ailment] * (1 - v.Health/100)
		if p.Ailment == sepsis && h.bug == "chill" {
			fever = -fever
		}
		change := 0.4*h.NormFloat64() + 4*min(v.DrugLevel, 0.25) - 0.1*float64(p.Ailment)
		if h.infections.Has(e) {
			fever++
			change -= 0.5
		}
		v.Temperature += 0.1*(36.8+fever-v.Temperature) + 0.04*h.NormFloat64()
		if !p.Bed.IsZero() {
			p.Stay++
			change += 0.2
		}
		if p.Ailment >= heartAttack && h.chance(0.006) {
			change -= h.between(15, 45)
		}
		if p.Stage == convalescing {
			change += 0.8
		}
		v.Health = max(0, v.Health+change)
		if p.Stage != convalescing || h.bug != "health-unclamped" {
			v.Health = min(100, v.Health)
		}
	}
}

func (h *hospital) spread() {
	infections := generic.NewMap1[wardInfection](h.world)
	isolations := generic.NewMap1[isolated](h.world)
	var sources [wardCount]float64
	for _, e := range archeEntities[wardInfection](h.world) {
		p := *h.patients.Get(e)
		sick := h.infections.Get(e)
		if !h.isolations.Has(e) {
			sources[h.beds.Get(p.Bed).Ward]++
		}
		sick.Left--
		if sick.Left > 0 {
			continue
		}
		infections.Remove(e)
		if h.isolations.Has(e) && (p.Stage == onWard || h.bug != "isolated-for-ever") {
			isolations.Remove(e)
		}
	}
	for _, place := range archeEntities[wardBed](h.world) {
		b := h.beds.Get(place)
		if !h.world.Alive(b.Occupant) || h.isolations.Has(b.Occupant) {
			continue
		}
		exposed := h.chance(0.001 + 0.005*sources[b.Ward])
		if exposed && (!h.infections.Has(b.Occupant) || h.bug == "infected-twice") {
			infections.Assign(b.Occupant, &wardInfection{Left: 15 + h.IntN(25)})
		} else if h.infections.Has(b.Occupant) && h.signs.Get(b.Occupant).Temperature > 37.7 && h.chance(0.1) {
			isolations.Add(b.Occupant)
		}
	}
}

func (h *hospital) analyse() {
	for _, e := range archeEntities[testTube](h.world) {
		t := h.tubes.Get(e)
		if t.Left == 0 {
			continue
		}
		t.Left--
		if t.Left > 0 {
			continue
		}
		if t.Retries < 2 && h.chance(0.02) {
			t.Retries++
			t.Left = 6
			continue
		}
		owner, found := h.desk.ByRecord[t.Record]
		if found && h.infections.Has(owner) && h.chance(0.2) {
			h.patients.Get(owner).Ailment = sepsis
		}
		t.Record = 0
		if h.bug != "rack-not-reset" {
			t.Retries = 0
		}
		h.pharmacy.Rack = append(h.pharmacy.Rack, e)
	}
}

func (h *hospital) operate() {
	rooms := archeEntities[theatre](h.world)
	for _, e := range rooms {
		t := h.theatres.Get(e)
		if t.Patient.IsZero() {
			h.schedule(t)
			continue
		}
		if h.chance(0.03) {
			victim := t.Patient
			first := h.theatres.Get(rooms[0]).Patient
			if h.bug == "wrong-patient" && !first.IsZero() {
				victim = first
			}
			h.signs.Get(victim).Health *= 0.6
			t.Left += 4
		}
		t.Left--
		if t.Left == 0 {
			h.patients.Get(t.Patient).Stage = convalescing
			*t = theatre{Done: t.Done + 1}
		}
	}
}

func (h *hospital) schedule(t *theatre) {
	for _, e := range archeEntities[patient](h.world) {
		p := h.patients.Get(e)
		operable := p.Ailment == fracture || p.Ailment == heartAttack
		if p.Stage == onWard && operable && (p.Critical || !h.night()) && h.chance(0.025) {
			p.Stage = inTheatre
			t.Patient = e
			t.Left = 5 + h.IntN(8)
			return
		}
	}
}

func (h *hospital) discharge() {
	for _, e := range archeEntities[patient](h.world) {
		p := h.patients.Get(e)
		health := h.signs.Get(e).Health
		switch {
		case p.Stage == inTransit || p.Stage == inTheatre:
			continue
		case health == 0:
			h.books.Died++
		case p.Stage == inWaitingRoom && !p.Critical && p.Waited > 25 && h.chance(0.05):
			h.books.WalkedOut++
		case p.Stay > 0 && health > 82 && !h.infections.Has(e) && (health > 97 || !h.night()) && h.chance(0.25):
			bill := 1500 + 210*p.Stay
			if h.bug == "bill-overflows" {
				bill = int(int16(bill))
			}
			h.books.Funds += bill
			h.books.Cured++
		default:
			continue
		}
		if !p.Bed.IsZero() {
			b := h.beds.Get(p.Bed)
			b.Cleaning = 2 + h.IntN(4)
			if health > 0 || h.bug != "bed-of-the-dead" {
				b.Occupant = ecs.Entity{}
			}
		}
		if !p.Medic.IsZero() {
			m := h.medics.Get(p.Medic)
			m.Patients = withoutEntity(m.Patients, e)
		}
		h.desk.Queue = withoutEntity(h.desk.Queue, e)
		delete(h.desk.ByRecord, p.Record)
		h.world.RemoveEntity(e)
	}
}

func (h *hospital) clean() {
	query := generic.NewFilter1[wardBed]().Query(h.world)
	for query.Next() {
		b := query.Get()
		if b.Cleaning == 0 || h.night() && h.chance(0.6) {
			continue
		}
		b.Cleaning--
		if b.Cleaning == 0 {
			h.desk.FreeBeds++
		}
	}
}

func (h *hospital) restock() {
	d := &h.pharmacy
	var pending []drugOrder
	for _, order := range d.Orders {
		if h.clock.Tick >= order.Due && h.chance(0.85) {
			d.Stock[order.Drug] += 110
		} else {
			pending = append(pending, order)
		}
	}
	d.Orders = pending
	for _, drug := range drugNames {
		ordered := slices.ContainsFunc(d.Orders, func(order drugOrder) bool {
			return order.Drug == drug && (order.Due > h.clock.Tick || h.bug != "ordered-again")
		})
		if d.Stock[drug] < 35 && !ordered {
			d.Orders = append(d.Orders, drugOrder{drug, h.clock.Tick + 10 + h.IntN(25)})
			h.books.Funds -= 9000
		}
	}
}

func (h *hospital) count() {
	b := &h.books
	b.Occupancy = 1 - float64(h.desk.FreeBeds)/(wardCount*wardBeds)
	if h.clock.Tick%hospitalDay == 0 {
		b.Funds -= 450_000
	}
	if h.clock.Tick%18 != 0 {
		return
	}
	if b.Admitted > 0 || h.bug == "quiet-night" {
		b.MeanWait = float64(b.Waits) / float64(b.Admitted)
	}
	b.Admitted = 0
	b.Waits = 0
}
