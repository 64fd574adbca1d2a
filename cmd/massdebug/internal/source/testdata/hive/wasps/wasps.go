package wasps

import (
	"github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/cmd/massdebug/internal/source/testdata/hive/bees"
)

type Feed struct{}

func (Feed) Initialize(*ecs.World) {}

func (Feed) Update(w *ecs.World) {
	ecs.GetResource[bees.Honey](w).Cells[1]-- // = Feed 2 write Honey.Cells[1]
}

func (Feed) Finalize(*ecs.World) {}
