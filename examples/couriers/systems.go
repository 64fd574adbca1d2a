package main

import (
	"github.com/mlange-42/ark/ecs"
)

const speed = 5 // metres per tick, along each axis

func (t *town) price() {
	if t.tick%250 != 0 {
		return
	}
	for _, shop := range t.shopsByName { // bug: map order varies, so each run gives the shops other prices
		ecs.NewMap1[Shop](t.world).Get(shop).Price = t.dice.Int32N(1000)
	}
}

func (t *town) order() {
	if t.tick%3 == 0 {
		return
	}
	sender := t.shops[t.dice.IntN(len(t.shops))]
	at, shop := ecs.NewMap2[Position, Shop](t.world).Get(sender)
	parcels := ecs.NewMap3[Serial, Position, Parcel](t.world)
	parcels.NewEntity(t.nextSerial(), new(*at), &Parcel{Fee: shop.Price})
}

func (t *town) assign() {
	var idle []*Job
	for query := t.drones.Query(); query.Next(); {
		if _, battery, job := query.Get(); job.Parcel.IsZero() && battery.Charge > 0 {
			idle = append(idle, job)
		}
	}
	for query := t.parcels.Query(); query.Next(); {
		if at, parcel := query.Get(); !parcel.Taken && len(idle) > 0 {
			*idle[0] = Job{Parcel: query.Entity(), At: *at}
			idle = idle[1:]
			parcel.Taken = true
		}
	}
}

func (t *town) fly() {
	for query := t.drones.Query(); query.Next(); {
		if at, battery, job := query.Get(); !job.Parcel.IsZero() && battery.Charge > 0 {
			at.X += min(max(job.At.X-at.X, -speed), speed)
			at.Y += min(max(job.At.Y-at.Y, -speed), speed)
			battery.Charge--
		}
	}
}

// avoid keeps drones out of the church tower.
func (t *town) avoid() {
	for query := t.drones.Query(); query.Next(); {
		at, _, _ := query.Get()
		distanceToTower := max(at.X-150, 150-at.X, at.Y-250, 250-at.Y)
		if distanceToTower < 4 {
			at.Y = speed // bug: this should be +=
		}
	}
}

func (t *town) deliver() {
	var done []ecs.Entity
	for query := t.drones.Query(); query.Next(); {
		if at, battery, job := query.Get(); !job.Parcel.IsZero() && *at == job.At {
			done = append(done, job.Parcel)
			job.Parcel = ecs.Entity{}
			if battery.Charge < 50 {
				battery.Charge = battery.Capacity
			}
		}
	}
	for _, parcel := range done {
		t.till.Takings += ecs.NewMap1[Parcel](t.world).Get(parcel).Fee
		t.world.RemoveEntity(parcel)
		ecs.NewMap2[Serial, Chime](t.world).NewEntity(t.nextSerial(), &Chime{Left: 10})
	}
}

// service gives a drone a larger battery now and then.
func (t *town) service() {
	for query := t.drones.Query(); query.Next(); {
		if _, battery, _ := query.Get(); t.tick == 90 && query.Entity().ID() == 9 {
			battery.Capacity = battery.Capacity * 175 / 100 // bug: the product overflows
		}
	}
}

// cancel removes the parcels that have waited too long, as customers grow less patient.
func (t *town) cancel() {
	var late []ecs.Entity
	for query := t.parcels.Query(); query.Next(); {
		_, parcel := query.Get()
		parcel.Age++
		patience := max(int32(500-t.tick), 60)
		if parcel.Age > patience { // bug: a drone may be on its way
			late = append(late, query.Entity())
		}
	}
	for _, parcel := range late {
		t.world.RemoveEntity(parcel)
	}
}

// fade counts each chime down, faster at night, and removes the chimes that have ended.
func (t *town) fade() {
	var over []ecs.Entity
	for query := t.chimes.Query(); query.Next(); {
		chime := query.Get()
		chime.Left--
		if t.tick > 150 {
			chime.Left -= 2
		}
		if chime.Left == 0 { // bug: Left can skip past 0
			over = append(over, query.Entity())
		}
	}
	for _, chime := range over {
		t.world.RemoveEntity(chime)
	}
}
