package record

// This file takes a recording apart and puts it together as docs/reference/recording-format.md says, with none
// of the product's code.

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/minio/minlz"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

var little = binary.LittleEndian

func crc32c(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// rawRecord is a record of a file. A block's payload is unpacked.
type rawRecord struct {
	kind    byte
	payload []byte
	end     int
}

// The offsets in a moment's payload, and its flags.
const (
	stateBytesAt, flagsAt, deltaBlocksAt, blockListAt = 16, 20, 24, 28

	deltaFlag, keyFlag, gapFlag, partialFlag, definitionsFlag  = 1, 2, 4, 8, 16
	startFlag, repeatedFlag, panicFlag, resetFlag, closingFlag = 32, 64, 128, 256, 512
)

func splitFile(t testing.TB, file []byte) (records []rawRecord) {
	require.Equal(t, fileHeader(1), file[:16])
	for at := 16; at < len(file); {
		header := file[at:][:16]
		payload := file[at+16:][:little.Uint32(header[4:])]
		require.Equal(t, appendRecord(nil, at, header[0], payload), file[at:][:16+len(payload)])
		at += 16 + len(payload)
		if header[0] == 'B' || header[0] == 'b' {
			patches, err := minlz.Decode(nil, payload)
			require.NoError(t, err)
			payload = patches
		}
		records = append(records, rawRecord{header[0], payload, at})
	}
	return records
}

func fileHeader(version uint32) []byte {
	header := little.AppendUint32([]byte("\x89MDREC\r\n"), version)
	return little.AppendUint32(header, crc32c(header))
}

func appendRecord(dst []byte, offset int, kind byte, parts ...[]byte) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, 16)...)
	for _, part := range parts {
		dst = append(dst, part...)
	}
	payload := dst[start+16:]
	header := little.AppendUint32(little.AppendUint32(little.AppendUint32(dst[start:start], uint32(kind)), uint32(len(payload))), crc32c(payload))
	little.PutUint32(dst[start+12:], crc32c(header)^uint32(offset))
	return dst
}

// joinFile gives the blocks their new lengths, and makes the index anew, in several records.
func joinFile(records []rawRecord) []byte { return joinFileIn(nil, records) }

// joinFileIn reuses a buffer for the file.
func joinFileIn(buffer []byte, records []rawRecord) []byte {
	file, index, lengths := buffer[:0], make([]byte, 8), []int(nil)
	file = append(file, fileHeader(1)...)
	for _, r := range records {
		payload, offset := r.payload, len(file)
		switch r.kind {
		case 'B': // a MinLZ block of literals alone
			file = appendRecord(file, offset, r.kind, []byte{0, 0}, payload)
			lengths = append(lengths, len(file)-offset)
			continue
		case 'M':
			payload = slices.Clone(payload)
			for i, length := range lengths {
				little.PutUint32(payload[blockListAt+20*i+16:], uint32(length))
			}
			index, lengths = append(little.AppendUint64(index, uint64(offset)), payload[:24]...), nil
		case 'D':
			index = little.AppendUint32(append(little.AppendUint64(index, uint64(offset)), make([]byte, flagsAt)...), definitionsFlag)
		case 'I', 'E':
			continue
		}
		if file = appendRecord(file, offset, r.kind, payload); r.kind == 'M' && len(index) > 100 {
			file, index = appendRecord(file, len(file), 'I', index), little.AppendUint64(nil, uint64(len(file)))
		}
	}
	indexAt := len(file)
	file = appendRecord(file, indexAt, 'I', index)
	return appendRecord(file, len(file), 'E', little.AppendUint64(nil, uint64(indexAt)))
}

// splitPatches returns those of a block.
func splitPatches(block []byte) (patches [][]byte) {
	for len(block) > 0 {
		size := 12 + int(little.Uint16(block[8:])) + 4*int(little.Uint16(block[10:]))
		patches, block = append(patches, block[:size:size]), block[size:]
	}
	return patches
}

func sampleRecords(t testing.TB) []rawRecord {
	file, err := os.ReadFile(samplePath)
	require.NoError(t, err)
	return splitFile(t, file)
}

func writeBytes(t testing.TB, file []byte) string {
	path := filepath.Join(t.TempDir(), "made.mdrec")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	return path
}

func TestAFileFromAnotherWriterOpens(t *testing.T) {
	records := slices.Insert(sampleRecords(t), 0, rawRecord{kind: 'X', payload: []byte("a kind of record from a later release")})
	records[1].payload = append([]byte(`{"added_later":1,`), records[1].payload[1:]...)
	for i, r := range records {
		if r.kind != 'M' {
			continue
		}
		// A flag, a number at the end of the state, and a track from a later release.
		little.PutUint32(r.payload[flagsAt:], little.Uint32(r.payload[flagsAt:])|1<<20)
		little.PutUint32(r.payload[stateBytesAt:], little.Uint32(r.payload[stateBytesAt:])+8)
		if last := &records[i-1]; last.kind == 'B' {
			last.payload = append(little.AppendUint64(last.payload, 800<<48), 1, 0, 1, 0, 1, 'n', 'e', 'w', '!')
			little.PutUint64(r.payload[len(r.payload)-12:], 800<<48)
		}
	}
	file := joinFile(records)
	checkSample(t, writeBytes(t, file))
	file[len(file)-30] ^= 1 // in the index
	checkSample(t, writeBytes(t, file))
}

// The sample has no gap, which takes a slow disk, and so no later key without a delta.
func TestAGapFromAnotherWriterOpens(t *testing.T) {
	records := sampleRecords(t)
	at := slices.IndexFunc(records, func(r rawRecord) bool {
		return r.kind == 'M' && little.Uint32(r.payload[flagsAt:]) == deltaFlag|keyFlag
	})
	require.Positive(t, at, "the sample has a moment with both a delta and a key")
	header := records[at].payload
	deltas, blocks := int(little.Uint32(header[deltaBlocksAt:])), (len(header)-blockListAt)/20
	require.Greater(t, deltas, 1, "and that delta has several blocks")
	little.PutUint32(header[flagsAt:], keyFlag|gapFlag)
	little.PutUint32(header[deltaBlocksAt:], 0)
	records[at].payload = slices.Delete(header, blockListAt, blockListAt+20*deltas)
	r, err := Open(writeBytes(t, joinFile(slices.Delete(records, at-blocks, at-blocks+deltas))))
	require.NoError(t, err)
	defer r.Close()
	series, err := r.Series(t.Context(), "count(has(EarTag))", "max(prev(EarTag.UID))")
	require.NoError(t, err)
	require.Equal(t, "[1 2 2] [NaN NaN 100]", fmt.Sprint(series.Lines[0].Values, series.Lines[1].Values))
}

func TestAnotherReaderFindsTheValues(t *testing.T) {
	var defined struct {
		Types   []struct{ Name string }
		Schemas []struct{ Components []int }
	}
	var blocks [][]byte
	var spotX []uint32 // of the third sheep, at the end of each tick
	chunks := map[uint64]*[64 << 10]byte{}
	for _, r := range sampleRecords(t) {
		switch r.kind {
		case 'D':
			if defined.Types == nil {
				require.NoError(t, json.Unmarshal(r.payload, &defined))
			}
		case 'B':
			blocks = append(blocks, r.payload)
		case 'M':
			flags, deltas := little.Uint32(r.payload[flagsAt:]), little.Uint32(r.payload[deltaBlocksAt:])
			if flags&keyFlag != 0 {
				clear(chunks)
				blocks = blocks[deltas:]
			}
			for _, patch := range splitPatches(slices.Concat(blocks...)) {
				place, masks := little.Uint64(patch), patch[12:][:little.Uint16(patch[8:])]
				if chunks[place] == nil {
					chunks[place] = new([64 << 10]byte)
				}
				for i, words := 0, patch[12+len(masks):]; i < 8*len(masks); i++ {
					if word := chunks[place][4*i:]; masks[i/8]>>(i%8)&1 != 0 {
						little.PutUint32(word, little.Uint32(word)^little.Uint32(words))
						words = words[4:]
					}
				}
			}
			if blocks = nil; flags&partialFlag != 0 {
				continue
			}
			number := func(i int) uint64 { return little.Uint64(chunks[769<<48][8*i:]) }
			id := slices.IndexFunc(defined.Schemas[0].Components, func(n int) bool { return defined.Types[n].Name == "Spot" })
			tables := 8 + 4*int(number(7))
			for i := range int(number(tables)) {
				if slot, rows := number(tables+1+5*i)&(1<<32-1), number(tables+1+5*i)>>32; rows > 1 {
					column := chunks[uint64(256+id)<<48|slot<<24]
					spotX = append(spotX, little.Uint32(column[0:])|little.Uint32(column[8*(rows-1):]))
				}
			}
		}
	}
	require.Equal(t, []uint32{0x3fc00000, 0x40400000, 0x40900000}, spotX) // 1.5, 3 and 4.5
}

// A name may be added to this list. None may change or go.
const storedNames = `
definitions: world types enum_names schemas guesses systems origins marks costs
world: name platform word_bytes entity_type index_mask generation_mask every start_tick each_system declarations has_pools labels build numbering lacks_earlier
declarations: known position extra_positions uid anchor no_uid space head_height enums rows layers display_names
known: components resources
position: path computed from
extra_positions: path computed from
space: dimensions up has_up left_handed unit origin
enums: path names implied
rows: kind key display_name note condition category aliases with without picker hosted
condition: test path value bits negate
layers: name category off drawer
drawer: kind path heading scale angle color needs
color: R G B A
build: package module version commit modified go
types: kind role size name package text namesake elem key len fields named ignored left_out hides_floats kept
fields: name offset type embedded private_to
enum_names: type value name fault
schemas: components resources announced relations positioned pools
guesses: position other_positions uid space reasons warnings
position: found component path
other_positions: found component path
uid: found component path
space: up flat left_handed unit origin
reasons: position uid dimensions up unit
warnings: lost_detail repeated_uid
origins: system file line package type
marks: run tick kind text system stack
costs: ticks time_ns types
types: name resource bytes time_ns`

func TestStoredNamesAndNumbersStay(t *testing.T) {
	var names []string
	var walk func(path string, typ reflect.Type)
	walk = func(path string, typ reflect.Type) {
		for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, typ.Kind()) {
			typ = typ.Elem()
		}
		// Such a method, added for another purpose, would change the file.
		for _, method := range []string{"MarshalJSON", "MarshalText", "UnmarshalJSON", "UnmarshalText"} {
			_, has := reflect.PointerTo(typ).MethodByName(method)
			require.False(t, has, "%s has %s", typ, method)
		}
		if typ.Kind() != reflect.Struct {
			return
		}
		line, at := path+":", len(names)
		for f := range typ.Fields() {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name == "-" {
				continue // which is not stored
			}
			if typ == reflect.TypeFor[drawq.Color]() && name == "" {
				name = f.Name // which is public
			}
			require.NotEmpty(t, name, "%s.%s needs a JSON name", typ, f.Name)
			line += " " + name
			walk(name, f.Type)
		}
		names = slices.Insert(names, at, line)
	}
	walk("definitions", reflect.TypeFor[tape.Definitions]())
	require.Equal(t, strings.TrimSpace(storedNames), strings.Join(names, "\n"))

	require.Equal(t, []drawq.Axis{0, 1, 2}, []drawq.Axis{drawq.ZUp, drawq.YUp, drawq.YDown})
	require.Equal(t, []spec.RowKind{0, 1, 2}, []spec.RowKind{spec.CategoryRow, spec.StateRow, spec.ObjectPoolRow})
	require.Equal(t, []spec.Test{0, 1, 2, 3, 4}, []spec.Test{spec.Always, spec.Has, spec.IsValue, spec.IsName, spec.HasFlags})
	require.Equal(t, []spec.DrawerKind{0, 1, 2, 3, 4, 5, 6, 7},
		[]spec.DrawerKind{spec.NoDrawer, spec.Marker, spec.Circle, spec.Arrow, spec.Label, spec.Link, spec.Sector, spec.Typed})
	require.Equal(t, []tape.Track{0, 1, 256, 512, 768, 769},
		[]tape.Track{tape.EntityTrack, tape.PositionTrack, tape.ComponentTrack(0), tape.ResourceTrack(0), tape.HeapTrack, tape.StateTrack})
	require.Equal(t, []string{"All", "(outside any system)", "trip", "panic", "gap", "close", "not recorded"},
		[]string{spec.All, tape.Outside, tape.TripMark, tape.PanicMark, tape.GapMark, tape.CloseMark, types.NotRecorded})
}
