package loadgen

import (
	"fmt"
	"io"
	"time"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/record"
)

func (c *Config) usesRecorder() bool { return c.Record != "" || c.History > 0 || c.EachSystem }

// recordingReport is what a recorder cost and held, apart from its time in each frame.
type recordingReport struct {
	EachSystem bool  `json:"each_system"`
	Ticks      int64 `json:"ticks"`
	// Waits counts the frames that waited for the disk, including those of the warm-up.
	Waits  int           `json:"waits"`
	Waited time.Duration `json:"waited_ns"`

	MemoryBytes int64 `json:"memory_bytes"`
	MemoryLimit int64 `json:"memory_limit"`
	// FirstTick and LastTick are the range of ticks that was in memory at the end of the run.
	FirstTick int64 `json:"first_tick"`
	LastTick  int64 `json:"last_tick"`

	File      string `json:"file"`
	FileBytes int64  `json:"file_bytes"`
	// Closing is how long the file took to catch up after the last frame.
	Closing time.Duration `json:"closing_ns"`
}

func (h *harness) startRecorder() error {
	if !h.usesRecorder() {
		return nil
	}
	var err error
	h.recorder, err = record.Start(h.debugger, record.Options{
		Memory:     h.historyLimit(h.Entities),
		Path:       h.Record,
		Replace:    h.replaceRecording,
		EachSystem: h.EachSystem,
		Log:        io.Discard, // loadgen reports waits and failures itself, in terms of its flags
	})
	return err
}

// timeRecorded times work in which the recorder may run, and returns the recorder's time separately. In a
// profile, the recorder's samples still have the label of the phase that called it.
func (h *harness) timeRecorded(p phase, work func()) (workTime, recordTime time.Duration) {
	before := h.recorder.Status().Time
	took := h.stopwatch(p, work)
	recordTime = h.recorder.Status().Time - before
	return took - recordTime, recordTime
}

// countRecording notes the recorder's time in this frame, any wait for the disk, and any error.
func (h *harness) countRecording(took time.Duration) {
	status := h.recorder.Status()
	if status.Waited > h.waited {
		h.waits++
		h.waited = status.Waited
	}
	h.times[recordPhase].add(took)
	h.noteError(status.Err)
}

// stopRecorder finishes the file. It returns nil if there is no recorder.
func (h *harness) stopRecorder() *recordingReport {
	if h.recorder == nil {
		return nil
	}
	status := h.recorder.Status()
	out := &recordingReport{
		EachSystem:  h.EachSystem,
		Ticks:       status.Recorded,
		Waits:       h.waits,
		Waited:      status.Waited,
		MemoryBytes: status.MemoryBytes,
		MemoryLimit: h.historyLimit(h.Entities),
		File:        h.Record,
	}
	out.FirstTick, out.LastTick = h.recorder.Ticks()
	start := time.Now()
	h.noteError(h.recorder.Close())
	if h.Record != "" {
		out.Closing = time.Since(start)
		out.FileBytes = h.recorder.Status().FileBytes
	}
	return out
}

func (r *recordingReport) write(w io.Writer) {
	how := ""
	if r.EachSystem {
		how = ", after each system"
	}
	fmt.Fprintf(w, "\nrecorded %s ticks%s\n", human.Count(int(r.Ticks)), how)
	fmt.Fprintf(w, "  memory: %s of %s, which holds ticks %d to %d\n",
		human.Bytes(r.MemoryBytes), human.Bytes(r.MemoryLimit), r.FirstTick, r.LastTick)
	if r.File == "" {
		return
	}
	bytesPerTick := r.FileBytes / max(r.Ticks, 1)
	fmt.Fprintf(w, "  file: %s, %s, %s a tick\n",
		printable.ShellWord(r.File), human.Bytes(r.FileBytes), human.Bytes(bytesPerTick))
	fmt.Fprintf(w, "  waited for the disk: %s in %s of the frames, and %s after the last\n",
		human.Duration(r.Waited), human.Count(r.Waits), human.Duration(r.Closing))
}
