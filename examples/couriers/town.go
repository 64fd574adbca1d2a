package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/mlange-42/ark/ecs"
)

type (
	// Serial numbers all entities in the order that they are made.
	Serial uint32
	// Position is in metres.
	Position struct{ X, Y int32 }
	// Battery powers a drone.
	Battery struct{ Charge, Capacity int16 }
	// Job is the parcel that a drone is to fetch, and where.
	Job struct {
		Parcel ecs.Entity
		At     Position
	}
	// Shop sends parcels.
	Shop struct{ Price int32 }
	// Parcel waits for a drone.
	Parcel struct {
		Fee, Age int32
		Taken    bool
	}
	// Chime is a sound, which plays for some ticks.
	Chime struct{ Left int32 }

	// Till is a resource: the fees so far.
	Till struct{ Takings int32 }
	// Dice is a resource: the town's random number generator.
	Dice struct{ *rand.Rand }
)

type town struct {
	world  *ecs.World
	tick   int
	serial Serial
	till   Till
	dice   Dice

	shops       []ecs.Entity
	shopsByName map[string]ecs.Entity

	drones  *ecs.Filter3[Position, Battery, Job]
	parcels *ecs.Filter2[Position, Parcel]
	chimes  *ecs.Filter1[Chime]
}

func newTown() *town {
	w := ecs.NewWorld()
	t := &town{
		world:       w,
		dice:        Dice{rand.New(rand.NewPCG(1, 2))},
		shopsByName: map[string]ecs.Entity{},
		drones:      ecs.NewFilter3[Position, Battery, Job](w),
		parcels:     ecs.NewFilter2[Position, Parcel](w),
		chimes:      ecs.NewFilter1[Chime](w),
	}
	ecs.AddResource(w, &t.till)
	ecs.AddResource(w, &t.dice)
	drones := ecs.NewMap4[Serial, Position, Battery, Job](w)
	for range 40 {
		drones.NewEntity(t.nextSerial(), t.somewhere(), &Battery{Charge: 200, Capacity: 200}, &Job{})
	}
	shops := ecs.NewMap3[Serial, Position, Shop](w)
	for i := range 60 {
		shop := shops.NewEntity(t.nextSerial(), t.somewhere(), &Shop{Price: 5})
		t.shops = append(t.shops, shop)
		t.shopsByName[fmt.Sprint("shop ", i)] = shop
	}
	return t
}

func (t *town) nextSerial() *Serial {
	t.serial++
	return new(t.serial)
}

func (t *town) somewhere() *Position { return &Position{t.dice.Int32N(400), t.dice.Int32N(400)} }

func (t *town) report() string {
	stranded := 0
	for query := t.drones.Query(); query.Next(); {
		if _, battery, _ := query.Get(); battery.Charge < 0 {
			stranded++
		}
	}
	entities := t.world.Stats().Entities.Used
	return fmt.Sprintf("tick %d: %d entities, %d stranded, takings %d", t.tick, entities, stranded, t.till.Takings)
}
