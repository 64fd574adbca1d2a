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
	// Bytes is the file's size, and World that of the columns at the last tick.
	Bytes, World int64
	// Held is the heap that the recorder had at the last tick, and Limit what it was allowed.
	Held, Limit int64
}

// MeasureFile records so many ticks of a million entities, unless a case has already.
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
	f.Held = liveHeap() // not timed: it would weigh more on the short file than on the long
	start = time.Now()
	check(r.recorder.Close())
	f.Time += time.Since(start)
	f.Held -= liveHeap()
	f.Bytes, f.World = must(os.Stat(path)).Size(), int64(ColumnBytes(r.World(), ""))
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

// MeasureHistory returns the mean bytes of a tick in a full recorder's memory, and those of the columns.
func MeasureHistory(w *Worlds) (tick, world int64) {
	r := w.record(Million, record.Options{}).fill()
	defer r.recorder.Close()
	first, last := r.recorder.Ticks()
	return r.recorder.Status().HistoryBytes / (last - first), int64(ColumnBytes(r.World(), ""))
}

// MeasureGob returns the bytes that encoding/gob makes of the battle's columns, and their own.
func MeasureGob(w *Worlds) (tick, world int64) {
	var encoded bytes.Buffer
	s := w.scene(war(Million))
	gobColumns(s.World(), &encoded)
	return int64(encoded.Len()), int64(ColumnBytes(s.World(), ""))
}
