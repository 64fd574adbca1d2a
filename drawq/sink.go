package drawq

import "slices"

// batchSize makes a batch 256 KiB. That is large enough to need few calls, and small enough to stay in
// cache while a sink converts it.
const batchSize = 4096

// Sink is a renderer. Its methods are called on one goroutine, and must neither change nor keep
// what they are given.
type Sink interface {
	// Begin starts a frame, which replaces the last one. It is called for an empty frame too.
	Begin(frame *Frame)
	// Draw takes the next items, in order: at least 1 and at most 4,096.
	Draw(batch []Item)
	// End follows the last batch.
	End()
}

// Flush sends the frame to a sink. A frame can be sent again, for example while a simulation is paused.
func (f *Frame) Flush(sink Sink) {
	sink.Begin(f)
	for batch := range slices.Chunk(f.Items, batchSize) {
		sink.Draw(batch)
	}
	sink.End()
}
