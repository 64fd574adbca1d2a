package suite

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"time"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/record"
)

// The lengths of the two files, in ticks.
const (
	ShortFile = 20
	LongFile  = 10 * ShortFile
)

func (c *catalogue) addRecording() {
	for _, n := range []int{Million / 10, Million} {
		c.add("Record", n, "", "floor", func(w *Worlds) Job {
			return copyJob(w.scene(battleConfig(n)).World(), "", new([]byte))
		})
		c.add("Record", n, "", "tuned", recordTick(n))
	}
	c.add("Record", Million, "", "gob", func(w *Worlds) Job {
		world := w.scene(battleConfig(Million)).World()
		encoded := &bytes.Buffer{}
		return Job{Run: func() {
			encoded.Reset()
			gobColumns(world, encoded)
		}}
	})
	// The caches cannot be evicted while a file is being written, so both sides of this comparison run warm.
	for _, n := range []int{Million / 100, Million} {
		c.add("Path", n, "cache=warm", "tuned-in-memory", recordBurst(n, false))
		c.add("Path", n, "cache=warm", "tuned", recordBurst(n, true))
	}
}

// recordedBattle is a battle with a recorder. No other case steps it, so each delta covers one tick.
type recordedBattle struct {
	*sim.Sim
	debugger *debugcore.Debugger
	recorder *record.Recorder
}

// memoryFor returns the recorder's memory limit for n entities. It is the default limit at a million
// entities, and is scaled so that a smaller world keeps the same number of ticks.
func memoryFor(n int) int64 {
	const buffers = 8 << 20
	return buffers + (512<<20-buffers)*int64(n)/Million
}

func (w *Worlds) record(n int, options record.Options) recordedBattle {
	s := newScene(battleConfig(n))
	d := w.own(debugcore.Attach(s.World(), s.Options()))
	s.OnSystem(d.BeginSystem)
	options.Memory = memoryFor(n)
	options.Log = io.Discard
	recorder := must(record.Start(d, options))
	w.open = append(w.open, recorder)
	return recordedBattle{Sim: s, debugger: d, recorder: recorder}
}

// fill records until the recorder has evicted its oldest tick, which is its steady state in a long run.
func (r recordedBattle) fill() recordedBattle {
	start := r.Ticks() + 1
	var oldest int64
	for oldest <= start {
		r.Step()
		r.debugger.Tick()
		check(r.recorder.Status().Err)
		oldest, _ = r.recorder.Ticks()
	}
	return r
}

func recordTick(n int) func(*Worlds) Job {
	return func(w *Worlds) Job {
		r := w.record(n, record.Options{}).fill()
		return Job{between: r.Step, Run: r.debugger.Tick}
	}
}

// recordBurst gives the mean time of Tick in a battle that runs without a break, as it must for Tick to catch up with
// a file's writer. The first tick of each run is not timed, since the writer is idle then.
func recordBurst(n int, toFile bool) func(*Worlds) Job {
	const timedTicks = 10
	return func(w *Worlds) Job {
		var options record.Options
		if toFile {
			options.Path = filepath.Join(w.Dir, fmt.Sprint("burst", n, ".mdrec"))
			options.Replace = true
		}
		r := w.record(n, options).fill()
		var spent time.Duration
		return Job{spent: &spent, after: r.awaitWriter, Run: func() {
			r.Step()
			r.debugger.Tick()
			for range timedTicks {
				r.Step()
				start := time.Now()
				r.debugger.Tick()
				spent += time.Since(start) / timedTicks
			}
		}}
	}
}

// awaitWriter returns once the file has stopped growing, so that its writer does not slow the next case.
func (r recordedBattle) awaitWriter() {
	for size := int64(0); r.recorder.Status().FileBytes != size; time.Sleep(20 * time.Millisecond) {
		size = r.recorder.Status().FileBytes
	}
}

func (c *catalogue) addReplays() {
	for _, n := range []int{Million / 10, Million} {
		c.add("StepBack", n, "from=memory", "replay", func(w *Worlds) Job {
			return stepBack(w.record(n, record.Options{}).fill().recorder.Recording)
		})
	}
	c.add("StepBack", Million, "from=file", "replay", func(w *Worlds) Job {
		recording := MeasureFile(w, LongFile).open()
		w.open = append(w.open, recording)
		return stepBack(recording)
	})
	for _, ticks := range []int{ShortFile, LongFile} {
		c.add("Open", Million, fmt.Sprint("ticks=", ticks), "replay", func(w *Worlds) Job {
			file := MeasureFile(w, ticks)
			return Job{Run: func() { check(file.open().Close()) }}
		})
		// Each run opens the file anew, so that it has no nearby tick to start from.
		c.add("Seek", Million, fmt.Sprint("ticks=", ticks), "replay", func(w *Worlds) Job {
			file := MeasureFile(w, ticks)
			rng := rand.New(rand.NewPCG(1, 3))
			return Job{Run: func() {
				recording := file.open()
				first, last := recording.Ticks()
				drawTick(recording, first+rng.Int64N(last-first+1))
				check(recording.Close())
			}}
		})
	}
}

func drawTick(recording *record.Recording, tick int64) {
	past := must(recording.At(tick))
	frameJob(past, nil).Run()
}

// stepBack returns a job that draws the previous tick on each run, from the last tick to the first.
// The jump back to the last tick is not timed.
func stepBack(recording *record.Recording) Job {
	first, last := recording.Ticks()
	tick := first
	return Job{
		between: func() {
			if tick == first {
				tick = last
				drawTick(recording, tick)
			}
		},
		Run: func() {
			tick--
			drawTick(recording, tick)
		},
	}
}

// addCalls lists the calls that are too short to time one by one.
func (c *catalogue) addCalls() {
	const calls = 100_000
	empty := func(w *Worlds) *debugcore.Debugger { return w.own(debugcore.Attach(new(arche.NewWorld()))) }
	ticks := func(d *debugcore.Debugger) Job {
		return Job{calls: calls, Run: func() {
			for range calls {
				d.Tick()
			}
		}}
	}
	c.add("Idle", 1, "cache=warm", "tuned", func(w *Worlds) Job { return ticks(empty(w)) })

	c.add("BeginSystem", 1, "cache=warm", "floor", func(*Worlds) Job {
		start := time.Now()
		return Job{calls: calls, Run: func() {
			for range calls {
				Sink += uint64(time.Since(start))
			}
		}}
	})
	c.add("BeginSystem", 1, "cache=warm", "tuned", func(w *Worlds) Job {
		d := empty(w)
		names := []string{"Input", "Think", "Steer", "Move", "Collide", "Fight", "Loot", "Spawn", "Sound", "Render"}
		return Job{calls: calls, Run: func() {
			for range calls / len(names) {
				for _, name := range names {
					d.BeginSystem(name)
				}
				d.Tick()
			}
		}}
	})
}
