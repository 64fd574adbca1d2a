package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestShow(t *testing.T) {
	file := depot{}.record(t)
	const spoilt = "tick 12, after Scan: #107 (entity 9.0) at (12, 7, 0)\n" +
		"  parcel: {Code:107 Weight:-2 Label:\"fragile\\x1b[2J\"}\n" +
		"  position: (12, 7)\n"
	assert.Equal(t, spoilt, output(t, "show", file, "107", "-tick", "12", "-after", "Scan"))
	assert.Equal(t, "tick 12, after Convey: #107 (entity 9.0) at (12, 7, 0)\n  parcel.Weight: 1.5\n",
		output(t, "show", file, "9.0", "parcel.Weight", "-tick", "12", "-after", "Convey"))
	assert.Equal(t, "tick 40: ledger: {Delivered:1 Fees:0}\n", output(t, "show", file, "ledger"))
	assert.Equal(t, "tick 20, after Scan: ledger.Delivered: 0\n", output(t, "show", file, "ledger", "Delivered", "-tick", "20", "-after", "Scan"))

	type answer struct {
		Tick, After string
		debugcore.Shown
	}
	got := decoded[answer](t, "show", file, "107", "-after", "Scan")
	assert.Equal(t, []string{"40", "Scan", "-2"}, []string{got.Tick, got.After, got.Entities[0].Components[0].Fields[1].Text})

	fails(t, 1, "tick 20: #103: no such entity is alive", "show", file, "103", "-tick", "20")
	fails(t, 1, `did you mean "ledger"`, "show", file, "legder")
	fails(t, 2, "parcel is a component", "show", file, "parcel")
	fails(t, 2, "WHO is missing", "show", file)
}

func TestShowTakesWhatAnswersPrint(t *testing.T) {
	file := depot{again: true}.record(t)
	line := func(number int, args ...string) string { return strings.Split(output(t, args...), "\n")[number] }
	offender, _, _ := strings.Cut(line(1, "first", file, "parcel.Weight < 0"), ": ")
	row, _, _ := strings.Cut(line(2, "find", file, "parcel.Weight < 0"), "-2")
	for _, who := range []string{offender, row, line(0, "history", file, "107")} {
		assert.Contains(t, output(t, "show", file, who), "tick 3: #107 (entity 9.0)", who)
	}

	inFirstRun := line(0, "history", file, "103")
	require.Equal(t, "#103 (entity 5.0) in run 1", inFirstRun)
	assert.Contains(t, output(t, "show", file, inFirstRun, "-tick", "19"), "at (19, 3, 0)")
	assert.Contains(t, output(t, "show", file, "ledger in run 1"), "tick 40: ")
	fails(t, 2, "-run is 2, but the name is of run 1", "show", file, inFirstRun, "-run", "2")
}

func TestAfter(t *testing.T) {
	file := depot{}.record(t)
	assert.Equal(t, "tick 12, after Convey: 0 matched parcel.Weight < 0\n",
		output(t, "find", file, "parcel.Weight < 0", "-tick", "12", "-after", "Convey"))
	assert.Contains(t, output(t, "find", file, "parcel.Weight < 0", "-tick", "12", "-after", "scan"), "1 matched")
	assert.Equal(t, "Scan", decoded[struct{ After string }](t, "find", file, "has(parcel)", "-after", "Scan").After)

	fails(t, 1, `did you mean "Convey"`, "find", file, "has(parcel)", "-after", "Convoy")
	fails(t, 1, "which has ticks 1 to 40", "find", file, "has(parcel)", "-after", "Scan", "-tick", "41")
	fails(t, 2, "want a system's name", "find", file, "has(parcel)", "-after", "")
}

func TestAfterASystemThatRunsTwice(t *testing.T) {
	recordWith := func(eachSystem bool) string {
		world, books := ecs.NewWorld(), &ledger{}
		ecs.AddResource(world, books)
		d, err := arkdebug.Attach(world)
		require.NoError(t, err)
		defer d.Close()
		path := filepath.Join(t.TempDir(), "twice.mdrec")
		recorder, err := record.Start(d, record.Options{Path: path, EachSystem: eachSystem, Log: io.Discard})
		require.NoError(t, err)
		for _, system := range []string{"Charge", "Audit", "Charge"} {
			d.BeginSystem(system)
			books.Fees++
		}
		d.Tick()
		require.NoError(t, recorder.Close())
		return path
	}
	file := recordWith(true)
	fails(t, 2, `ran 2 times in tick 1; write "Charge#1" or "Charge#2"`, "show", file, "ledger", "-after", "Charge")
	assert.Contains(t, output(t, "show", file, "ledger", "-after", "Charge#1"), "Fees:1")
	assert.Contains(t, output(t, "show", file, "ledger", "-after", "Charge#2"), "Fees:3")
	fails(t, 1, "made without EachSystem", "show", recordWith(false), "ledger", "-after", "Audit")
}
