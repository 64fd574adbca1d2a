package main

import (
	"fmt"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

func reading(entities int, variant string) string {
	return fmt.Sprintf("Reading/n=%d/%s/impl=replay", entities, variant)
}

// linear is how many times as long a job may take on ten times as much.
const linear = 12

var readingTargets = []target{
	atMost("history over 100,000 small ticks", reading(20, "ask=history/ticks=100000"),
		linear, reading(20, "ask=history/ticks=10000"), "10,000 ticks"),
	atMost("diff over 100,000 small ticks", reading(20, "ask=diff/ticks=100000"),
		linear, reading(20, "ask=diff/ticks=10000"), "10,000 ticks"),
	atMost("history of an entity that changes tables 2,000 times", reading(10_000, "ask=history/moves=2000"),
		linear, reading(10_000, "ask=history/moves=200"), "200 times"),
	atMost("history with 60 systems", reading(300, "ask=history/systems=60"),
		linear, reading(300, "ask=history/systems=6"), "6 systems"),
	atMost("diff with 5,000 relation tables", reading(10_000, "ask=diff/tables=5000"),
		linear, reading(1000, "ask=diff/tables=500"), "500 tables"),
	atMost("export of 2,000 runs", reading(20, "ask=export/runs=2000"),
		linear, reading(20, "ask=export/runs=200"), "200 runs"),
	atMost("export of 2,000 runs", reading(20, "ask=export/runs=2000"),
		noTarget, reading(20, "ask=export/runs=1"), "the same rows in one run"),
	atMost("diff with a tolerance, when 200,000 entities all differ within it", reading(200_000, "ask=diff/floats=close"),
		noTarget, reading(200_000, "ask=diff/floats=equal"), "equal runs"),
}

var openingAmount = amount{"memory to open 100,000 small ticks, for each", func(w *suite.Worlds) row {
	const maxBytes = 100
	bytes := suite.BytesToOpenLongRun(w) / suite.LongRun
	return row{
		cost:    fmt.Sprintf("%d bytes", bytes),
		target:  fmt.Sprintf("≤ %d bytes", maxBytes),
		verdict: verdict(bytes <= maxBytes),
	}
}}
