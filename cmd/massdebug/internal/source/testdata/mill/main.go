// Mill uses ark-tools, with a generic system and one whose methods are promoted.
package main

import (
	"github.com/mlange-42/ark-tools/app"
	"github.com/mlange-42/ark/ecs"
)

type Wheel struct{ Turns int }

type base struct{ wheels *ecs.Filter1[Wheel] }

func (b *base) Initialize(w *ecs.World) {
	b.wheels = ecs.NewFilter1[Wheel](w)
	ecs.NewMap1[Wheel](w).NewBatchFn(3, func(_ ecs.Entity, wheel *Wheel) { // = Turn create Wheel
		wheel.Turns = 1
	})
}

func (*base) Finalize(*ecs.World) {}

func (b *base) all(yield func(*Wheel) bool) {
	for query := b.wheels.Query(); query.Next(); {
		yield(query.Get())
	}
}

type Turn struct{ base }

func (s *Turn) Update(*ecs.World) {
	for wheel := range s.all {
		wheel.Turns++ // = Turn write Wheel.Turns; Turn 2 write Wheel.Turns
	}
}

type Brake[T any] struct{ base }

func (s *Brake[T]) Update(*ecs.World) {
	done := make(chan *Wheel, 3)
	for wheel := range s.all {
		done <- wheel
	}
	defer func() {
		(<-done).Turns = 0 // = Brake write Wheel.Turns
	}()
}

var jobs = make(chan func())

type Grind struct{ base }

func (s *Grind) Update(*ecs.World) {
	for wheel := range s.all {
		jobs <- func() { wheel.Turns-- } // = Grind write Wheel.Turns
	}
}

func main() {
	go func() {
		for job := range jobs {
			job()
		}
	}()
	a := app.New()
	a.AddSystem(&Turn{})
	a.AddSystem(&Turn{})
	a.AddSystem(&Brake[int]{})
	a.AddSystem(&Grind{})
	a.Run()
}
