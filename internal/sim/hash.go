package sim

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
)

// Hash returns a digest of the tick, the registered types, and every entity and component in
// storage order. It leaves out padding and pointers. It relies on a column being one array.
func (s *Sim) Hash() uint64 {
	digest := sha256.New()
	out := bufio.NewWriterSize(digest, 64<<10)
	put := func(value any) { _ = binary.Write(out, binary.LittleEndian, value) } // writing to a hash cannot fail
	put(s.Ticks())

	storage := ecs.FromArche(s.World())
	components := storage.Components()
	spans := make([][]span, len(components))
	for id, c := range components {
		put([]byte(c.Type.String()))
		spans[id] = appendSpans(nil, c.Type, 0)
	}
	for i, t := range storage.Tables(nil) {
		indices := make([]uint32, t.Len)
		storage.Indices(i, 0, indices)
		put(indices)
		put(t.Mask)
		for id := range t.Mask.All() {
			if size := int(components[id].Type.Size()); size > 0 {
				column := unsafe.Slice((*byte)(storage.Column(i, id)), size*t.Len)
				writeColumn(out, column, size, spans[id])
			}
		}
	}
	_ = out.Flush()
	return binary.LittleEndian.Uint64(digest.Sum(nil))
}

// span is a range of a component's bytes that holds neither padding nor pointers.
type span struct{ start, end int }

// appendSpans appends the spans of a value of type t at the given offset, merging adjacent spans.
func appendSpans(spans []span, t reflect.Type, offset int) []span {
	last := len(spans) - 1
	switch {
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			spans = appendSpans(spans, f.Type, offset+int(f.Offset))
		}
	case t.Kind() == reflect.Pointer: // addresses differ from run to run
	case last >= 0 && spans[last].end == offset:
		spans[last].end += int(t.Size())
	default:
		spans = append(spans, span{offset, offset + int(t.Size())})
	}
	return spans
}

func writeColumn(out *bufio.Writer, column []byte, size int, spans []span) {
	if len(spans) == 1 && spans[0] == (span{0, size}) {
		_, _ = out.Write(column)
		return
	}
	for ; len(column) > 0; column = column[size:] {
		for _, s := range spans {
			_, _ = out.Write(column[s.start:s.end])
		}
	}
}
