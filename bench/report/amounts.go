package main

import (
	"fmt"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

// amount is a row that is measured once, and not in rounds.
type amount struct {
	job     string
	measure func(*suite.Worlds) row
}

func (a amount) row(w *suite.Worlds) row {
	r := a.measure(w)
	r.job = a.job
	return r
}

func held(bytes int64) row {
	const most = 4e6
	return row{cost: megabytes(bytes), target: "≤ 4 MB", verdict: verdict(bytes <= most)}
}

// share bounds some bytes by a percentage of others.
func share(bytes int64, against string, whole int64, most float64) row {
	percent := 100 * float64(bytes) / float64(whole)
	r := row{cost: megabytes(bytes), against: against, itsCost: megabytes(whole), ratio: digits(percent) + "%"}
	if most != stated {
		r.target, r.verdict = fmt.Sprintf("≤ %v%%", most), verdict(percent <= most)
	}
	return r
}

var amounts = []amount{
	{"memory held after default frames", func(w *suite.Worlds) row { return held(suite.MeasureMemory(w).Default) }},
	{"memory held 100 frames after an unlimited one", func(w *suite.Worlds) row {
		memory := suite.MeasureMemory(w)
		r := held(memory.Later)
		r.against, r.itsCost = "just after it", megabytes(memory.Unlimited)
		return r
	}},
	{"size of a tick in memory", func(w *suite.Worlds) row {
		tick, world := suite.MeasureHistory(w)
		return share(tick, "the columns", world, 9)
	}},
	{"size of a tick in a file of 200", func(w *suite.Worlds) row {
		file := suite.MeasureFile(w, suite.LongFile)
		return share(file.Bytes/suite.LongFile, "the columns", file.World, 6)
	}},
	{"size of a tick in encoding/gob", func(w *suite.Worlds) row {
		tick, world := suite.MeasureGob(w)
		return share(tick, "the columns", world, stated)
	}},
	{"bytes read to open 200 ticks", func(w *suite.Worlds) row {
		file := suite.MeasureFile(w, suite.LongFile)
		return share(file.BytesToOpen(), "the file", file.Bytes, 1)
	}},
	{"recorder's heap after writing 200 ticks", func(w *suite.Worlds) row {
		file := suite.MeasureFile(w, suite.LongFile)
		return share(file.Held, "its limit", file.Limit, 100)
	}},
	{"simulate and write 200 ticks", func(w *suite.Worlds) row {
		long, short := suite.MeasureFile(w, suite.LongFile), suite.MeasureFile(w, suite.ShortFile)
		r := atMost("", "long", 12, "short", "20 ticks").row(map[string]result{"long": {median: long.Time}, "short": {median: short.Time}})
		r.allocs = ""
		return r
	}},
}
