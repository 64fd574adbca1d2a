package record

// This file reads the values of a recording as docs/reference/recording-format.md says, with none of the product's code.

import (
	"encoding/binary"
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const plainChunkBytes = 64 << 10

// plainStreams has each stream under the ID of its first chunk.
type plainStreams map[uint64][]byte

func streamID(track, slot int) uint64 { return uint64(track)<<48 | uint64(slot)<<24 }

// at returns some bytes of a stream, which grows with zeros as needed.
func (s plainStreams) at(stream uint64, offset, size int) []byte {
	if missing := offset + size - len(s[stream]); missing > 0 {
		s[stream] = append(s[stream], make([]byte, missing)...)
	}
	return s[stream][offset:][:size]
}

func (s plainStreams) chunk(id uint64) []byte {
	number := id % (1 << 24)
	return s.at(id-number, int(number)*plainChunkBytes, plainChunkBytes)
}

func (s plainStreams) apply(blocks [][]byte) {
	for _, patch := range splitPatches(slices.Concat(blocks...)) {
		chunk := s.chunk(little.Uint64(patch))
		masks := patch[12:][:little.Uint16(patch[8:])]
		words := patch[12+len(masks):]
		for i := range 8 * len(masks) {
			if masks[i/8]>>(i%8)&1 != 0 {
				little.PutUint32(chunk[4*i:], little.Uint32(chunk[4*i:])^little.Uint32(words))
				words = words[4:]
			}
		}
	}
}

// requireEqualWithin compares the chunks from one ID up to another.
func (s plainStreams) requireEqualWithin(t *testing.T, other plainStreams, start, end uint64) {
	for _, streams := range []plainStreams{s, other} {
		for stream, data := range streams {
			for id := max(stream, start); id < min(stream+uint64(len(data)/plainChunkBytes), end); id++ {
				require.True(t, slices.Equal(s.chunk(id), other.chunk(id)), "chunk %#x", id)
			}
		}
	}
}

type plainType struct {
	Kind, Role, Name, Text string
	Size, Elem, Key, Len   int
	Kept                   []string
	Fields                 []struct {
		Name         string
		Offset, Type int
	}
}

type plainDefinitions struct {
	World   map[string]any
	Types   []plainType
	Systems []string
	Schemas []struct {
		Components, Resources []int
		Relations             [4]uint64
	}
	EnumNames  []map[string]any `json:"enum_names"`
	SpreadKeys [][][3]uint64    `json:"spread_keys"`
	Origins    []map[string]any
	Marks      []map[string]any
	Costs      []map[string]any
}

// plainReader goes through the moments of a file in order.
type plainReader struct {
	t *testing.T
	plainDefinitions
	goTypes map[string]reflect.Type // by their text
	records []rawRecord             // those that are left

	streams plainStreams
	// moments counts those that have been read, and parts counts the parts of spread keys.
	moments, parts int
	heapNumber     uint64
	// pointers has the targets that have been decoded at this moment, by their offset.
	pointers map[int]reflect.Value
}

func newPlainReader(t *testing.T, file []byte, goValues ...any) *plainReader {
	r := &plainReader{t: t, records: splitFile(t, file), streams: plainStreams{}, goTypes: map[string]reflect.Type{}}
	for _, value := range goValues {
		r.goTypes[reflect.TypeOf(value).String()] = reflect.TypeOf(value)
	}
	for _, record := range r.records {
		if record.kind != 'D' {
			continue
		}
		var added plainDefinitions
		require.NoError(t, json.Unmarshal(record.payload, &added))
		if r.World == nil {
			r.World = added.World
		}
		r.Types = append(r.Types, added.Types...)
		r.Systems = append(r.Systems, added.Systems...)
		r.Schemas = append(r.Schemas, added.Schemas...)
		r.EnumNames = append(r.EnumNames, added.EnumNames...)
		r.SpreadKeys = append(r.SpreadKeys, added.SpreadKeys...)
		r.Origins = append(r.Origins, added.Origins...)
		r.Marks = append(r.Marks, added.Marks...)
		r.Costs = append(r.Costs, added.Costs...)
	}
	return r
}

// peek returns the header of the next moment, or false if there is none.
func (r *plainReader) peek() (harbourMoment, bool) {
	at := slices.IndexFunc(r.records, func(record rawRecord) bool { return record.kind == 'M' })
	if at < 0 {
		return harbourMoment{}, false
	}
	header := r.records[at].payload
	moment := harbourMoment{
		tick:  int64(little.Uint64(header)),
		run:   little.Uint32(header[8:]),
		flags: little.Uint32(header[flagsAt:]) &^ (deltaFlag | keyFlag),
	}
	if system := little.Uint32(header[12:]); system > 0 {
		moment.system = r.Systems[system-1]
	}
	return moment, true
}

// advance moves the streams to the next moment. Each key and each part of one must agree with the deltas.
func (r *plainReader) advance() {
	var blocks [][]byte
	for {
		record := r.records[0]
		r.records = r.records[1:]
		switch record.kind {
		case 'B', 'b':
			blocks = append(blocks, record.payload)
		case 'P':
			r.checkPart(record, blocks)
			blocks = nil
		case 'M':
			r.applyMoment(record.payload, blocks)
			r.moments++
			return
		}
	}
}

func (r *plainReader) applyMoment(header []byte, blocks [][]byte) {
	flags := little.Uint32(header[flagsAt:])
	deltas := little.Uint32(header[deltaBlocksAt:])
	r.streams.apply(blocks[:deltas])
	if flags&keyFlag == 0 {
		return
	}
	key := plainStreams{}
	key.apply(blocks[deltas:])
	if flags&deltaFlag != 0 {
		key.requireEqualWithin(r.t, r.streams, 0, 1<<63)
	}
	r.streams = key
}

func (r *plainReader) checkPart(record rawRecord, blocks [][]byte) {
	offset := uint64(record.end - 16 - len(record.payload))
	for _, parts := range r.SpreadKeys {
		i := slices.IndexFunc(parts, func(part [3]uint64) bool { return part[2] == offset })
		if i < 0 {
			continue
		}
		end := uint64(1 << 63)
		if i+1 < len(parts) {
			end = parts[i+1][1]
		}
		require.EqualValues(r.t, r.moments-1, parts[i][0])
		key := plainStreams{}
		key.apply(blocks)
		key.requireEqualWithin(r.t, r.streams, parts[i][1], end)
		r.parts++
	}
}

// valueKey is an entity's handle, or 0 for a resource, and the name of a type.
type valueKey struct {
	entity uint64
	name   string
}

// values decodes every component and resource. For a relation it gives the target's handle.
func (r *plainReader) values() map[valueKey]any {
	position := 0
	next := func() uint64 {
		position += 8
		return little.Uint64(r.streams.at(streamID(769, 0), position-8, 8))
	}
	nextMask := func() [4]uint64 { return [4]uint64{next(), next(), next(), next()} }
	has := func(mask [4]uint64, id int) bool { return mask[id/64]>>(id%64)&1 != 0 }

	r.pointers = map[int]reflect.Value{}
	values := map[valueKey]any{}
	schema := r.Schemas[next()]
	position += 2 * 8 // the guesses and the heap's length
	resources := nextMask()
	for id, number := range schema.Resources {
		if has(resources, id) {
			values[valueKey{0, r.Types[number].Name}] = r.row(streamID(512+id, 0), 0, number)
		}
	}
	require.Zero(r.t, next(), "pools")

	var related [][]valueKey // the entities that have each target
	for range next() {
		rowsAndSlot := next()
		slot := int(uint32(rowsAndSlot))
		components := nextMask()
		for id, number := range schema.Components {
			if !has(components, id) {
				continue
			}
			var keys []valueKey
			for row := range int(rowsAndSlot >> 32) {
				key := valueKey{little.Uint64(r.streams.at(streamID(0, slot), 8*row, 8)), r.Types[number].Name}
				values[key] = r.row(streamID(256+id, slot), row, number)
				keys = append(keys, key)
			}
			if has(schema.Relations, id) {
				related = append(related, keys)
			}
		}
	}
	require.EqualValues(r.t, len(related), next())
	for _, keys := range related {
		target := next()
		for _, key := range keys {
			values[key] = target
		}
	}
	times := int(next())
	position += 2 * 8 * times
	r.heapNumber = next()
	return values
}

func (r *plainReader) row(stream uint64, row, number int) any {
	size := r.Types[number].Size
	return r.decoded(number, r.streams.at(stream, row*size, size)).Interface()
}

func (r *plainReader) decoded(number int, data []byte) reflect.Value {
	value := reflect.New(r.goTypes[r.Types[number].Text]).Elem()
	r.decode(value, number, data)
	return value
}

func (r *plainReader) wordBytes() int { return int(r.World["word_bytes"].(float64)) }

func (r *plainReader) word(data []byte, i int) int {
	return int(little.Uint32(data[i*r.wordBytes():])) // no offset or length in a sample needs more
}

func (r *plainReader) heap(offset, size int) []byte {
	return r.streams.at(streamID(768, 0), offset, size)
}

// decode fills in a zero value from its stored form.
func (r *plainReader) decode(dst reflect.Value, number int, data []byte) {
	described := &r.Types[number]
	switch {
	case described.Kind == "invalid" || described.Size == 0:
		return
	case described.Role == "entity":
		*(*[8]byte)(dst.Addr().UnsafePointer()) = [8]byte(data)
		return
	case described.Role == "time":
		zone := time.FixedZone("", int(int32(little.Uint32(data[12:]))))
		dst.Set(reflect.ValueOf(time.Unix(int64(little.Uint64(data)), int64(little.Uint32(data[8:]))).In(zone)))
		return
	}
	require.Equal(r.t, dst.Kind().String(), described.Kind)
	switch dst.Kind() {
	case reflect.Struct:
		for _, field := range described.Fields {
			r.decode(dst.FieldByName(field.Name), field.Type, data[field.Offset:])
		}
	case reflect.Array:
		r.decodeElements(dst, described.Elem, data)
	case reflect.String:
		dst.SetString(r.text(data[:described.Size]))
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		if r.word(data, 0) != 0 {
			r.decodeReference(dst, described, data)
		}
	default:
		_, err := binary.Decode(data, little, dst.Addr().Interface())
		require.NoError(r.t, err)
	}
}

func (r *plainReader) text(data []byte) string {
	if last := data[len(data)-1]; last >= 128 {
		return string(data[:last-128])
	}
	return string(r.heap(r.word(data, 0), r.word(data, 1)))
}

func (r *plainReader) decodeElements(dst reflect.Value, elem int, data []byte) {
	if r.Types[elem].Kind == "uint8" {
		copy(dst.Bytes(), data)
		return
	}
	for i := range dst.Len() {
		r.decode(dst.Index(i), elem, data[i*r.Types[elem].Size:])
	}
}

func (r *plainReader) decodeReference(dst reflect.Value, described *plainType, data []byte) {
	offset := r.word(data, 0)
	elemBytes := r.Types[described.Elem].Size
	switch dst.Kind() {
	case reflect.Pointer:
		if _, known := r.pointers[offset]; !known {
			r.pointers[offset] = reflect.New(dst.Type().Elem())
			r.decode(r.pointers[offset].Elem(), described.Elem, r.heap(offset, elemBytes))
		}
		dst.Set(r.pointers[offset])
	case reflect.Slice:
		length := r.word(data, 1)
		dst.Set(reflect.MakeSlice(dst.Type(), length, length))
		r.decodeElements(dst, described.Elem, r.heap(offset, length*elemBytes))
	case reflect.Map:
		r.decodeMap(dst, described, offset)
	default:
		held := r.word(data, 0) - 1
		value := data[r.wordBytes():]
		if size := r.Types[held].Size; size > r.wordBytes() {
			value = r.heap(r.word(data, 1), size)
		}
		dst.Set(r.decoded(held, value))
	}
}

func (r *plainReader) decodeMap(dst reflect.Value, described *plainType, offset int) {
	keyBytes := (r.Types[described.Key].Size + 7) &^ 7
	entryBytes := keyBytes + (r.Types[described.Elem].Size+7)&^7
	count := int(little.Uint64(r.heap(offset, 8)))
	dst.Set(reflect.MakeMap(dst.Type()))
	for entry := range slices.Chunk(r.heap(offset+8, count*entryBytes), entryBytes) {
		key := reflect.New(dst.Type().Key()).Elem()
		value := reflect.New(dst.Type().Elem()).Elem()
		r.decode(key, described.Key, entry)
		r.decode(value, described.Elem, entry[keyBytes:])
		dst.SetMapIndex(key, value)
	}
}

// field returns the stored form of a field in one row of a stream.
func (r *plainReader) field(stream uint64, row int, typeName, fieldName string) []byte {
	described := r.Types[slices.IndexFunc(r.Types, func(t plainType) bool { return t.Name == typeName })]
	for _, field := range described.Fields {
		if field.Name == fieldName {
			return r.streams.at(stream, row*described.Size+field.Offset, r.Types[field.Type].Size)
		}
	}
	return nil
}
