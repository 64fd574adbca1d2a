package bees

import (
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
)

type Honey struct{ Cells []int }

type Bee struct{ Load int }

// Feed has a namesake in package wasps.
type Feed struct {
	cells []int
	bees  generic.Map1[Bee]
}

func (s *Feed) Initialize(w *ecs.World) {
	honey := &Honey{Cells: make([]int, 3)}
	ecs.AddResource(w, honey)
	s.cells = honey.Cells
	s.cells[0] = 1
	s.bees = generic.NewMap1[Bee](w)
	s.bees.New()
}

func (s *Feed) Update(*ecs.World) {
	s.cells[1] += 2         // = Feed write Honey.Cells[1]
	s.bees.NewWith(&Bee{1}) // = Feed create Bee
}

func (s *Feed) Finalize(*ecs.World) {}
