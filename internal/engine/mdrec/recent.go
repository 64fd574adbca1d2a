package mdrec

// This file caches the deltas that a reader has read lately. Each track is restored by a call of its own, so in a small
// world, reading and unpacking the same records again would take most of the time.

import (
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// recentDeltas is enough for the moments of a tick with many systems.
	recentDeltas = 128
	// maxRecentBytes limits the patches that are kept of one delta.
	maxRecentBytes = 16 << 10
)

// recentDelta is the list of the blocks of a moment's delta.
type recentDelta struct {
	moment int64
	valid  bool
	blocks []block
	// patches is the contents of the only block, if that is small and has been read. Otherwise it is empty.
	patches []byte
}

// deltaOf returns a moment's delta, which is valid until the next call with the same buffers.
func (r *Reader) deltaOf(b *buffers, moment int64) (*recentDelta, error) {
	recent := &b.recent[moment%recentDeltas]
	if recent.valid && recent.moment == moment {
		return recent, nil
	}
	blocks, _, err := r.blocksOf(b, moment)
	if err != nil {
		return nil, err
	}
	recent.moment = moment
	recent.valid = true
	recent.blocks = append(recent.blocks[:0], blocks...)
	recent.patches = recent.patches[:0]
	return recent, nil
}

// isSmall reports whether the delta is one block, which takes little room in the file.
func (d *recentDelta) isSmall() bool {
	return len(d.blocks) == 1 && d.blocks[0].length <= maxRecentBytes
}

// applySmall applies a delta that isSmall, and keeps its patches for the next call.
func (r *Reader) applySmall(b *buffers, windows []tape.Window, delta *recentDelta) error {
	only := &delta.blocks[0]
	if windows[0].Start > only.last || windows[len(windows)-1].End() <= only.first {
		return nil
	}
	if len(delta.patches) > 0 {
		return tape.Apply(r.kernels, windows, delta.patches)
	}
	patches, err := r.readBlock(b, *only)
	if err != nil {
		return err
	}
	if len(patches) <= maxRecentBytes {
		delta.patches = append(delta.patches, patches...)
	}
	return tape.Apply(r.kernels, windows, patches)
}
