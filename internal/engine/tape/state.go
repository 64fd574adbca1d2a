package tape

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/massdebug/massdebug/ecs"
)

// The bytes of a row of the EntityTrack and of the PositionTrack.
const (
	EntityBytes   = 8
	PositionBytes = 12
)

// State lists what the world has at one moment. It is stored as 8-byte numbers, in the order of
// these fields; a list starts with its length.
type State struct {
	// Schema and Guesses are numbers among the Definitions.
	Schema, Guesses int
	HeapBytes       int
	// Resources is those that the world holds.
	Resources ecs.Mask
	// Pools goes with those of the schema.
	Pools  []Pool
	Tables []Table
	// Targets has one for each relation of each table, in order.
	Targets []ecs.Handle
	// Times has the systems that ran in the last tick that has ended.
	Times []SystemTime

	bySlot []int32 // the tables, in ascending order of slot
}

// Pool is what the pool source said of a row. Known is 0 or 1.
type Pool struct{ Known, FromPool, Fresh, Idle int64 }

// SystemTime is how long a system ran in one tick.
type SystemTime struct {
	System System
	Time   time.Duration
}

// Table is a table, and the slot of its streams. Slot and Len share one number.
type Table struct {
	ecs.Table
	Slot uint32
}

// Append appends the stored form.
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
	return dst
}

// numbers reads a stored State. Past its end, or a limit, it reads zeros and says so.
type numbers struct {
	rest []byte
	bad  bool
}

func (r *numbers) next() (n uint64) {
	if r.bad = r.bad || len(r.rest) < 8; !r.bad {
		n, r.rest = order.Uint64(r.rest), r.rest[8:]
	}
	return n
}

func (r *numbers) below(limit int) int {
	n := r.next()
	if r.bad = r.bad || n >= uint64(limit); r.bad {
		return 0
	}
	return int(n)
}

// length reads that of a list whose elements take so many numbers.
func (r *numbers) length(each int) int { return r.below(len(r.rest)/(8*each) + 1) }

func (r *numbers) mask() ecs.Mask { return ecs.Mask{r.next(), r.next(), r.next(), r.next()} }

// Decode reads the stored form, and checks it against the definitions.
func (s *State) Decode(data []byte, defined *Definitions) error {
	r := numbers{rest: data}
	s.Schema, s.Guesses, s.HeapBytes = r.below(len(defined.Schemas)), r.below(len(defined.Guesses)), r.below(math.MaxInt)
	s.Resources, s.Pools, s.Tables, s.Targets, s.bySlot = r.mask(), s.Pools[:0], s.Tables[:0], s.Targets[:0], s.bySlot[:0]
	for range r.length(4) {
		s.Pools = append(s.Pools, Pool{int64(r.next()), int64(r.next()), int64(r.next()), int64(r.next())})
	}
	for i := range r.length(5) {
		both := r.next()
		s.Tables, s.bySlot = append(s.Tables, Table{ecs.Table{Mask: r.mask(), Len: int(int32(both >> 32))}, uint32(both)}), append(s.bySlot, int32(i))
	}
	for range r.length(1) {
		s.Targets = append(s.Targets, ecs.Handle(r.next()))
	}
	s.Times = s.Times[:0]
	for range r.length(2) {
		s.Times = append(s.Times, SystemTime{System(r.below(len(defined.Systems) + 1)), time.Duration(r.next())})
	}
	slices.SortFunc(s.bySlot, func(a, b int32) int { return cmp.Compare(s.Tables[a].Slot, s.Tables[b].Slot) })
	if r.bad || !s.suits(&defined.Schemas[s.Schema]) {
		return fmt.Errorf("%w: its list of tables makes no sense", ErrDamaged)
	}
	return nil
}

func (s *State) suits(schema *Schema) bool {
	components, resources := firstIDs(len(schema.Components)), firstIDs(len(schema.Resources))
	targets, entities := 0, int64(0)
	for i, table := range s.bySlot {
		t := &s.Tables[table]
		if t.Len <= 0 || t.Slot >= MaxSlots || !components.Contains(t.Mask) || i > 0 && t.Slot == s.Tables[s.bySlot[i-1]].Slot {
			return false
		}
		targets, entities = targets+Common(&t.Mask, &schema.Relations), entities+int64(t.Len)
	}
	return targets == len(s.Targets) && len(s.Pools) == len(schema.Pools) && entities <= math.MaxInt32 && resources.Contains(s.Resources)
}

func firstIDs(n int) (mask ecs.Mask) {
	for id := range min(n, 256) {
		mask.Set(ecs.ID(id))
	}
	return mask
}

// Common counts the types that are in both sets.
func Common(a, b *ecs.Mask) (n int) {
	for i := range a {
		n += bits.OnesCount64(a[i] & b[i])
	}
	return n
}

// Stream is where a stream starts, and its length.
type Stream struct {
	Start ChunkID
	Bytes int64
	// Table is its number among the state's tables, or 0.
	Table int
}

// Streams yields a track's streams in ascending order, but for empty ones and the state's own. The
// state must have been decoded.
func (s *State) Streams(track Track, defined *Definitions) iter.Seq[Stream] {
	schema := &defined.Schemas[s.Schema]
	var needs ecs.Mask // any one of them
	var size int64
	switch id := track.ID(); {
	case track == EntityTrack:
		size = EntityBytes
	case track == PositionTrack && schema.Positioned != ecs.Mask{}:
		size, needs = PositionBytes, schema.Positioned
	case track == HeapTrack:
		size = int64(s.HeapBytes)
	case track.IsResource() && s.Resources.Has(id):
		size = defined.Types[schema.Resources[id]].StoredSize()
	case track.IsComponent() && int(id) < len(schema.Components):
		size = defined.Types[schema.Components[id]].StoredSize()
		needs.Set(id)
	}
	return func(yield func(Stream) bool) {
		if size > 0 && (track == HeapTrack || track.IsResource()) {
			yield(Stream{Start: StartOf(track, 0), Bytes: size})
			return
		}
		for i := 0; size > 0 && i < len(s.bySlot); i++ {
			if t := &s.Tables[s.bySlot[i]]; (needs == ecs.Mask{} || Common(&t.Mask, &needs) > 0) && !yield(Stream{StartOf(track, t.Slot), size * int64(t.Len), int(s.bySlot[i])}) {
				return
			}
		}
	}
}
