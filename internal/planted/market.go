package planted

import (
	"slices"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

var marketBugs = []bug{
	{"two-queues", "ChooseShop", 100, "a citizen who turns away from a full queue is put in both queues"},
	{"skipped-in-queue", "Patience", 208, "removal from a queue while iterating skips the next citizen"},
	{"discount-mints", "Serve", 302, "at a festival the buyer pays the discount price and the shop gets the full one"},
	{"sales-carry-over", "Pricing", 402, "the day's sales are not reset in a shop that is sold out"},
	{"short-load", "Dispatch", 500, "a short load takes the whole order out of the warehouse"},
	{"order-stays-open", "Deliver", 600, "a delivery that overfills the shelf leaves the order open for ever"},
	{"wage-remainder", "Payday", 701, "a shop that cannot pay in full loses the remainder of the division"},
	{"top-rate", "Tax", 801, "the top rate is per thousand, but is applied as a percentage"},
	{"stale-purse", "Lending", 900, "the last instalment is taken through a pointer from before the loan's removal"},
	{"left-in-queue", "Migration", 1000, "a citizen who leaves town stays in a shop's queue"},
}

const (
	barnSize  = 120
	shelfSize = 48
	fullQueue = 7
	wage      = 30
)

var goods = [...]string{"bread", "fish", "cloth", "ale"}

type errand uint8

const (
	atHome errand = iota
	walking
	queueing
)

type (
	purse   struct{ Coins int }
	citizen struct {
		Errand        errand
		Timer, Waited int
		Need          float32
		Shop          ecs.Entity
		Bought        [len(goods)]int
	}
	worksAt struct{ ecs.Relation }
	loan    struct{ Owed, Instalment int }
	shop    struct {
		Good                string
		Stock, Price, Sales int
		Ordered             bool
		Queue               []ecs.Entity
	}
	cart struct {
		To             ecs.Entity
		Load, Distance int
	}
	order struct {
		Shop   ecs.Entity
		Amount int
	}

	calendar struct {
		Tick, Day, Hour int
		Festival        bool
	}
	treasury struct {
		Coins  int
		Ledger map[string]int
	}
	warehouse struct {
		Goods  map[string]int
		Orders []order
	}
)

// market is a town on Arche: citizens queue at shops, carts restock those, and money goes round as wages, taxes and loans.
type market struct {
	dice
	bug       string
	world     *ecs.World
	calendar  calendar
	treasury  treasury
	warehouse warehouse
	street    []ecs.Entity // the shops

	purses   generic.Map[purse]
	citizens generic.Map[citizen]
	jobs     generic.Map[worksAt]
	loans    generic.Map[loan]
	shops    generic.Map[shop]
	carts    generic.Map[cart]
}

func newMarket(seed uint64, bug string) simulation {
	town := ecs.NewWorld()
	w := &town
	m := &market{
		dice: newDice(seed), bug: bug, world: w,
		treasury: treasury{Coins: 5000, Ledger: map[string]int{}}, warehouse: warehouse{Goods: map[string]int{}},
		purses: generic.NewMap[purse](w), citizens: generic.NewMap[citizen](w), jobs: generic.NewMap[worksAt](w),
		loans: generic.NewMap[loan](w), shops: generic.NewMap[shop](w), carts: generic.NewMap[cart](w),
	}
	ecs.AddResource(w, &m.dice)
	ecs.AddResource(w, &m.calendar)
	ecs.AddResource(w, &m.treasury)
	ecs.AddResource(w, &m.warehouse)
	shops := generic.NewMap2[shop, purse](w)
	for i := range 8 {
		s := shop{Good: goods[i%len(goods)], Stock: 25 + m.IntN(20), Price: 7 + m.IntN(4)}
		m.street = append(m.street, shops.NewWith(&s, &purse{Coins: 700 + m.IntN(200)}))
		m.warehouse.Goods[s.Good] += 60
	}
	carts := generic.NewMap1[cart](w)
	carts.NewBatch(5)
	for range 90 {
		m.addCitizen(40 + m.IntN(60))
	}
	return simulation{w, []system{
		{"Calendar", m.advance}, {"Harvest", m.harvest}, {"Needs", m.want}, {"ChooseShop", m.choose}, {"Patience", m.wait},
		{"Serve", m.serve}, {"Pricing", m.price}, {"Reorder", m.reorder}, {"Dispatch", m.dispatch}, {"Deliver", m.deliver},
		{"Payday", m.payWages}, {"Tax", m.tax}, {"Relief", m.relieve}, {"Lending", m.lend}, {"Migration", m.migrate},
	}}
}

func (m *market) addCitizen(coins int) {
	people := generic.NewMap3[citizen, purse, worksAt](m.world, generic.T[worksAt]())
	c := citizen{Need: m.Float32()}
	people.NewWith(&c, &purse{Coins: coins}, &worksAt{}, pick(m.dice, m.street))
}

// collect moves coins from a purse to the treasury, or back if the amount is negative.
func (m *market) collect(from *purse, amount int, account string) {
	from.Coins -= amount
	m.treasury.Coins += amount
	m.treasury.Ledger[account] += amount
}

func (m *market) advance() {
	c := &m.calendar
	c.Tick++
	c.Day = c.Tick / 24
	c.Hour = c.Tick % 24
	if c.Hour == 0 {
		c.Festival = m.chance(0.1)
	}
}

func (m *market) harvest() {
	if m.calendar.Hour != 6 {
		return
	}
	yield := []int{30, 20, 8, 24}[m.calendar.Day/6%4]
	for _, good := range goods {
		m.warehouse.Goods[good] = min(barnSize, m.warehouse.Goods[good]+yield+m.IntN(12))
	}
}

func (m *market) want() {
	rate := float32(0.12)
	if m.calendar.Festival {
		rate = 0.3
	}
	query := generic.NewFilter1[citizen]().Query(m.world)
	for query.Next() {
		c := query.Get()
		c.Need = min(2, c.Need+rate*m.Float32())
		if c.Errand == atHome && c.Need > 1 && m.calendar.Hour >= 4 && m.chance(0.4) {
			c.Errand = walking
			c.Timer = 1 + m.IntN(5)
		}
	}
}

func (m *market) choose() {
	query := generic.NewFilter1[citizen]().Query(m.world)
	for query.Next() {
		c := query.Get()
		if c.Errand != walking {
			continue
		}
		c.Timer--
		if c.Timer > 0 {
			continue
		}
		c.Shop = pick(m.dice, m.street)
		s := m.shops.Get(c.Shop)
		if len(s.Queue) >= fullQueue {
			if m.bug == "two-queues" {
				s.Queue = append(s.Queue, query.Entity())
			}
			c.Shop = pick(m.dice, m.street)
			s = m.shops.Get(c.Shop)
		}
		s.Queue = append(s.Queue, query.Entity())
		c.Errand = queueing
	}
}

func (c *citizen) goHome() {
	c.Errand = atHome
	c.Shop = ecs.Entity{}
	c.Waited = 0
}

func (m *market) wait() {
	for _, e := range m.street {
		s := m.shops.Get(e)
		for i := 0; i < len(s.Queue); i++ {
			c := m.citizens.Get(s.Queue[i])
			c.Waited++
			if c.Waited <= 7 {
				continue
			}
			c.goHome()
			s.Queue = slices.Delete(s.Queue, i, i+1)
			if m.bug != "skipped-in-queue" {
				i--
			}
		}
	}
}

func (m *market) serve() {
	for _, e := range m.street {
		s := m.shops.Get(e)
		if len(s.Queue) == 0 || s.Stock == 0 {
			continue
		}
		buyer := s.Queue[0]
		s.Queue = s.Queue[1:]
		c := m.citizens.Get(buyer)
		c.goHome()
		c.Need = 0
		price := s.Price
		if m.calendar.Festival {
			price = price * 3 / 4
		}
		wallet := m.purses.Get(buyer)
		if wallet.Coins < price {
			continue
		}
		wallet.Coins -= price
		if m.bug == "discount-mints" {
			price = s.Price
		}
		m.purses.Get(e).Coins += price
		s.Stock--
		s.Sales++
		c.Bought[slices.Index(goods[:], s.Good)]++
	}
}

func (m *market) price() {
	if m.calendar.Hour != 23 {
		return
	}
	for _, e := range m.street {
		s := m.shops.Get(e)
		if s.Sales > 14 || s.Stock == 0 {
			s.Price = min(s.Price+1, 15)
		} else if s.Sales < 12 {
			s.Price = max(s.Price-1, 5)
		}
		if s.Stock > 0 || m.bug != "sales-carry-over" {
			s.Sales = 0
		}
	}
}

func (m *market) reorder() {
	for _, e := range m.street {
		s := m.shops.Get(e)
		if s.Stock < 14 && !s.Ordered {
			s.Ordered = true
			m.warehouse.Orders = append(m.warehouse.Orders, order{Shop: e, Amount: 20 + m.IntN(20)})
		}
	}
}

func (m *market) dispatch() {
	store := &m.warehouse
	for _, e := range archeEntities[cart](m.world) {
		c := m.carts.Get(e)
		if !c.To.IsZero() || len(store.Orders) == 0 {
			continue
		}
		next := store.Orders[0]
		store.Orders = store.Orders[1:]
		good := m.shops.Get(next.Shop).Good
		if store.Goods[good] <= 0 {
			store.Orders = append(store.Orders, next)
			continue
		}
		*c = cart{To: next.Shop, Load: min(next.Amount, store.Goods[good]), Distance: 5 + m.IntN(12)}
		if m.bug == "short-load" {
			store.Goods[good] -= next.Amount
		} else {
			store.Goods[good] -= c.Load
		}
	}
}

func (m *market) deliver() {
	for _, e := range archeEntities[cart](m.world) {
		c := m.carts.Get(e)
		if c.To.IsZero() {
			continue
		}
		c.Distance--
		if c.Distance > 0 {
			continue
		}
		s := m.shops.Get(c.To)
		taken := min(c.Load, shelfSize-s.Stock)
		s.Stock += taken
		m.warehouse.Goods[s.Good] += c.Load - taken
		till := m.purses.Get(c.To)
		m.collect(till, min(taken, till.Coins), "wholesale")
		if taken == c.Load || m.bug != "order-stays-open" {
			s.Ordered = false
		}
		*c = cart{}
	}
}

func (m *market) payWages() {
	if m.calendar.Tick%72 != 18 {
		return
	}
	people := archeEntities[citizen](m.world)
	for _, employer := range m.street {
		staff := slices.DeleteFunc(slices.Clone(people), func(e ecs.Entity) bool { return m.jobs.GetRelation(e) != employer })
		till := m.purses.Get(employer)
		each := min(wage, till.Coins/max(1, len(staff)))
		for _, e := range staff {
			m.purses.Get(e).Coins += each
			till.Coins -= each
		}
		if each < wage && m.bug == "wage-remainder" {
			till.Coins = 0
		}
	}
}

func (m *market) tax() {
	if m.calendar.Hour != 20 {
		return
	}
	for _, e := range m.street {
		till := m.purses.Get(e)
		due := till.Coins * 10 / 1000
		if till.Coins > 1100 {
			due = till.Coins * 40 / 1000
			if m.bug == "top-rate" {
				due = till.Coins * 40 / 100
			}
		}
		m.collect(till, due, "tax")
	}
}

func (m *market) relieve() {
	if m.calendar.Hour != 8 {
		return
	}
	for _, e := range archeEntities[citizen](m.world) {
		wallet := m.purses.Get(e)
		if wallet.Coins < 25 && m.treasury.Coins > 4500 && m.chance(0.5) {
			m.collect(wallet, -8, "relief")
		}
	}
}

func (m *market) lend() {
	if m.calendar.Hour != 9 {
		return
	}
	loans := generic.NewMap1[loan](m.world)
	for _, e := range archeEntities[citizen](m.world) {
		wallet := m.purses.Get(e)
		if !m.loans.Has(e) {
			if wallet.Coins < 10 && m.treasury.Coins > 500 && m.chance(0.3) {
				m.collect(wallet, -40, "loans")
				loans.Assign(e, &loan{Owed: 44, Instalment: 4 + m.IntN(4)})
			}
			continue
		}
		debt := m.loans.Get(e)
		due := min(debt.Owed, debt.Instalment, max(0, wallet.Coins))
		debt.Owed -= due
		if debt.Owed == 0 {
			loans.Remove(e)
			if m.bug != "stale-purse" {
				wallet = m.purses.Get(e)
			}
		}
		m.collect(wallet, due, "loans")
	}
}

func (m *market) migrate() {
	if m.chance(0.03) {
		m.addCitizen(30 + m.IntN(90))
	}
	if !m.chance(0.03) {
		return
	}
	leaver := pick(m.dice, archeEntities[citizen](m.world))
	c := m.citizens.Get(leaver)
	if c.Errand == queueing && m.bug != "left-in-queue" {
		s := m.shops.Get(c.Shop)
		s.Queue = slices.DeleteFunc(s.Queue, func(e ecs.Entity) bool { return e == leaver })
	}
	wallet := m.purses.Get(leaver)
	m.collect(wallet, wallet.Coins, "estates")
	m.world.RemoveEntity(leaver)
}
