package export

import (
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/parallel"
)

// A row group is held in memory until it ends, at either limit.
const groupRows, groupBytes = 1 << 20, 64 << 20

// parquetWriter has the workers encode a column each.
type parquetWriter struct {
	file    *parquet.GenericWriter[any]
	columns []column
	keys    int // the first columns, which are never null
	// rows counts those of the group, and start is the file's size before it.
	rows  int
	start int64

	vectors []vector
	values  [parallel.MaxWorkers][]parquet.Value
	errs    []error
}

// table keeps its columns in order, which a [parquet.Group] would sort by name.
type table struct {
	parquet.Group
	fields []parquet.Field
}

func (t table) Fields() []parquet.Field { return t.fields }

// newParquetWriter keeps to plain encoding, Snappy and the first page format, which every engine reads.
// It must not use SkipPageBounds, which puts bounds of zero in the index: a reader would then skip rows.
func newParquetWriter(out io.Writer, columns []column, keys int) *parquetWriter {
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain), parquet.PageBufferSize(64 << 10),
	}
	schema := table{Group: parquet.Group{}}
	for i, c := range columns {
		node := nodeOf(c.kind)
		if i >= keys {
			node = parquet.Optional(node)
		}
		schema.Group[c.name], schema.fields = node, append(schema.fields, parquet.Group{c.name: node}.Fields()...)
	}
	file := parquet.NewGenericWriter[any](out, append(options, parquet.NewSchema("massdebug", schema))...)
	return &parquetWriter{file: file, columns: columns, keys: keys, errs: make([]error, len(columns))}
}

func nodeOf(kind kind) parquet.Node {
	return [...]parquet.Node{
		boolKind: parquet.Leaf(parquet.BooleanType), int32Kind: parquet.Int(32), int64Kind: parquet.Int(64),
		uint32Kind: parquet.Int(64), uint64Kind: parquet.Uint(64), // signed where that is exact, as not every engine has unsigned types
		float32Kind: parquet.Leaf(parquet.FloatType), float64Kind: parquet.Leaf(parquet.DoubleType),
		timeKind: parquet.Timestamp(parquet.Microsecond), textKind: parquet.String(),
	}[kind]
}

func (w *parquetWriter) write(vectors []vector, pool *parallel.Pool, workers int) error {
	w.vectors = vectors
	if err := errors.Join(pool.Run(w, len(vectors), workers), errors.Join(w.errs...)); err != nil {
		return err
	}
	if w.rows += len(vectors[0].valid); w.rows < groupRows && w.file.Size()-w.start < groupBytes {
		return nil
	}
	err := w.file.Flush()
	w.rows, w.start = 0, w.file.Size()
	return err
}

func (w *parquetWriter) close() error { return w.file.Close() }

// Do implements [parallel.Job].
func (w *parquetWriter) Do(worker, column int) {
	v, kind := &w.vectors[column], w.columns[column].kind
	values := slices.Grow(w.values[worker][:0], len(v.valid))[:len(v.valid)]
	// Making a value costs more than encoding it, so a repeat is copied.
	var last parquet.Value
	for row, valid := range v.valid {
		if !valid {
			values[row] = parquet.Value{}
			continue
		}
		if !v.repeats(row) {
			if last = valueOf(kind, v, row); column >= w.keys {
				last = last.Level(0, 1, column)
			}
		}
		values[row] = last
	}
	w.values[worker] = values
	_, w.errs[column] = w.file.ColumnWriters()[column].WriteRowValues(values)
}

func valueOf(kind kind, v *vector, row int) parquet.Value {
	switch kind {
	case textKind:
		text := v.text[row]
		if !utf8.Valid(text) { // for which readers refuse the whole file
			text = []byte(printable.Clean(string(text)))
		}
		return parquet.ByteArrayValue(text)
	case boolKind:
		return parquet.BooleanValue(v.bits[row] != 0)
	case int32Kind:
		return parquet.Int32Value(int32(v.bits[row]))
	case float32Kind:
		return parquet.FloatValue(float32(math.Float64frombits(v.bits[row])))
	case float64Kind:
		return parquet.DoubleValue(math.Float64frombits(v.bits[row]))
	}
	return parquet.Int64Value(int64(v.bits[row]))
}
