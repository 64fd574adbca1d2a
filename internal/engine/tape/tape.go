// Package tape defines the contents of a recording, whether it is in memory or in a file.
//
// A recording is a sequence of moments. At each moment, the world is a set of byte streams: one for
// each column of each table, one for each resource, the heap that their references point into, and
// a [State] that lists everything else. A stream reads as zero past its end, and a missing stream
// is all zero. The delta between two moments is the XOR of every stream, stored as patches:
//
//	moment 7 ◀── delta ──▶ moment 8 ◀── delta ──▶ moment 9
//
// XOR works in both directions and in any order, and a patch needs only the bytes that it covers.
// So any part of the world can be moved from any moment to any other, without touching the rest.
//
// The numbers and JSON names in this package are a stored format; see docs/reference/recording-format.md.
package tape

import (
	"errors"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/pages"
)

var (
	// ErrDamaged is wrapped by every error about bytes that no recorder would have written.
	ErrDamaged = errors.New("the recording is damaged")
	// ErrForgotten is the error for reading a moment that a recorder has dropped to make room.
	ErrForgotten = errors.New("the recorder no longer holds that tick; give it more Memory, or a Path")
	// ErrNoDelta says that a tape has a moment only as a whole.
	ErrNoDelta = errors.New("the moment has no delta")
	// ErrClosed is returned when a recording is used after it has been closed.
	ErrClosed = errors.New("the recording is closed")
)

// Tape reads a recording. Any goroutine may use it.
type Tape interface {
	// Span returns the number of the tape's first moment, and the number after its last.
	Span() (first, end int64)
	// Moment returns moment n, or an error if the tape does not hold it.
	Moment(n int64) (Moment, error)
	// Definitions returns everything that the moments so far refer to. The caller must not change it.
	Definitions() Definitions
	// Restore fills the windows, which must be in ascending order, with their bytes at moment to.
	// Unless from is NoMoment, the windows must hold their bytes at moment from, and Restore may
	// start from those.
	Restore(windows []Window, from, to int64) error
	// AppendDelta appends the patches that lead to moment n from the one before.
	AppendDelta(dst []byte, n int64) ([]byte, error)
}

// NoMoment is the moment number of windows that hold no valid data.
const NoMoment = -1

// BeforeTicks is the Tick of the Partial moments that come before the first tick.
const BeforeTicks = math.MinInt64

// Moment is the header of one recorded state of the world. Moments are ordered by run, and then by tick.
// Readers do not interpret it themselves: package past makes a timeline of the headers.
type Moment struct {
	// Tick is the number of the last tick that has ended, at this moment or before it.
	Tick int64
	// Run counts how often the world has been reset, or the tick numbers have gone back.
	Run uint32
	// System is the system that made all changes since the previous moment, or 0 if that is unknown.
	System System
	// StateBytes is the length of the moment's encoded State.
	StateBytes uint32

	// Partial is set for every moment but the end of a tick. Without Start, Repeated or Panic, it is the end
	// of a system.
	Partial bool
	// Start marks the world before the first tick began.
	Start bool
	// Repeated marks a call of Tick that repeated the number of the last one.
	Repeated bool
	// Closing goes with Repeated. It marks a change between the last call of Tick and the recorder's Close.
	Closing bool
	// Panic marks the world as a panic left it.
	Panic bool
	// AfterGap is set if moments were skipped before this one, and AfterReset if the world was reset.
	AfterGap, AfterReset bool
}

// Follows reports whether m may come after earlier in a recording.
func (m Moment) Follows(earlier Moment) bool {
	if m.Run != earlier.Run {
		return m.Run > earlier.Run
	}
	if m.Tick != earlier.Tick {
		return m.Tick > earlier.Tick
	}
	return m.Partial
}

// System identifies an entry in the Systems of the [Definitions], counting from 1.
type System uint32

// Outside is the name for the time between a tick's end and the next tick's first system.
const Outside = "(outside any system)"

// MaxSystems is the maximum number of system names.
const MaxSystems = 1024

// Track identifies the streams of one kind, such as the columns of one component. A track has either
// a stream for each table, or a single stream.
type Track uint16

// The fixed tracks. Each component and each resource has a track too.
const (
	EntityTrack   Track = 0
	PositionTrack Track = 1 // the results of position functions
	HeapTrack     Track = 768
	StateTrack    Track = 769

	// Tracks is one more than the highest track.
	Tracks = 770

	firstComponentTrack = 256
	firstResourceTrack  = 512
)

// ComponentTrack returns the track of a component's columns.
func ComponentTrack(id ecs.ID) Track { return firstComponentTrack + Track(id) }

// ResourceTrack returns the track of a resource.
func ResourceTrack(id ecs.ID) Track { return firstResourceTrack + Track(id) }

// IsComponent reports whether the track belongs to a component.
func (t Track) IsComponent() bool { return t >= firstComponentTrack && t < firstResourceTrack }

// IsResource reports whether the track belongs to a resource.
func (t Track) IsResource() bool { return t >= firstResourceTrack && t < HeapTrack }

// ID returns the ID of the track's component or resource.
func (t Track) ID() ecs.ID { return ecs.ID(t) }

const (
	// ChunkBytes is the size of the chunks that streams are split into. A patch covers one chunk.
	// It is part of the file format.
	ChunkBytes = pages.PieceBytes
	// MaxSlots is the maximum number of tables.
	MaxSlots = 1 << 24
	// MaxChunks is the maximum number of chunks in a stream.
	MaxChunks = 1 << 24
)

// ChunkID identifies a chunk of a stream. Chunk IDs are ordered by track, slot and position in the
// stream, so adding 1 gives the stream's next chunk.
type ChunkID uint64

// StartOf returns the ID of a stream's first chunk. A slot is a number that a table keeps from tick
// to tick, so that each column is compared with its own earlier bytes.
func StartOf(track Track, slot uint32) ChunkID { return ChunkID(track)<<48 | ChunkID(slot)<<24 }

// Track returns the track of the chunk's stream.
func (id ChunkID) Track() Track { return Track(id >> 48) }

// Slot returns the slot of the chunk's stream.
func (id ChunkID) Slot() uint32 { return uint32(id>>24) % MaxSlots }

// Offset returns the byte offset of the chunk in its stream.
func (id ChunkID) Offset() int { return int(id%MaxChunks) * ChunkBytes }
