package main

import (
	"io"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/record"
)

func TestFirst(t *testing.T) {
	file := depot{nudgeAt: 31}.record(t)
	assert.Regexp(t, `^tick 12.*Scan: 1 matched .*\n  #107 .*parcel.Weight = -2\n$`, output(t, "first", file, "parcel.Weight < 0"))
	nudged := decoded[record.Onset](t, "first", file, "position.Y != prev(position.Y)")
	assert.Equal(t, []any{int64(31), "Convey", "105"}, []any{nudged.Tick, nudged.System, nudged.Offenders[0].Entity.UID.String()})
	assert.Equal(t, "no tick from 3 to 11 matches parcel.Weight < 0\n", output(t, "first", file, "parcel.Weight < 0", "-from", "3", "-to", "11"))
	assert.Contains(t, output(t, "find", file, "changed(position.Y)", "-tick", "31"), "1 matched")

	fails(t, 2, "column 1: ", "first", file, "percel.Weight < 0")
	fails(t, 2, "-from 9 is after -to 3", "first", file, "has(parcel)", "-from", "9", "-to", "3")
	fails(t, 1, "which has ticks 1 to 40", "first", file, "has(parcel)", "-from", "41")
}

func TestHistory(t *testing.T) {
	file := depot{}.record(t)
	last := func(args ...string) record.Change {
		changes := decoded[record.History](t, append([]string{"history", file}, args...)...).Changes
		return changes[len(changes)-1]
	}
	spoilt := record.Change{Tick: 12, Step: 2, System: "Scan", Event: record.Changed, Field: "parcel.Weight", Old: "1.5", New: "-2"}
	for _, who := range []string{"107", "#107", "9.0"} {
		assert.Equal(t, spoilt, last(who, "parcel.Weight", "position.Y"), who)
	}
	assert.Equal(t, record.Change{Tick: 20, Step: 3, System: "Deliver", Event: record.Removed}, last("103"))
	assert.Equal(t, record.Change{Tick: 20, Step: 3, System: "Deliver", Event: record.Changed, Field: "ledger.Delivered", Old: "0", New: "1"}, last("ledger"))
	assert.Regexp(t, `\n *12 +Scan +parcel.Weight +1.5 -> -2\n`, output(t, "history", file, "107"))

	fails(t, 1, "#1053", "history", file, "#1,053")
	fails(t, 1, `did you mean`, "history", file, "legder")
	fails(t, 2, "WHO is missing", "history", file)
}

func TestSeries(t *testing.T) {
	file := depot{again: true}.record(t)
	type line struct{ Values []float64 }
	got := decoded[struct{ Lines []line }](t, "series", file, "count(has(parcel))", "ledger.Delivered", "#105 position.X", "-run", "1", "-from", "19", "-to", "21")
	assert.Equal(t, []line{{[]float64{30, 29, 29}}, {[]float64{0, 1, 1}}, {[]float64{19, 20, 21}}}, got.Lines)
	assert.Regexp(t, `^tick +ledger.Delivered\n +1 +1\n +2 +1\n +3 +1\nthe recording has 2 runs, and this is the last\n$`, output(t, "series", file, "ledger.Delivered"))
	fails(t, 2, "EXPR is missing", "series", file)
}

func TestSystems(t *testing.T) {
	file := depot{}.record(t)
	touched := map[string][2]int64{}
	for _, system := range decoded[record.Systems](t, "systems", file, "-from", "12", "-to", "20").List {
		touched[system.Name] = [2]int64{system.Removed, system.Changed}
	}
	assert.Equal(t, map[string][2]int64{"Convey": {0, 9 * 30}, "Scan": {0, 1}, "Deliver": {1, 0}}, touched)
	assert.Regexp(t, `(?s)p50.*Convey.*Scan.*Deliver`, output(t, "systems", file))
}

func TestDiff(t *testing.T) {
	plain, nudged, overcharged := depot{}.record(t), depot{nudgeAt: 31}.record(t), depot{overchargeAt: 7}.record(t)
	parts := func(pattern string, args ...string) {
		t.Helper()
		got := massdebug(append([]string{"diff", plain}, args...)...)
		assert.Equal(t, result{code: 3, stdout: got.stdout}, got)
		assert.Regexp(t, pattern, got.stdout)
	}
	parts(`tick 31.*Convey.*\n.*105.*position.Y.*5\.5`, nudged)
	parts(`tick 7.*Deliver.*\n.*ledger.Fees`, overcharged)
	parts(`"system": "Convey"`, nudged, "-json", "-pair-by", "parcel.Code")
	parts(`tick 35`, nudged, "-from", "35")
	for _, args := range [][]string{
		{plain}, {nudged, "-to", "30"}, {nudged, "-skip", "parcel.Code == 105"},
		{nudged, "-skip", "parcel.Code == 105", "-skip", "parcel.Code == 106"},
		{nudged, "-exclude", "ledger, position.Y"}, {overcharged, "-exclude", "ledger.Fees", "-exclude", "position"},
	} {
		assert.Contains(t, output(t, append([]string{"diff", plain}, args...)...), "no differences")
	}
	twice := depot{again: true}.record(t)
	assert.Contains(t, output(t, "diff", plain, twice, "-run-b", "1"), "no differences")
	parts(`part at tick 1\b`, twice)
	assert.Equal(t, 3, run(t.Context(), []string{"diff", plain, nudged}, writerFunc(func(string) error { return syscall.EPIPE }), io.Discard))

	fails(t, 2, "B is missing", "diff", plain)
	fails(t, 2, "want 1 or more", "diff", plain, nudged, "-limit", "0")
	fails(t, 1, "no tick in common", "diff", plain, nudged, "-to", "0")
	fails(t, 2, "column ", "diff", plain, nudged, "-skip", "parcel.Code ==")
	fails(t, 2, "did you mean", "diff", plain, nudged, "-pair-by", "parcel.Cod")
	fails(t, 1, plain, "diff", twice, plain, "-run", "2")
}

func TestAWrongFieldOrExpressionIsAMistakeInEveryCommand(t *testing.T) {
	file := depot{}.record(t)
	for _, field := range []string{"parcel.Wieght", "percel"} {
		for _, args := range [][]string{
			{"history", file, "107", field},
			{"show", file, "107", field},
			{"series", file, field},
			{"series", file, "#107 " + field},
			{"diff", file, file, "-exclude", field},
			{"diff", file, file, "-pair-by", field},
			{"diff", file, file, "-uid", field},
			{"find", file, "true", "-sort", field},
			{"find", file, "true", "-uid", field},
			{"first", file, "true", "-position", field},
			{"systems", file, "-uid", field},
			{"suspects", file, "-uid", field},
		} {
			fails(t, 2, "did you mean", args...)
		}
	}
	for cause, args := range map[string][]string{
		`no field "Fes"`:         {"history", file, "ledger", "Fes"},
		`no field "Feees"`:       {"history", file, "ledger.Feees"},
		"a history of its own":   {"history", file, "107", "ledger.Fees"},
		"put a UID before it":    {"history", file, "parcel"},
		"is no entity":           {"history", file, "107x"},
		"names no value":         {"series", file, "#107"},
		"a series needs":         {"series", file, "parcel.Label"},
		"not a number":           {"series", file, "parcel"},
		"from 1 to 8":            append([]string{"series", file}, slices.Repeat([]string{"count()"}, 9)...),
		"cannot sort":            {"find", file, "true", "-sort", "parcel"},
		"not an integer":         {"find", file, "true", "-uid", "parcel.Weight"},
		"the same for all":       {"diff", file, file, "-pair-by", "ledger.Fees"},
		"an entity's own values": {"diff", file, file, "-skip", "changed(parcel.Weight)"},
	} {
		fails(t, 2, cause, args...)
	}
}
