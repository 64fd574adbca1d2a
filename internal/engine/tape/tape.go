// Package tape is what a recording is, in memory or in a file.
//
// A recording is a row of moments. At each, the world is a set of streams of bytes: a column of a
// table, a resource, the heap that their references lead into, and a [State] that lists the rest.
// A stream is zero past its end, and so is one that does not exist. The delta between two moments
// is the XOR of every stream, stored as patches:
//
//	moment 7 ◀── delta ──▶ moment 8 ◀── delta ──▶ moment 9
//
// XOR works in both directions and in any order, and a patch needs only its own bytes. So any part
// of the world can be moved from any moment to any other, without the rest.
//
// The numbers and JSON names in this package are a stored format; see docs/recording-format.md.
package tape

import (
	"errors"
	"math"

	"github.com/massdebug/massdebug/ecs"
)

var (
	// ErrDamaged is the cause of an error about bytes that no recorder would have written.
	ErrDamaged = errors.New("the recording is damaged")
	// ErrClosed is the error of using a recording after its end.
	ErrClosed = errors.New("the recording is closed")
)

// Tape reads a recording. Any goroutine may use it.
type Tape interface {
	// Span returns the number of the first moment that it holds, and one past that of the last.
	Span() (first, end int64)
	// Moment fails for one that it does not hold.
	Moment(n int64) (Moment, error)
	// Definitions has all that the moments so far refer to. It must not be changed.
	Definitions() Definitions
	// Restore fills some windows, in ascending order, with their bytes at a moment. It may build on
	// what they hold, which is their bytes at the moment from, unless that is Nowhen.
	Restore(windows []Window, from, to int64) error
}

// NoMoment is the moment of windows whose bytes mean nothing.
const NoMoment = -1

// BeforeTicks is the Tick of the Partial moments that come before the first tick.
const BeforeTicks = math.MinInt64

// Moment is one state of the world. Moments ascend by run, and then by tick.
type Moment struct {
	// Run counts how often the tick numbers have started again.
	Run  uint32
	Tick int64
	// Partial says that it lies between two systems. A tick has no number until it ends, so Run and
	// Tick are then those of the tick before.
	Partial bool
	// System made all of the changes since the moment before, unless it is 0.
	System System
	// AfterGap says that the ticks before it were skipped, since the disk was behind.
	AfterGap bool
	// StateBytes is the length of the stream of its State.
	StateBytes uint32
}

// Follows reports whether a moment may come after another.
func (m Moment) Follows(earlier Moment) bool {
	return m.Run > earlier.Run || m.Run == earlier.Run && (m.Tick > earlier.Tick || m.Tick == earlier.Tick && m.Partial)
}

// TickBefore returns the last end of a tick before a moment, or false if the tape holds none.
func TickBefore(t Tape, number int64) (n int64, m Moment, ok bool) {
	for n = number - 1; ; n-- {
		m, err := t.Moment(n)
		if err != nil || !m.Partial {
			return n, m, err == nil
		}
	}
}

// System is a number among the Systems of the [Definitions], counted from 1.
type System uint32

// Outside is the name for the time between a tick's end and its first system.
const Outside = "(outside any system)"

// MaxSystems bounds the names of systems.
const MaxSystems = 1024

// Track is the streams of one kind: one for each table, or just one.
type Track uint16

// The tracks, besides those of components and resources.
const (
	EntityTrack   Track = 0
	PositionTrack Track = 1 // as a function gave them
	HeapTrack     Track = 768
	StateTrack    Track = 769

	// Tracks is one more than the greatest.
	Tracks = 770

	componentTracks, resourceTracks = 256, 512
)

// ComponentTrack returns the track of a component's columns.
func ComponentTrack(id ecs.ID) Track { return componentTracks + Track(id) }

// ResourceTrack returns the track of a resource.
func ResourceTrack(id ecs.ID) Track { return resourceTracks + Track(id) }

// IsComponent reports whether the track is a component's.
func (t Track) IsComponent() bool { return t >= componentTracks && t < resourceTracks }

// IsResource reports whether the track is a resource's.
func (t Track) IsResource() bool { return t >= resourceTracks && t < HeapTrack }

// ID returns that of the track's component or resource.
func (t Track) ID() ecs.ID { return ecs.ID(t) }

const (
	// ChunkBytes is the most that one patch covers.
	ChunkBytes = 64 << 10
	// MaxSlots bounds the tables.
	MaxSlots = 1 << 24
	// MaxChunks bounds the length of a stream.
	MaxChunks = 1 << 24
)

// ChunkID is a chunk of a stream. Places ascend by track, slot and chunk, so the next chunk of a
// stream is one more.
type ChunkID uint64

// StartOf returns the first chunk of a stream. A slot is a number that a table keeps from tick to
// tick, so that its columns are compared with themselves.
func StartOf(track Track, slot uint32) ChunkID { return ChunkID(track)<<48 | ChunkID(slot)<<24 }

// Track returns the place's track.
func (p ChunkID) Track() Track { return Track(p >> 48) }

// Slot returns the place's slot.
func (p ChunkID) Slot() uint32 { return uint32(p>>24) % MaxSlots }

// Offset returns where the chunk starts in its stream.
func (p ChunkID) Offset() int { return int(p%MaxChunks) * ChunkBytes }
