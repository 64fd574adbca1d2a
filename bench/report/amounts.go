package main

import (
	"fmt"

	"github.com/massdebug/massdebug/bench/internal/games"
	"github.com/massdebug/massdebug/bench/internal/suite"
)

const amountsTitle = "Memory and files"

// amount is a row of the table that is measured once, and not in rounds. Most amounts are sizes.
type amount struct {
	job     string
	measure func(*suite.Worlds) row
}

func (a amount) row(w *suite.Worlds) row {
	r := a.measure(w)
	r.job = a.job
	return r
}

// heldRow checks the heap that a debugger holds against its target.
func heldRow(bytes int64) row {
	const maxBytes = 4e6
	return row{cost: megabytes(bytes), target: "≤ 4 MB", verdict: verdict(bytes <= maxBytes)}
}

// percentRow checks that bytes is at most maxPercent percent of whole. against is the label of whole.
func percentRow(bytes int64, against string, whole int64, maxPercent float64) row {
	percent := 100 * float64(bytes) / float64(whole)
	r := row{cost: megabytes(bytes), against: against, peerCost: megabytes(whole), ratio: digits(percent) + "%"}
	if maxPercent != noTarget {
		r.target = fmt.Sprintf("≤ %v%%", maxPercent)
		r.verdict = verdict(percent <= maxPercent)
	}
	return r
}

var amounts = []amount{
	{"memory held after default frames", func(w *suite.Worlds) row {
		return heldRow(suite.MeasureMemory(w).Default)
	}},
	{"memory held 100 frames after an unlimited one", func(w *suite.Worlds) row {
		memory := suite.MeasureMemory(w)
		r := heldRow(memory.Later)
		r.against = "just after it"
		r.peerCost = megabytes(memory.Unlimited)
		return r
	}},
	{"size of a tick in memory", func(w *suite.Worlds) row {
		tick, world := suite.MeasureHistory(w)
		return percentRow(tick, "the columns", world, 9)
	}},
	changeAmount("a tick with one new key in a large map", games.LargeMap),
	changeAmount("a tick that pops a long queue", games.Queue),
	changeAmount("a tick that changes an array of which 100 entities hold slices", games.SharedArray),
	{"size of a tick in a file of 200", func(w *suite.Worlds) row {
		file := suite.MeasureFile(w, suite.LongFile)
		return percentRow(file.Bytes/suite.LongFile, "the columns", file.World, 6)
	}},
	{"size of a tick in encoding/gob", func(w *suite.Worlds) row {
		tick, world := suite.MeasureGob(w)
		return percentRow(tick, "the columns", world, noTarget)
	}},
	{"bytes read to open 200 ticks", func(w *suite.Worlds) row {
		file := suite.MeasureFile(w, suite.LongFile)
		return percentRow(file.BytesToOpen(), "the file", file.Bytes, 1)
	}},
	openingAmount,
	{"recorder's heap after writing 200 ticks", func(w *suite.Worlds) row {
		file := suite.MeasureFile(w, suite.LongFile)
		return percentRow(file.Held, "its limit", file.Limit, 100)
	}},
	{"simulate and write 200 ticks", func(w *suite.Worlds) row {
		long := suite.MeasureFile(w, suite.LongFile)
		short := suite.MeasureFile(w, suite.ShortFile)
		run := results{"long": {Median: long.Time}, "short": {Median: short.Time}}
		r := atMost("", "long", 12, "short", "20 ticks").row([]results{run})
		r.allocs = ""
		return r
	}},
}
