package tape

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/pages"
)

// A patch holds the changes to one chunk. Its header has the chunk ID in 8 bytes, the number of masks
// in 2, and the number of words in 2. The masks and the words follow, as [kernel.Set.Pack] writes them.
const patchHeaderBytes = 12

var order = binary.LittleEndian

// MaxPatchBytes returns the largest possible size of a patch that covers size bytes.
func MaxPatchBytes(size int) int { return patchHeaderBytes + size/kernel.GroupBytes + size }

// Padded rounds a stream's length up to whole groups, the unit that patches work in.
func Padded(size int) int { return (size + kernel.GroupBytes - 1) &^ (kernel.GroupBytes - 1) }

// AppendPatch appends the patch between two versions of a chunk, unless they are equal, and updates
// before to equal now. Both must have the same Padded length.
func AppendPatch(dst []byte, kernels kernel.Set, id ChunkID, before, now []byte) []byte {
	return AppendPatchOfParts(dst, kernels, id, before, now, pages.AllParts)
}

var zeroChunk [ChunkBytes]byte

// DrainChunk appends the patch that builds a chunk from all zeros, and leaves the chunk all zeros.
func DrainChunk(dst []byte, kernels kernel.Set, id ChunkID, chunk []byte) []byte {
	return AppendPatch(dst, kernels, id, chunk, zeroChunk[:len(chunk)])
}

// AppendPatchOfParts is AppendPatch for two versions that are known to be equal outside some parts.
func AppendPatchOfParts(dst []byte, kernels kernel.Set, id ChunkID, before, now []byte, parts pages.Parts) []byte {
	dst = slices.Grow(dst, MaxPatchBytes(len(now)))
	patch := dst[len(dst):cap(dst)]
	maskCount := len(now) / kernel.GroupBytes
	masks := patch[patchHeaderBytes:][:maskCount]
	words := patch[patchHeaderBytes+maskCount:]
	if parts != pages.AllParts {
		clear(masks)
	}
	wordBytes := 0
	for start, end := range parts.Runs(len(now)) {
		runMasks := masks[start/kernel.GroupBytes : end/kernel.GroupBytes]
		wordBytes += kernels.Pack(runMasks, words[wordBytes:], before[start:], now[start:])
	}
	if wordBytes == 0 {
		return dst
	}
	order.PutUint64(patch, uint64(id))
	order.PutUint16(patch[8:], uint16(maskCount))
	order.PutUint16(patch[10:], uint16(wordBytes/4))
	return dst[:len(dst)+patchHeaderBytes+maskCount+wordBytes]
}

// Patches yields the chunk ID and the bytes of each patch in a sequence. If the last patch is
// truncated, its bytes are yielded as nil.
func Patches(patches []byte) iter.Seq2[ChunkID, []byte] {
	return func(yield func(ChunkID, []byte) bool) {
		for len(patches) > 0 {
			size := patchHeaderBytes
			if len(patches) >= patchHeaderBytes {
				maskCount := masksIn(patches)
				wordCount := WordsIn(patches)
				size += maskCount + 4*wordCount
			}
			if size > len(patches) {
				yield(0, nil)
				return
			}
			if !yield(ChunkID(order.Uint64(patches)), patches[:size]) {
				return
			}
			patches = patches[size:]
		}
	}
}

func masksIn(patch []byte) int { return int(order.Uint16(patch[8:])) }

// WordsIn returns how many words a patch changes.
func WordsIn(patch []byte) int { return int(order.Uint16(patch[10:])) }

// ApplyPatch applies one complete patch to a chunk, ignoring any changes past the chunk's end. It
// reports false if the patch has fewer words than its masks call for.
func ApplyPatch(kernels kernel.Set, chunk, patch []byte) bool {
	maskCount := masksIn(patch)
	masksInChunk := min(maskCount, len(chunk)/kernel.GroupBytes)
	masks := patch[patchHeaderBytes:][:masksInChunk]
	words := patch[patchHeaderBytes+maskCount:]
	return kernels.Unpack(chunk, masks, words)
}

// Window is a part of a stream that starts at a chunk boundary. The length of Data is Padded.
type Window struct {
	Start ChunkID
	Data  []byte
}

// End returns the chunk ID after the window's last chunk.
func (w Window) End() ChunkID { return w.Start + ChunkID((len(w.Data)+ChunkBytes-1)/ChunkBytes) }

// Chunk returns the bytes of a chunk, which must be inside the window.
func (w Window) Chunk(id ChunkID) []byte {
	rest := w.Data[int(id-w.Start)*ChunkBytes:]
	return rest[:min(len(rest), ChunkBytes)]
}

// SkipBefore drops the leading windows that lie entirely before a chunk.
func SkipBefore(windows []Window, id ChunkID) []Window {
	if len(windows) > 0 && windows[0].End() > id {
		return windows
	}
	first := sort.Search(len(windows), func(i int) bool { return windows[i].End() > id })
	return windows[first:]
}

// Clip appends to dst the parts of the windows from one chunk up to another.
func Clip(dst, windows []Window, start, end ChunkID) []Window {
	for _, w := range SkipBefore(windows, start) {
		if w.Start >= end {
			break
		}
		if w.End() > end {
			w.Data = w.Data[:int(end-w.Start)*ChunkBytes]
		}
		if w.Start < start {
			w.Data = w.Data[int(start-w.Start)*ChunkBytes:]
			w.Start = start
		}
		dst = append(dst, w)
	}
	return dst
}

// Apply applies the patches that fall inside the windows. The patches must be in ascending order.
func Apply(kernels kernel.Set, windows []Window, patches []byte) error {
	for id, patch := range Patches(patches) {
		if patch == nil {
			return fmt.Errorf("%w: a patch is cut short", ErrDamaged)
		}
		windows = SkipBefore(windows, id)
		if len(windows) == 0 {
			break
		}
		if id < windows[0].Start {
			continue
		}
		if !ApplyPatch(kernels, windows[0].Chunk(id), patch) {
			return fmt.Errorf("%w: a patch has too few words", ErrDamaged)
		}
	}
	return nil
}

// Batches yields the windows in batches of at most size bytes, which must be a multiple of
// ChunkBytes. A window that does not fit is split at a chunk boundary. The yielded slice is reused.
func Batches(windows []Window, size int) iter.Seq[[]Window] {
	return func(yield func([]Window) bool) {
		if bytes := totalBytes(windows); bytes > 0 && bytes <= size {
			yield(windows)
			return
		}
		var batch []Window
		room := size
		for _, w := range windows {
			for len(w.Data) > 0 {
				n := len(w.Data)
				if n > room {
					n = room / ChunkBytes * ChunkBytes
				}
				if n > 0 {
					batch = append(batch, Window{w.Start, w.Data[:n]})
					room -= n
					w.Start += ChunkID(n / ChunkBytes)
					w.Data = w.Data[n:]
				}
				if len(w.Data) > 0 { // the batch is full
					if !yield(batch) {
						return
					}
					batch = batch[:0]
					room = size
				}
			}
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

func totalBytes(windows []Window) int {
	bytes := 0
	for _, w := range windows {
		bytes += len(w.Data)
	}
	return bytes
}
