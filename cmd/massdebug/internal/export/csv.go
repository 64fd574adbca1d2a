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

// csvWriter has each worker print a range of rows. Package csv would need a string for each value,
// and cannot tell empty text from none.
type csvWriter struct {
	out     io.Writer
	columns []column
	header  []byte // until it has been written

	vectors []vector
	parts   [][]byte
	tasks   int
}

func newCSVWriter(out io.Writer, columns []column) *csvWriter {
	w := &csvWriter{out: out, columns: columns, parts: make([][]byte, parallel.MaxWorkers)}
	for _, c := range columns {
		w.header = append(append(w.header, c.name...), ',')
	}
	w.header[len(w.header)-1] = '\n'
	return w
}

func (w *csvWriter) write(vectors []vector, pool *parallel.Pool, workers int) error {
	w.vectors, w.tasks = vectors, workers
	err := w.writeHeader()
	if err == nil {
		err = pool.Run(w, w.tasks, workers)
	}
	for i := 0; i < w.tasks && err == nil; i++ {
		_, err = w.out.Write(w.parts[i])
	}
	return err
}

func (w *csvWriter) close() error { return w.writeHeader() }

func (w *csvWriter) writeHeader() (err error) {
	if w.header != nil {
		_, err = w.out.Write(w.header)
		w.header = nil
	}
	return err
}

// Do implements [parallel.Job].
func (w *csvWriter) Do(_, task int) {
	text, rows := w.parts[task][:0], len(w.vectors[0].valid)
	for row := rows * task / w.tasks; row < rows*(task+1)/w.tasks; row++ {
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

// appendFloat gives a whole number a point, since readers guess a column's type from its first rows.
func appendFloat(dst []byte, value float64, size int) []byte {
	switch {
	case math.IsInf(value, 1):
		return append(dst, "Inf"...)
	case value == math.Trunc(value) && math.Abs(value) < 1e15:
		return strconv.AppendFloat(dst, value, 'f', 1, size)
	}
	return strconv.AppendFloat(dst, value, 'g', -1, size)
}

// appendText puts an apostrophe before what a spreadsheet would run as a formula.
func appendText(dst, text []byte) []byte {
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = []byte(printable.Clean(string(text)))
	}
	dst = append(dst, '"')
	invisible := func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) }
	if first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, invisible)); strings.ContainsRune("=+-@＝＋－＠", first) {
		dst = append(dst, '\'')
	}
	for _, letter := range text {
		if dst = append(dst, letter); letter == '"' {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}
