package loadgen

import (
	"fmt"
	"io"
	"time"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/record"
)

func (c *Config) records() bool { return c.Record != "" || c.History > 0 || c.EachSystem }

// footprint is what a recorder copies of a scene.
type footprint struct {
	bytesPerEntity float64
	// columns is the most that a table has, and tables is how many there are.
	columns, tables int
}

func footprintOf(world *arche.World) (f footprint) {
	const handleBytes = 8
	storage := ecs.FromArche(world)
	for _, table := range storage.Tables(nil) {
		columns, rowBytes := 1, handleBytes
		for id := range table.Mask.All() {
			columns, rowBytes = columns+1, rowBytes+int(storage.Components()[id].Type.Size())
		}
		f.bytesPerEntity += float64(table.Len*rowBytes) / rehearsalEntities
		f.columns, f.tables = max(f.columns, columns), f.tables+1
	}
	return f
}

// leastHistory estimates what a recorder needs before it can keep any earlier tick, erring on the
// high side. It rounds a short column up to a power of two, and a long one to its chunks.
func (p *plan) leastHistory(entities int) int64 {
	const buffers, perColumn, chunk = 8 << 20, 256, 64 << 10
	copied := int64(p.footprint.bytesPerEntity * float64(entities))
	columns := int64(p.footprint.columns) * int64(max(p.footprint.tables, min(p.Tables, entities)))
	return buffers + copied + copied/16 + columns*perColumn + min(copied, columns*chunk)
}

// history returns the recorder's memory limit, or 0 if there is no recorder.
func (p *plan) history(entities int) int64 {
	if !p.records() || p.History > 0 {
		return p.History
	}
	return max(512<<20, 2*p.leastHistory(entities))
}

func (p *plan) historyHolds(entities int) bool {
	return p.History == 0 || p.leastHistory(entities) <= p.History
}

func (p *plan) checkHistory(n int) error {
	switch {
	case !p.historyHolds(n):
		return fmt.Errorf("-history %s is too little: recording %s needs about %d MiB, and more for earlier ticks",
			human.Bytes(p.History), entities(n), p.leastHistory(n)>>20+1) // rounded up, so that it will do
	case p.History > 0 && p.bytesFor(1) > p.room.Bytes:
		return fmt.Errorf("-history %s is too much: %s leaves %s for all of the run", human.Bytes(p.History), p.room.Source, human.Bytes(p.room.Bytes))
	}
	return nil
}

// recording is what a recorder cost and held, beside its time in each frame.
type recording struct {
	EachSystem bool  `json:"each_system"`
	Ticks      int64 `json:"ticks"`
	// Waits counts the frames that waited for the disk, those of the warm-up too.
	Waits  int           `json:"waits"`
	Waited time.Duration `json:"waited_ns"`

	MemoryBytes int64 `json:"memory_bytes"`
	MemoryLimit int64 `json:"memory_limit"`
	// Memory held the ticks from FirstTick to LastTick at the end.
	FirstTick int64 `json:"first_tick"`
	LastTick  int64 `json:"last_tick"`

	File      string `json:"file"`
	FileBytes int64  `json:"file_bytes"`
	// Closing is how long the file took to catch up after the last frame.
	Closing time.Duration `json:"closing_ns"`
}

func (r *rig) startRecorder() (err error) {
	if r.records() {
		// The report tells of waits and failures, in terms of the flags.
		r.recorder, err = record.Start(r.debugger, record.Options{
			Memory: r.history(r.Entities), Path: r.Record, EachSystem: r.EachSystem, Log: io.Discard,
		})
	}
	return err
}

// timeRecorded times work in which the recorder may run, and returns the recorder's share separately.
func (r *rig) timeRecorded(p phase, work func()) (rest, recorded time.Duration) {
	before := r.recorder.Status().Time
	took := r.stopwatch(p, work)
	recorded = r.recorder.Status().Time - before
	return took - recorded, recorded
}

// countRecording ends the recorder's part in a frame.
func (r *rig) countRecording(took time.Duration) {
	status := r.recorder.Status()
	if status.Waited > r.waited {
		r.waits, r.waited = r.waits+1, status.Waited
	}
	r.times[recordPhase].add(took)
	r.note(status.Err)
}

// stopRecorder finishes the file. It returns nil if there is no recorder.
func (r *rig) stopRecorder() *recording {
	if r.recorder == nil {
		return nil
	}
	status := r.recorder.Status()
	out := &recording{
		EachSystem: r.EachSystem, Ticks: status.Recorded, Waits: r.waits, Waited: status.Waited,
		MemoryBytes: status.MemoryBytes, MemoryLimit: r.history(r.Entities), File: r.Record,
	}
	out.FirstTick, out.LastTick = r.recorder.Ticks()
	start := time.Now()
	r.note(r.recorder.Close())
	if r.Record != "" {
		out.Closing, out.FileBytes = time.Since(start), r.recorder.Status().FileBytes
	}
	return out
}

func (r *recording) write(w io.Writer) {
	how := ""
	if r.EachSystem {
		how = ", after each system"
	}
	fmt.Fprintf(w, "\nrecorded %s ticks%s\n", human.Count(int(r.Ticks)), how)
	fmt.Fprintf(w, "  memory: %s of %s, which holds ticks %d to %d\n", human.Bytes(r.MemoryBytes), human.Bytes(r.MemoryLimit), r.FirstTick, r.LastTick)
	if r.File == "" {
		return
	}
	fmt.Fprintf(w, "  file: %s, %s, %s a tick\n", printable.ShellWord(r.File), human.Bytes(r.FileBytes), human.Bytes(r.FileBytes/max(r.Ticks, 1)))
	fmt.Fprintf(w, "  waited for the disk: %s in %s of the frames, and %s after the last\n", human.Duration(r.Waited), human.Count(r.Waits), human.Duration(r.Closing))
}
