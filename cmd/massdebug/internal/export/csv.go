package export

import (
	"bytes"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/parallel"
)

// csvWriter writes CSV, with each worker formatting a range of rows. It does not use encoding/csv,
// which needs a string for each value and cannot tell empty text from null.
type csvWriter struct {
	out     io.Writer
	columns []column
	header  []byte // nil once it has been written

	vectors []vector
	parts   [][]byte // each task's output
	tasks   int
}

func newCSVWriter(out io.Writer, columns []column) *csvWriter {
	w := &csvWriter{out: out, columns: columns, parts: make([][]byte, parallel.MaxWorkers)}
	for _, c := range columns {
		w.header = append(w.header, c.name...)
		w.header = append(w.header, ',')
	}
	w.header[len(w.header)-1] = '\n'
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
			if v := &w.vectors[i]; v.valid[row] {
				text = appendCell(text, w.columns[i].kind, v, row)
			}
			text = append(text, ',')
		}
		text[len(text)-1] = '\n'
	}
	w.parts[task] = text
}

func appendCell(dst []byte, kind kind, v *vector, row int) []byte {
	if kind == textKind {
		return appendText(dst, v.text[row])
	}
	switch bits := v.bits[row]; kind {
	case boolKind:
		return strconv.AppendBool(dst, bits != 0)
	case uint64Kind:
		return strconv.AppendUint(dst, bits, 10)
	case float32Kind:
		return appendFloat(dst, math.Float64frombits(bits), 32)
	case float64Kind:
		return appendFloat(dst, math.Float64frombits(bits), 64)
	case timeKind:
		return time.UnixMicro(int64(bits)).UTC().AppendFormat(dst, time.RFC3339Nano)
	default:
		return strconv.AppendInt(dst, int64(bits), 10)
	}
}

// appendFloat writes even a whole number with a decimal point, because readers guess a column's type
// from its first rows.
func appendFloat(dst []byte, value float64, size int) []byte {
	switch {
	case math.IsInf(value, 1):
		return append(dst, "Inf"...)
	case value == math.Trunc(value) && math.Abs(value) < 1e15:
		return strconv.AppendFloat(dst, value, 'f', 1, size)
	}
	return strconv.AppendFloat(dst, value, 'g', -1, size)
}

// appendText appends text in quotes. If a spreadsheet would run the text as a formula, it is prefixed
// with an apostrophe.
func appendText(dst, text []byte) []byte {
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = []byte(printable.Clean(string(text)))
	}
	dst = append(dst, '"')
	firstVisible, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, isInvisible))
	if strings.ContainsRune("=+-@＝＋－＠", firstVisible) {
		dst = append(dst, '\'')
	}
	for _, c := range text {
		dst = append(dst, c)
		if c == '"' {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}

// isInvisible reports whether r is a space or a formatting character.
func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || (r > unicode.MaxASCII && unicode.Is(unicode.Cf, r))
}
