// Package floor reads and writes memory as fast as the hardware allows, on one core. The time that takes is a
// floor: a lower bound on what any job that touches the same bytes costs one core.
package floor

import (
	"encoding/binary"
	"runtime"
	"sync"
	"unsafe"
)

// blockWords is 128 bytes, the step of the assembly loops.
const blockWords = 16

// Buffer is memory to write or copy.
type Buffer []uint64

// New returns a buffer of about the given size, with every page already faulted in.
func New(bytes int) Buffer {
	// Go aligns large objects to a page, which the streaming stores need.
	const large = 64 << 10
	words := max(1, bytes/8/blockWords) * blockWords
	b := make(Buffer, words, max(words, large/8))
	for i := range b {
		b[i] = uint64(i)
	}
	return b
}

// Read reads some columns in place. It returns the exclusive or of their words and remaining bytes.
func Read(columns ...[]byte) (sum uint64) {
	const shortColumn = 8 << 10
	for i, column := range columns {
		// The end of a short column is never far, so its loop prefetches the next column instead of its own.
		ahead := column[min(len(column), 2048):]
		if len(column) <= shortColumn && i+1 < len(columns) {
			ahead = columns[i+1]
		}
		sum ^= read(column, ahead)
	}
	return sum
}

func read(memory, ahead []byte) (sum uint64) {
	const blockBytes = 8 * blockWords
	if blocks := len(memory) / blockBytes; hasAVX2() && blocks > 0 {
		sum = readAVX2(&memory[0], unsafe.SliceData(ahead), blocks)
		memory = memory[blocks*blockBytes:]
	}
	for ; len(memory) >= 8; memory = memory[8:] {
		sum ^= binary.NativeEndian.Uint64(memory)
	}
	for _, b := range memory {
		sum ^= uint64(b)
	}
	return sum
}

// filler is the word that Write stores. Like real items it is not zero, because some CPUs have a
// shortcut for writing a cache line of zeros.
const filler = 0x0123456789abcdef

// Write overwrites every byte, without reading any.
func (b Buffer) Write() {
	if hasAVX2() && len(b) > 0 {
		writeAVX2(&b[0], len(b)/blockWords, filler)
		return
	}
	for i := range b {
		b[i] = filler
	}
}

// evictBytes is several times any common last-level cache.
const evictBytes = 192 << 20

var garbage = sync.OnceValue(func() Buffer { return New(evictBytes) })

// Evict leaves the caches as a simulation's tick would: full of unrelated dirty data, with the other
// cores asleep. Each core first sweeps a small range to flush its private caches, and then the calling
// goroutine sweeps the whole buffer.
func Evict() {
	const privateWords = 4 << 20 / 8
	all := garbage()
	var others sync.WaitGroup
	for core := range min(runtime.GOMAXPROCS(0), len(all)/privateWords) {
		others.Go(func() { touch(all[core*privateWords:][:privateWords]) })
	}
	others.Wait()
	touch(all)
}

// touch modifies one word in every cache line.
func touch(b Buffer) {
	for i := 0; i < len(b); i += 8 {
		b[i]++
	}
}
