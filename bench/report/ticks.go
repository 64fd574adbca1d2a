package main

import (
	"github.com/massdebug/massdebug/bench/internal/games"
	"github.com/massdebug/massdebug/bench/internal/suite"
)

func wholeTick(scene, impl string) string { return "Tick/n=" + scene + "/impl=" + impl }

const (
	battleTick     = "1000000/scene=battle"
	gridsTick      = "200/scene=grids"
	referencesTick = "300000/scene=references"
	listsTick      = "300/cache=warm"
	colonyTick     = "55500/scene=colony"
)

// tickTargets give what a recorder adds to a whole tick.
var tickTargets = []target{
	nearCopy("the battle at a million, after each of 11 systems", wholeTick(battleTick, "tuned"), 4),
	nearCopy("the same with `CompareAll`", wholeTick(battleTick, "tuned-compare-all"), noTarget),
	nearCopy("the battle, only at the end of the tick", wholeTick(battleTick, "tuned-tick-only"), 1.1),
	atMost("22 MB of grids that do not change, after each of 24 systems", wholeTick(gridsTick, "tuned"),
		1, wholeTick(gridsTick, "floor"), "copying the grids"),
	atMost("the same with `CompareAll`", wholeTick(gridsTick, "tuned-compare-all"),
		noTarget, wholeTick(gridsTick, "floor"), "copying the grids"),
	atMost("a slice, a pointer and a text in each of 300,000 entities, a tenth changed", wholeTick(referencesTick, "tuned"),
		4, wholeTick(referencesTick, "floor"), "a deep copy"),
	atMost("300 entities with lists, after each of 10 systems, caches warm", wholeTick(listsTick, "tuned"),
		noTarget, wholeTick(listsTick, "tuned-tick-only"), "only at the end"),
	atMost("a colony game, after each of 20 systems", wholeTick(colonyTick, "tuned"),
		noTarget, wholeTick(colonyTick, "unrecorded"), "its own tick"),
	atMost("the colony, only at the end of the tick", wholeTick(colonyTick, "tuned-tick-only"),
		noTarget, wholeTick(colonyTick, "unrecorded"), "its own tick"),
}

// changeAmount gives the size of a tick in which little of some large data changes.
func changeAmount(job string, build func() *games.Game) amount {
	return amount{job, func(w *suite.Worlds) row {
		return percentRow(suite.MeasureChange(w, build()), "the data", games.LargeBytes, 1)
	}}
}
