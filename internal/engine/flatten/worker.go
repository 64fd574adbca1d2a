package flatten

import (
	"encoding/binary"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// WordBytes is the size of a pointer.
const WordBytes = bits.UintSize / 8

var order = binary.LittleEndian

// Worker flattens values on one goroutine.
type Worker struct {
	flattener *Flattener
	locked    bool
	// A million entities often point to the same few settings, or have the same few combinations of
	// flags. A hit in these caches saves the lock and a lookup.
	pointerCache, enumCache [cacheEntries]cacheEntry
	// piece counts the calls of Flatten and Revisit, and firstPiece is the first of this moment.
	piece, firstPiece uint64
	placed            int // counts the calls of place
	// reachedBefore is the heap's count of reached bytes when the worker took the lock.
	reachedBefore int64
	// noting collects the references in the piece that is being flattened, which starts at pieceAddress.
	noting       *References
	pieceAddress uintptr
	// straddling holds the recorded form of a part that crosses the edge of a chunk.
	straddling [3 * 8]byte
}

const cacheEntries = 1024

type cacheEntry struct {
	plan   *Plan
	key    uint64 // an address, or an enum's value
	offset uint64 // the heap offset for the address
	piece  uint64 // the last that had the address
}

// cacheIndex hashes a key to 10 bits.
func cacheIndex(key uint64) uint64 { return key * kernel.Golden >> 54 }

// lock takes the flattener's lock, unless the worker has it already. The worker keeps the lock until the
// exported method returns, since a column that needs it for one row tends to need it for every row.
func (w *Worker) lock() {
	if !w.locked {
		w.takeLock()
	}
}

func (w *Worker) takeLock() {
	w.flattener.mu.Lock()
	w.locked = true
	w.reachedBefore = w.flattener.heap.reachedBytes
}

func (w *Worker) unlock() {
	if w.locked {
		w.locked = false
		w.flattener.mu.Unlock()
	}
}

// Flatten fills dst with the recorded form of a list's bytes from offset start on, and copies all that they lead to.
// It may begin and end in the middle of a value. It notes their references in found, unless that is nil, and returns
// the size of the targets that no other call has reached at this moment.
func (w *Worker) Flatten(dst []byte, start int, list ecs.Column, p *Plan, found *References) int64 {
	defer w.unlock()
	w.piece++
	w.startNoting(found, kernel.Field(list, uintptr(start)))
	w.flatten(dst, start, list, p)
	w.noting = nil
	return w.copyTargets()
}

// copyTargets finishes the copies that the worker has queued, and returns the size of all that it has reached.
func (w *Worker) copyTargets() int64 {
	if !w.locked {
		return 0
	}
	w.copyPending()
	return w.flattener.heap.reachedBytes - w.reachedBefore
}

func (w *Worker) flatten(dst []byte, start int, list ecs.Column, p *Plan) {
	copyReadable(dst, start, list, p)
	w.rewriteParts(dst, start, list, p)
}

// copyValues flattens whole values from the start of a list, and records their enum names.
func (w *Worker) copyValues(dst []byte, list ecs.Column, p *Plan) {
	switch {
	case len(dst) == 0:
		return
	case p.IsPlain():
		copy(dst, bytesAt(list, 0, len(dst)))
	default:
		w.flatten(dst, 0, list, p)
	}
	if p.HasEnums() {
		w.nameEnums(0, len(dst), list, p)
	}
}

// copyReadable fills dst with a list's bytes from offset start on. For what is left out it writes zeros, and
// reads nothing, since another goroutine may be writing there.
func copyReadable(dst []byte, start int, list ecs.Column, p *Plan) {
	if !p.leavesOut {
		copy(dst, bytesAt(list, start, len(dst)))
		return
	}
	clear(dst)
	stride := int(p.Type.Size)
	for i := range p.copies {
		part := &p.copies[i]
		for _, at := part.firstAfter(start, stride); at < len(dst); {
			from := max(at, 0)
			within := dst[from:min(at+part.size, len(dst))]
			rows := 1 // how many this step handles
			switch {
			case part.plan != nil:
				copyReadable(within, from-at, kernel.Field(list, uintptr(start+at)), part.plan.elem)
			case len(within) < part.size:
				copy(within, bytesAt(list, start+from, len(within)))
			default: // take all the parts that lie wholly in dst
				rows += (len(dst) - at - part.size) / stride
				target := ecs.Column{Base: kernel.ColumnOf(within).Base, Stride: p.Type.Size}
				source := ecs.Column{Base: kernel.Field(list, uintptr(start+at)).Base, Stride: p.Type.Size}
				kernel.Gather(target, source, uintptr(part.size), rows)
			}
			at += rows * stride
		}
	}
}

func bytesAt(list ecs.Column, offset, size int) []byte {
	return kernel.Bytes(kernel.Field(list, uintptr(offset)), 0, uintptr(size))
}
