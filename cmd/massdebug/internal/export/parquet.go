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

// A row group is buffered in memory, and is flushed when it reaches either limit.
const (
	maxGroupRows  = 1 << 20
	maxGroupBytes = 64 << 20
)

// parquetWriter writes Parquet, with each column encoded as a separate task.
type parquetWriter struct {
	file    *parquet.GenericWriter[any]
	columns []column
	keys    int // the number of key columns, which come first

	groupRows  int   // the rows in the current row group
	groupStart int64 // the file's size when that group began

	vectors []vector
	values  [parallel.MaxWorkers][]parquet.Value
	errs    []error // by column
}

// orderedGroup keeps its columns in the given order. A [parquet.Group] would sort them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// sparkVersionKey is where Spark looks for the calendar of a file's times. Unless the file claims version 3 or
// later, and so the Gregorian calendar throughout, Spark 3 refuses any time before 1900.
const sparkVersionKey = "org.apache.spark.version"

// newParquetWriter uses only plain encoding, Snappy and version 1 data pages, which every engine reads.
func newParquetWriter(out io.Writer, columns []column, keys int) *parquetWriter {
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Snappy),
		parquet.DataPageVersion(1),
		parquet.DefaultEncoding(&parquet.Plain),
		parquet.PageBufferSize(64 << 10),
		parquet.KeyValueMetadata(sparkVersionKey, "3.2.0"),
	}
	schema := orderedGroup{Group: parquet.Group{}}
	for i, c := range columns {
		node := nodeOf(c.kind)
		if isOptional(i, keys) {
			node = parquet.Optional(node)
		}
		schema.Group[c.name] = node
		schema.fields = append(schema.fields, parquet.Group{c.name: node}.Fields()...)
		if c.kind == float32Kind || c.kind == float64Kind {
			options = append(options, parquet.SkipPageBounds(c.name), parquet.SkipPageStatistics(c.name))
		}
	}
	options = append(options, parquet.NewSchema("massdebug", schema))
	file := parquet.NewGenericWriter[any](out, options...)
	return &parquetWriter{file: file, columns: columns, keys: keys, errs: make([]error, len(columns))}
}

// isOptional reports whether a column may hold nulls. Of the key columns, only uid may.
func isOptional(column, keys int) bool { return column >= keys || column == uidColumn }

func nodeOf(kind kind) parquet.Node {
	return [...]parquet.Node{
		boolKind:    parquet.Leaf(parquet.BooleanType),
		int32Kind:   parquet.Int(32),
		int64Kind:   parquet.Int(64),
		uint32Kind:  parquet.Int(64), // signed, which is exact, because some engines lack unsigned types
		uint64Kind:  parquet.Uint(64),
		float32Kind: parquet.Leaf(unboundedFloat{parquet.FloatType}),
		float64Kind: parquet.Leaf(unboundedFloat{parquet.DoubleType}),
		timeKind:    parquet.Timestamp(parquet.Microsecond),
		textKind:    parquet.String(),
	}[kind]
}

// unboundedFloat is the type of a column of floats, which must have no minimum and maximum. Parquet leaves NaN out of
// those, so a reader takes 1, NaN, 1 for three ones, or skips the NaN.
//
// SkipPageBounds removes them from the statistics. But the page index cannot be left out, and would get bounds of
// zero. So it gets the ends of the order that SQL uses, which are -Inf and NaN.
type unboundedFloat struct{ parquet.Type }

// NewColumnIndexer implements [parquet.Type].
func (t unboundedFloat) NewColumnIndexer(sizeLimit int) parquet.ColumnIndexer {
	indexer := unboundedIndexer{ColumnIndexer: t.Type.NewColumnIndexer(sizeLimit)}
	indexer.lowest = parquet.DoubleValue(math.Inf(-1))
	indexer.highest = parquet.DoubleValue(math.NaN())
	if t.Kind() == parquet.Float {
		indexer.lowest = parquet.FloatValue(float32(math.Inf(-1)))
		indexer.highest = parquet.FloatValue(float32(math.NaN()))
	}
	return indexer
}

type unboundedIndexer struct {
	parquet.ColumnIndexer
	lowest, highest parquet.Value
}

// IndexPage implements [parquet.ColumnIndexer].
func (i unboundedIndexer) IndexPage(values, nulls int64, _, _ parquet.Value) {
	i.ColumnIndexer.IndexPage(values, nulls, i.lowest, i.highest)
}

func (w *parquetWriter) write(vectors []vector, pool *parallel.Pool, workers int) error {
	w.vectors = vectors
	poolErr := pool.Run(w, len(vectors), workers)
	if err := errors.Join(poolErr, errors.Join(w.errs...)); err != nil {
		return err
	}
	w.groupRows += len(vectors[0].valid)
	if w.groupRows < maxGroupRows && w.file.Size()-w.groupStart < maxGroupBytes {
		return nil
	}
	err := w.file.Flush()
	w.groupRows = 0
	w.groupStart = w.file.Size()
	return err
}

func (w *parquetWriter) close() error { return w.file.Close() }

// Do implements [parallel.Job].
func (w *parquetWriter) Do(worker, column int) {
	v := &w.vectors[column]
	kind := w.columns[column].kind
	values := slices.Grow(w.values[worker][:0], len(v.valid))[:len(v.valid)]
	// Building a parquet.Value costs more than encoding it, so a repeated value reuses the last one.
	var last parquet.Value
	for row, valid := range v.valid {
		if !valid {
			values[row] = parquet.Value{}
			continue
		}
		if !v.repeats(row) {
			last = valueOf(kind, v, row)
			if isOptional(column, w.keys) {
				last = last.Level(0, 1, column) // definition level 1: an optional value that is present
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
		if !utf8.Valid(text) { // invalid UTF-8 makes readers reject the whole file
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
