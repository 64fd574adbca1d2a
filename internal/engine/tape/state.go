package tape

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/massdebug/massdebug/ecs"
)

// The sizes of one row in the EntityTrack and in the PositionTrack.
const (
	EntityBytes   = 8
	PositionBytes = 12
)

// State lists what the world contains at one moment. It is stored as 8-byte numbers, in the order of
// these fields. Each list starts with its length.
type State struct {
	// Schema and Guesses are indices into the lists of the Definitions.
	Schema, Guesses int
	HeapBytes       int
	// Resources is the set of resources that the world holds.
	Resources ecs.Mask
	// Pools has an entry for each of the schema's Pools.
	Pools  []PoolChurn
	Tables []Table
	// Targets has the target of each relation of each table, ordered by table and then by ID.
	Targets []ecs.Handle
	// Times lists the systems that ran in the last completed tick.
	Times []SystemTime
	// HeapNumber counts how often the heap has been started afresh. Offsets in different heaps have nothing in common.
	// It is stored only if it is not 0.
	HeapNumber uint64

	bySlot  []int32   // indices into Tables, sorted by slot
	encoded [1]Window // the buffer of Read
	layout  []byte    // the stored form of all fields before Times; empty unless they are valid
}

// PoolChurn is the churn that the pool source reported for a row. Known is 0 or 1.
type PoolChurn struct{ Known, FromPool, Fresh, Idle int64 }

// SystemTime is how long a system ran in one tick.
type SystemTime struct {
	System System
	Time   time.Duration
}

// Table is a table with the slot of its streams. Slot and Len are stored together in one number.
type Table struct {
	ecs.Table
	Slot uint32
}

// Append appends the state's stored form to dst.
func (s *State) Append(dst []byte) []byte {
	put := func(numbers ...uint64) {
		for _, n := range numbers {
			dst = order.AppendUint64(dst, n)
		}
	}
	put(uint64(s.Schema), uint64(s.Guesses), uint64(s.HeapBytes))
	put(s.Resources[:]...)
	put(uint64(len(s.Pools)))
	for _, p := range s.Pools {
		put(uint64(p.Known), uint64(p.FromPool), uint64(p.Fresh), uint64(p.Idle))
	}
	put(uint64(len(s.Tables)))
	for i := range s.Tables {
		put(uint64(s.Tables[i].Len)<<32 | uint64(s.Tables[i].Slot))
		put(s.Tables[i].Mask[:]...)
	}
	put(uint64(len(s.Targets)))
	for _, target := range s.Targets {
		put(uint64(target))
	}
	put(uint64(len(s.Times)))
	for _, t := range s.Times {
		put(uint64(t.System), uint64(t.Time))
	}
	if s.HeapNumber != 0 {
		put(s.HeapNumber)
	}
	return dst
}

// decoder reads the numbers of a stored State. If the data runs out or a number is out of range, it
// sets failed and returns zeros from then on.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) next() uint64 {
	if d.failed || len(d.rest) < 8 {
		d.failed = true
		return 0
	}
	n := order.Uint64(d.rest)
	d.rest = d.rest[8:]
	return n
}

// below reads a number that must be less than limit.
func (d *decoder) below(limit int) int {
	n := d.next()
	if n >= uint64(limit) {
		d.failed = true
		return 0
	}
	return int(n)
}

// length reads the length of a list, which the size of the remaining data limits.
func (d *decoder) length(numbersPerElement int) int {
	return d.below(len(d.rest)/(8*numbersPerElement) + 1)
}

func (d *decoder) mask() ecs.Mask { return ecs.Mask{d.next(), d.next(), d.next(), d.next()} }

// Read decodes the state of a moment of a tape, unless that is longer than limit. It also returns the window that
// holds the encoded state, which is valid until the next call.
func (s *State) Read(source Tape, number int64, defined *Definitions, limit int64) ([]Window, error) {
	moment, err := source.Moment(number)
	if err != nil {
		return nil, err
	}
	if int64(moment.StateBytes) > min(limit, math.MaxInt/2) {
		return nil, fmt.Errorf("%w: its list of tables is too long", ErrDamaged)
	}
	size := Padded(int(moment.StateBytes))
	encoded := s.encoded[:]
	encoded[0] = Window{Start: StartOf(StateTrack, 0), Data: slices.Grow(encoded[0].Data[:0], size)[:size]}
	if err := source.Restore(encoded, NoMoment, number); err != nil {
		return nil, err
	}
	return encoded, s.Decode(encoded[0].Data[:moment.StateBytes], defined)
}

// Decode reads the stored form, and checks it against the definitions.
func (s *State) Decode(data []byte, defined *Definitions) error {
	d := decoder{rest: data}
	if s.HasLayoutOf(data) {
		d.rest = data[len(s.layout):]
	} else {
		s.layout = s.layout[:0]
		s.decodeLayout(&d, defined)
		d.failed = d.failed || !s.isValid(&defined.Schemas[s.Schema])
		if !d.failed {
			s.layout = append(s.layout, data[:len(data)-len(d.rest)]...)
		}
	}
	s.Times = s.Times[:0]
	for range d.length(2) {
		system := System(d.below(len(defined.Systems) + 1))
		s.Times = append(s.Times, SystemTime{System: system, Time: time.Duration(d.next())})
	}
	s.HeapNumber = 0
	if len(d.rest) >= 8 {
		s.HeapNumber = d.next()
	}
	if d.failed {
		return fmt.Errorf("%w: its list of tables makes no sense", ErrDamaged)
	}
	return nil
}

// HasLayoutOf reports whether a stored state is the same as the one that was last decoded, apart from its Times.
func (s *State) HasLayoutOf(data []byte) bool {
	return len(s.layout) > 0 && bytes.HasPrefix(data, s.layout)
}

// Layout returns the stored form of the state that was last decoded, without its Times.
func (s *State) Layout() []byte { return s.layout }

func (s *State) decodeLayout(d *decoder, defined *Definitions) {
	s.Schema = d.below(len(defined.Schemas))
	s.Guesses = d.below(len(defined.Guesses))
	s.HeapBytes = d.below(math.MaxInt)
	s.Resources = d.mask()

	s.Pools = s.Pools[:0]
	for range d.length(4) {
		s.Pools = append(s.Pools, PoolChurn{
			Known:    int64(d.next()),
			FromPool: int64(d.next()),
			Fresh:    int64(d.next()),
			Idle:     int64(d.next()),
		})
	}

	s.Tables = s.Tables[:0]
	s.bySlot = s.bySlot[:0]
	for i := range d.length(5) {
		lenAndSlot := d.next()
		table := ecs.Table{Mask: d.mask(), Len: int(int32(lenAndSlot >> 32))}
		s.Tables = append(s.Tables, Table{Table: table, Slot: uint32(lenAndSlot)})
		s.bySlot = append(s.bySlot, int32(i))
	}
	slices.SortFunc(s.bySlot, func(a, b int32) int { return cmp.Compare(s.Tables[a].Slot, s.Tables[b].Slot) })

	s.Targets = s.Targets[:0]
	for range d.length(1) {
		s.Targets = append(s.Targets, ecs.Handle(d.next()))
	}
}

// isValid reports whether a decoded state is consistent, both in itself and with its schema.
func (s *State) isValid(schema *Schema) bool {
	components := firstIDs(len(schema.Components))
	resources := firstIDs(len(schema.Resources))
	var targets int
	var entities int64
	for i, table := range s.bySlot {
		t := &s.Tables[table]
		repeatsSlot := i > 0 && t.Slot == s.Tables[s.bySlot[i-1]].Slot
		if t.Len <= 0 || t.Slot >= MaxSlots || repeatsSlot || !components.Contains(t.Mask) {
			return false
		}
		targets += CountCommon(&t.Mask, &schema.Relations)
		entities += int64(t.Len)
	}
	return targets == len(s.Targets) &&
		len(s.Pools) == len(schema.Pools) &&
		entities <= math.MaxInt32 &&
		resources.Contains(s.Resources)
}

// firstIDs returns the set of all IDs below n.
func firstIDs(n int) ecs.Mask {
	var mask ecs.Mask
	for id := range min(n, 256) {
		mask.Set(ecs.ID(id))
	}
	return mask
}

// CountCommon counts the IDs that are in both sets.
func CountCommon(a, b *ecs.Mask) int {
	n := 0
	for i := range a {
		n += bits.OnesCount64(a[i] & b[i])
	}
	return n
}

// Stream gives the first chunk and the length of a stream.
type Stream struct {
	Start ChunkID
	Bytes int64
	// Table is an index into the state's Tables. It is 0 for a stream that belongs to no table.
	Table int
}

// Streams yields a track's streams in ascending order. It leaves out empty streams, and yields
// nothing for the StateTrack. The state must come from Decode.
func (s *State) Streams(track Track, defined *Definitions) iter.Seq[Stream] {
	return func(yield func(Stream) bool) { s.yieldStreams(track, defined, yield) }
}

// yieldStreams is apart from Streams so that a loop over that allocates nothing.
func (s *State) yieldStreams(track Track, defined *Definitions, yield func(Stream) bool) {
	schema := &defined.Schemas[s.Schema]
	var size int64     // of one row, or of the whole stream if the track has only one
	var anyOf ecs.Mask // unless this is empty, only tables with one of these components have a stream
	switch id := track.ID(); {
	case track == EntityTrack:
		size = EntityBytes
	case track == PositionTrack && schema.Positioned != ecs.Mask{}:
		size = PositionBytes
		anyOf = schema.Positioned
	case track == HeapTrack:
		size = int64(s.HeapBytes)
	case track.IsResource() && s.Resources.Has(id):
		size = defined.Types[schema.Resources[id]].StoredSize()
	case track.IsComponent() && int(id) < len(schema.Components):
		size = defined.Types[schema.Components[id]].StoredSize()
		anyOf.Set(id)
	}
	if size <= 0 {
		return
	}
	if track == HeapTrack || track.IsResource() {
		yield(Stream{Start: StartOf(track, 0), Bytes: size})
		return
	}
	for _, table := range s.bySlot {
		t := &s.Tables[table]
		if anyOf != (ecs.Mask{}) && CountCommon(&t.Mask, &anyOf) == 0 {
			continue
		}
		if !yield(Stream{Start: StartOf(track, t.Slot), Bytes: size * int64(t.Len), Table: int(table)}) {
			return
		}
	}
}
