package tape

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// A patch is the difference in one chunk: its place in 8 bytes, the numbers of masks and of words
// in 2 each, and then those, as [kernel.Set.Pack] makes them.
const patchHeader = 12

var order = binary.LittleEndian

// PatchRoom returns the most that the patch of so many bytes can take.
func PatchRoom(size int) int { return patchHeader + size/kernel.GroupBytes + size }

// Padded rounds a stream's length up to what patches cover.
func Padded(size int) int { return (size + kernel.GroupBytes - 1) &^ (kernel.GroupBytes - 1) }

// AppendPatch appends the difference in a chunk, if there is any, and brings before up to date.
// Both sides have the same Padded length.
func AppendPatch(dst []byte, kernels kernel.Set, place ChunkID, before, now []byte) []byte {
	dst = slices.Grow(dst, PatchRoom(len(now)))
	patch, masks := dst[len(dst):cap(dst)], len(now)/kernel.GroupBytes
	size := kernels.Pack(patch[patchHeader:][:masks], patch[patchHeader+masks:], before, now)
	if size == 0 {
		return dst
	}
	order.PutUint64(patch, uint64(place))
	order.PutUint16(patch[8:], uint16(masks))
	order.PutUint16(patch[10:], uint16(size/4))
	return dst[:len(dst)+patchHeader+masks+size]
}

// Patches yields the place and the bytes of each of a row of patches. One that is cut short is
// yielded as nil, and is the last.
func Patches(patches []byte) iter.Seq2[ChunkID, []byte] {
	return func(yield func(ChunkID, []byte) bool) {
		for len(patches) > 0 {
			size := patchHeader
			if len(patches) >= size {
				size += int(order.Uint16(patches[8:])) + 4*int(order.Uint16(patches[10:]))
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

// ApplyPatch applies one whole patch to a chunk, and ignores what lies past the end of that.
func ApplyPatch(kernels kernel.Set, chunk, patch []byte) bool {
	masks := int(order.Uint16(patch[8:]))
	within := min(masks, len(chunk)/kernel.GroupBytes)
	return kernels.Unpack(chunk, patch[patchHeader:][:within], patch[patchHeader+masks:])
}

// Window is some of a stream, from the start of a chunk. Its length is Padded.
type Window struct {
	Start ChunkID
	Data  []byte
}

// End returns the place after its last chunk.
func (w Window) End() ChunkID { return w.Start + ChunkID((len(w.Data)+ChunkBytes-1)/ChunkBytes) }

// Chunk returns its bytes at a place that it covers.
func (w Window) Chunk(place ChunkID) []byte {
	rest := w.Data[int(place-w.Start)*ChunkBytes:]
	return rest[:min(len(rest), ChunkBytes)]
}

// From drops the windows that end before a place.
func From(windows []Window, place ChunkID) []Window {
	if len(windows) > 0 && windows[0].End() > place {
		return windows
	}
	return windows[sort.Search(len(windows), func(i int) bool { return windows[i].End() > place }):]
}

// Apply applies those of some ascending patches that fall into the windows.
func Apply(kernels kernel.Set, windows []Window, patches []byte) error {
	for place, patch := range Patches(patches) {
		if patch == nil {
			return fmt.Errorf("%w: a patch is cut short", ErrDamaged)
		}
		if windows = From(windows, place); len(windows) == 0 {
			break
		}
		if windows[0].Start <= place && !ApplyPatch(kernels, windows[0].Chunk(place), patch) {
			return fmt.Errorf("%w: a patch has too few words", ErrDamaged)
		}
	}
	return nil
}

// Batches yields the windows in batches of at most so many bytes, which is a number of chunks. It
// cuts a long window, and reuses the list that it yields.
func Batches(windows []Window, size int) iter.Seq[[]Window] {
	return func(yield func([]Window) bool) {
		var batch []Window
		room := size
		for _, w := range windows {
			for len(w.Data) > 0 {
				n := len(w.Data)
				if n > room {
					n = room / ChunkBytes * ChunkBytes
				}
				if n > 0 {
					batch, room = append(batch, Window{w.Start, w.Data[:n]}), room-n
					w = Window{w.Start + ChunkID(n/ChunkBytes), w.Data[n:]}
				}
				if len(w.Data) > 0 {
					if !yield(batch) {
						return
					}
					batch, room = batch[:0], size
				}
			}
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}
