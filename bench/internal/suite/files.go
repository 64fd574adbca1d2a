package suite

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/record"
)

// File is a recording of the battle, and what it took to write.
type File struct {
	path string
	// Time is from the first step until the file is closed, so it includes the simulation's.
	Time time.Duration
	// Bytes is the file's size, and World is the size of the world's columns at the last tick.
	Bytes, World int64
	// Held is the recorder's heap at the last tick, and Limit is its memory limit.
	Held, Limit int64
}

// MeasureFile records a battle of a million entities for the given number of ticks. Each length is
// recorded only once, and later calls return the same file.
func MeasureFile(w *Worlds, ticks int) File {
	path := filepath.Join(w.Dir, fmt.Sprint(ticks, ".mdrec"))
	if f, written := w.files[path]; written {
		return f
	}
	r := w.record(Million, record.Options{Path: path})
	start := time.Now()
	for range ticks {
		r.Step()
		r.debugger.Tick()
	}
	f := File{path: path, Limit: memoryFor(Million), Time: time.Since(start)}
	// Measuring the heap is not timed, since its fixed cost would skew the short file more than the long.
	f.Held = liveHeap()
	start = time.Now()
	check(r.recorder.Close())
	f.Time += time.Since(start)
	f.Held -= liveHeap()
	f.Bytes = must(os.Stat(path)).Size()
	f.World = int64(ColumnBytes(r.World(), ""))
	if w.files == nil {
		w.files = map[string]File{}
	}
	w.files[path] = f
	return f
}

func (f File) open() *record.Recording { return must(record.Open(f.path)) }

// BytesToOpen returns how much of the file is read before any tick is asked for.
func (f File) BytesToOpen() int64 {
	file := must(os.Open(f.path))
	defer file.Close()
	counted := &countingReader{file: file}
	must(mdrec.NewReader(counted, f.Bytes, kernel.Best()))
	return counted.bytes
}

type countingReader struct {
	file  io.ReaderAt
	bytes int64
}

func (r *countingReader) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(dst, offset)
	r.bytes += int64(n)
	return n, err
}

// MeasureHistory returns the mean size of a tick in a full recorder's memory, and the size of the
// world's columns.
func MeasureHistory(w *Worlds) (tick, world int64) {
	r := w.record(Million, record.Options{}).fill()
	defer r.recorder.Close()
	first, last := r.recorder.Ticks()
	return r.recorder.Status().HistoryBytes / (last - first), int64(ColumnBytes(r.World(), ""))
}

// MeasureGob returns the size of the battle's columns when encoded with encoding/gob, and their size
// in memory.
func MeasureGob(w *Worlds) (tick, world int64) {
	var encoded bytes.Buffer
	s := w.scene(battleConfig(Million))
	gobColumns(s.World(), &encoded)
	return int64(encoded.Len()), int64(ColumnBytes(s.World(), ""))
}
