package suite

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/massdebug/massdebug/record"
)

// LongRun is the number of ticks in the longest recording of a small world.
const LongRun = 100_000

// fewPeople is the size of a small world.
const fewPeople = 20

func longRun(ticks int) hamlet { return hamlet{runs: 1, ticks: ticks, people: fewPeople} }

// addReading lists the questions about recordings that are long, or have many runs, systems or tables. Most come in two
// sizes, which shows whether they take linear time.
func (c *catalogue) addReading() {
	add := func(variant string, h hamlet, build func(*Worlds, hamlet) Job) {
		c.add("Reading", h.people, variant, "replay", func(w *Worlds) Job { return build(w, h) })
		(*c)[len(*c)-1].Slow = true
	}
	for _, scale := range []int{1, 10} {
		ticks := LongRun / 10 * scale
		add(fmt.Sprint("ask=history/ticks=", ticks), longRun(ticks), historyJob)
		add(fmt.Sprint("ask=diff/ticks=", ticks), longRun(ticks), diffJob)

		mover := hamlet{runs: 1, ticks: 200 * scale, people: 10_000, houses: 200, restless: true}
		add(fmt.Sprint("ask=history/moves=", mover.ticks), mover, historyJob)

		busy := hamlet{runs: 1, ticks: 500, people: 300, systems: 6 * scale}
		add(fmt.Sprint("ask=history/systems=", busy.systems), busy, historyJob)

		town := hamlet{runs: 1, ticks: 50, people: 1000 * scale, houses: 500 * scale}
		add(fmt.Sprint("ask=diff/tables=", town.houses), town, diffJob)

		sweep := hamlet{runs: 200 * scale, ticks: 10, people: fewPeople}
		add(fmt.Sprint("ask=export/runs=", sweep.runs), sweep, exportJob)
	}
	add("ask=export/runs=1", longRun(20_000), exportJob)

	crowd := hamlet{runs: 1, ticks: 3, people: 200_000}
	add("ask=diff/floats=equal", crowd, diffJob)
	add("ask=diff/floats=close", crowd, func(w *Worlds, h hamlet) Job {
		drifting := h
		drifting.driftFrom = 1
		return diffOf(h.file(w), drifting.file(w), record.DiffOptions{Tolerance: 1e-6})
	})
}

// file returns the path of the hamlet's recording, which it writes only once.
func (h hamlet) file(w *Worlds) string {
	path := filepath.Join(w.Dir, fmt.Sprintf("hamlet%v.mdrec", h))
	if !exists(path) {
		h.write(path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func historyJob(w *Worlds, h hamlet) Job {
	path := h.file(w)
	return Job{Run: func() {
		r := must(record.Open(path))
		defer r.Close()
		Sink += uint64(len(must(r.History(context.Background(), "1")).Changes))
	}}
}

func diffJob(w *Worlds, h hamlet) Job { return diffOf(h.file(w), h.file(w), record.DiffOptions{}) }

// diffOf compares two files in which it must find no difference.
func diffOf(pathA, pathB string, options record.DiffOptions) Job {
	return Job{Run: func() {
		a := must(record.Open(pathA))
		defer a.Close()
		b := must(record.Open(pathB))
		defer b.Close()
		if result := must(record.Diff(context.Background(), a, b, options)); result.Parting != nil {
			panic(result)
		}
	}}
}

// exportJob runs the command, since export has no API. Its time includes the start of the process.
func exportJob(w *Worlds, h hamlet) Job {
	run := func(name string, args ...string) {
		output, err := exec.CommandContext(context.Background(), name, args...).CombinedOutput()
		if err != nil {
			check(fmt.Errorf("%w: %s", err, output))
		}
	}
	command := filepath.Join(w.Dir, "massdebug.exe") // Windows needs the extension, and no other system minds it
	if !exists(command) {
		run("go", "build", "-o", command, "github.com/massdebug/massdebug/cmd/massdebug")
	}
	path := h.file(w)
	return Job{Run: func() { run(command, "export", path, "-o", filepath.Join(w.Dir, "export.parquet")) }}
}

// BytesToOpenLongRun returns all that is allocated to open a recording of [LongRun] ticks and to find those.
func BytesToOpenLongRun(w *Worlds) int64 {
	path := longRun(LongRun).file(w)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r := must(record.Open(path))
	defer r.Close()
	_, last := r.Ticks()
	Sink += uint64(last)
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}
