package tape

import (
	"fmt"
	"math/bits"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Delta holds the patches that lead to one moment from the one before, by track. The zero value is empty.
type Delta struct {
	// Tracks lists the tracks that have patches, in ascending order.
	Tracks []TrackPatches

	patches []byte
}

// TrackPatches is the patches of one track.
type TrackPatches struct {
	Track   Track
	Patches []byte
}

// Read replaces the delta with that of a moment.
func (d *Delta) Read(source Tape, moment int64) error {
	var err error
	d.Tracks = d.Tracks[:0]
	d.patches, err = source.AppendDelta(d.patches[:0], moment)
	if err != nil {
		return err
	}
	var start, end int
	var last ChunkID
	for id, patch := range Patches(d.patches) {
		if patch == nil || id.Track() >= Tracks || end > 0 && id <= last {
			return fmt.Errorf("%w: its patches are out of order", ErrDamaged)
		}
		if end == 0 || id.Track() != last.Track() {
			d.Tracks = append(d.Tracks, TrackPatches{Track: id.Track()})
			start = end
		}
		end += len(patch)
		d.Tracks[len(d.Tracks)-1].Patches = d.patches[start:end]
		last = id
	}
	return nil
}

// Bytes returns the size of the patches.
func (d *Delta) Bytes() int { return len(d.patches) }

// Of returns the patches of a track.
func (d *Delta) Of(track Track) []byte {
	for i := range d.Tracks {
		if d.Tracks[i].Track == track {
			return d.Tracks[i].Patches
		}
	}
	return nil
}

// AppendHeapSpans appends the words of the heap that the delta changes, in ascending order.
func (d *Delta) AppendHeapSpans(spans []Span) []Span {
	for id, patch := range Patches(d.Of(HeapTrack)) {
		spans = AppendSpans(spans, id, patch)
	}
	return spans
}

// Span is some bytes of a stream. End is exclusive.
type Span struct{ Start, End int }

// AppendSpans appends the words that a patch changes, in ascending order. It joins those that touch.
func AppendSpans(spans []Span, id ChunkID, patch []byte) []Span {
	const wordBytes = 4
	const masksAtOnce = 8
	masks := patch[patchHeaderBytes:][:masksIn(patch)]
	for group := 0; group < len(masks); group += masksAtOnce {
		var padded [masksAtOnce]byte
		copy(padded[:], masks[group:])
		base := id.Offset() + group*kernel.GroupBytes
		for words := order.Uint64(padded[:]); words != 0; {
			first := bits.TrailingZeros64(words)
			end := first + bits.TrailingZeros64(^(words >> first))
			words &= ^uint64(0) << end
			span := Span{base + first*wordBytes, base + end*wordBytes}
			if last := len(spans) - 1; last >= 0 && spans[last].End == span.Start {
				spans[last].End = span.End
			} else {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// TableIn returns the index of the table that has a slot. The state must come from Decode.
func (s *State) TableIn(slot uint32) (table int, found bool) {
	i := sort.Search(len(s.bySlot), func(i int) bool { return s.Tables[s.bySlot[i]].Slot >= slot })
	if i == len(s.bySlot) || s.Tables[s.bySlot[i]].Slot != slot {
		return 0, false
	}
	return int(s.bySlot[i]), true
}
