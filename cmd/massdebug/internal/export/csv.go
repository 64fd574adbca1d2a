package export

import (
	"io"
	"math"
	"time"

	"github.com/massdebug/massdebug/internal/base/csvout"
	"github.com/massdebug/massdebug/parallel"
)

// csvWriter writes CSV, with each worker formatting a range of rows.
type csvWriter struct {
	out     io.Writer
	columns []column
	header  csvout.Rows // nil once it has been written

	vectors []vector
	parts   []csvout.Rows // each task's output
	tasks   int
}

func newCSVWriter(out io.Writer, columns []column) *csvWriter {
	w := &csvWriter{out: out, columns: columns, parts: make([]csvout.Rows, parallel.MaxWorkers)}
	for _, c := range columns {
		w.header.Printed(c.name)
	}
	w.header.EndRow()
	return w
}

func (w *csvWriter) write(vectors []vector, pool *parallel.Pool, workers int) error {
	w.vectors = vectors
	w.tasks = workers
	if err := w.writeHeader(); err != nil {
		return err
	}
	if err := pool.Run(w, w.tasks, workers); err != nil {
		return err
	}
	for _, part := range w.parts[:w.tasks] {
		if _, err := w.out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

func (w *csvWriter) close() error { return w.writeHeader() }

func (w *csvWriter) writeHeader() error {
	if w.header == nil {
		return nil
	}
	_, err := w.out.Write(w.header)
	w.header = nil
	return err
}

// Do implements [parallel.Job].
func (w *csvWriter) Do(_, task int) {
	text := w.parts[task][:0]
	rows := len(w.vectors[0].valid)
	start := rows * task / w.tasks
	end := rows * (task + 1) / w.tasks
	for row := start; row < end; row++ {
		for i := range w.vectors {
			addCell(&text, w.columns[i].kind, &w.vectors[i], row)
		}
		text.EndRow()
	}
	w.parts[task] = text
}

func addCell(dst *csvout.Rows, kind kind, v *vector, row int) {
	if !v.valid[row] {
		dst.Null()
		return
	}
	if kind == textKind {
		dst.Text(v.text[row])
		return
	}
	switch bits := v.bits[row]; kind {
	case boolKind:
		dst.Bool(bits != 0)
	case uint64Kind:
		dst.Uint(bits)
	case float32Kind:
		dst.Float(math.Float64frombits(bits), 32)
	case float64Kind:
		dst.Float(math.Float64frombits(bits), 64)
	case timeKind:
		dst.Time(time.UnixMicro(int64(bits)).Add(time.Duration(v.nanos[row])))
	default:
		dst.Int(int64(bits))
	}
}
