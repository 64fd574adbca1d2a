package ring

import (
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// MaxWorkers limits the workers of a capture. This many are enough to saturate memory bandwidth.
	MaxWorkers = 8
	// taskBytes is the maximum size of a task's patches. The patches of two full chunks fit.
	taskBytes = 136 << 10
	// bytesPerWorker is how much work makes it worth waking another worker.
	bytesPerWorker = 4 * taskBytes
)

// staleChunk is a chunk that must be compared.
type staleChunk struct {
	stream *stream
	number int32 // within the stream
	parts  pages.Parts
	// isResized means that the previous moment did not have the chunk at this length, or has been forgotten.
	isResized bool
}

func (s staleChunk) id() tape.ChunkID { return s.stream.start + tape.ChunkID(s.number) }

// task is a sequence of chunks for one worker to compare. It may span several streams.
type task struct {
	first          tape.ChunkID
	start, end     int32 // in Capture.chunks
	patches        extent
	done, isSerial bool
}

// scratch holds one worker's buffers.
type scratch struct{ chunk, patches []byte }

func newScratch() scratch {
	return scratch{chunk: make([]byte, tape.ChunkBytes), patches: make([]byte, taskBytes)}
}

// planTasks adds tasks for the chunks of some streams that may have changed. It returns how many workers are worth using.
func (c *Capture) planTasks(streams []*stream) int {
	c.firstTask = len(c.tasks)
	room := 0 // what the last task has left of taskBytes
	watch := stopwatch{times: &c.ring.times}
	var parallelBytes int64
	for _, s := range streams {
		isSerial := c.source.IsSerial(s.start.Track())
		if room > 0 && c.tasks[len(c.tasks)-1].isSerial != isSerial {
			room = 0
		}
		if s.held >= pages.MinBytes {
			watch.switchTo(s.start.Track())
		} else {
			watch.stop()
		}
		for offset := 0; offset < s.held; offset += tape.ChunkBytes {
			chunk := c.chunkAt(s, offset)
			if chunk.parts == 0 {
				continue
			}
			need := tape.MaxPatchBytes(min(s.held-offset, tape.ChunkBytes))
			if need > room {
				c.tasks = append(c.tasks, task{first: chunk.id(), start: int32(len(c.chunks)), isSerial: isSerial})
				room = taskBytes
			}
			c.chunks = append(c.chunks, chunk)
			c.tasks[len(c.tasks)-1].end = int32(len(c.chunks))
			room -= need
			if !isSerial {
				parallelBytes += int64(need)
			}
		}
	}
	watch.stop()
	return 1 + int(parallelBytes/bytesPerWorker)
}

// chunkAt asks the source about a chunk, if the shadow has that as of the previous moment and at its present length.
func (c *Capture) chunkAt(s *stream, offset int) staleChunk {
	chunk := staleChunk{stream: s, number: int32(offset / tape.ChunkBytes), parts: pages.AllParts}
	length := min(s.size-offset, tape.ChunkBytes)
	chunk.isResized = !c.needsDelta() || length <= 0 || length != min(s.recorded-offset, tape.ChunkBytes)
	if !chunk.isResized {
		chunk.parts = c.source.Stale(chunk.id(), s.chunks[chunk.number][:length])
	}
	return chunk
}

// compareJob is a Capture as a job for the worker pool.
type compareJob Capture

// Do runs all serial tasks for number 0, which the pool starts first. Each later number stands for one task.
func (job *compareJob) Do(worker, number int) {
	c := (*Capture)(job)
	tasks := c.tasks[c.firstTask:]
	if number > 0 {
		if t := &tasks[number-1]; !t.isSerial {
			c.compare(worker, t)
		}
		return
	}
	for i := range tasks {
		if t := &tasks[i]; t.isSerial {
			c.compare(worker, t)
		}
	}
}

// compare compares one task's chunks with the shadow. The size of the patches is not known in advance, so it
// builds them in the worker's buffer, which stays in cache, and then copies them to the log. If the log
// has no room, the task is undone, and runs again after a wait.
func (c *Capture) compare(worker int, t *task) {
	if t.done || c.isStarved() {
		return
	}
	patches := c.workers[worker].patches[:0]
	defer func() {
		if !t.done {
			c.undo(patches)
		}
	}()
	watch := stopwatch{times: &c.ring.times}
	for _, chunk := range c.chunks[t.start:t.end] {
		id := chunk.id()
		watch.switchTo(id.Track())
		now, size := c.readChunk(worker, chunk.stream, id)
		if now == nil {
			continue
		}
		lenBefore := len(patches)
		patches = tape.AppendPatchOfParts(patches, c.ring.kernels, id, chunk.stream.chunks[chunk.number], now, chunk.parts)
		switch {
		case len(patches) == lenBefore || size == 0:
		case chunk.isResized:
			c.source.Changed(worker, id, size, nil)
		default:
			c.source.Changed(worker, id, size, patches[lenBefore:])
		}
	}
	watch.stop()
	dst := c.finishTask(t, len(patches))
	copy(dst, patches)
}

// readChunk returns a chunk's current bytes, padded with zeros to the length of the shadow's chunk. It
// also returns the length without the padding. The bytes are nil if the source knows that they have not changed.
func (c *Capture) readChunk(worker int, s *stream, id tape.ChunkID) ([]byte, int) {
	padded := c.workers[worker].chunk[:len(s.chunks[id-s.start])]
	remaining := max(s.size-id.Offset(), 0)
	size := min(remaining, len(padded))
	if size > 0 {
		now := c.source.Read(worker, id, padded[:size], s.chunks[id-s.start][:size])
		if now == nil || size == len(padded) {
			return now, size
		}
		copy(padded, now)
	}
	clear(padded[size:])
	return padded, size
}

func (c *Capture) isStarved() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.starved
}

// finishTask marks a task as done, and returns the part of the log for its size bytes of patches. It
// returns nil if nothing needs to be stored. If the log has no room, it also returns nil, leaves the
// task unfinished, and marks the capture as starved.
func (c *Capture) finishTask(t *task, size int) []byte {
	if size == 0 {
		t.done = true
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	t.patches, t.done = c.reserve(size)
	if !t.done {
		c.starved = true
		return nil
	}
	if t.patches.length == 0 {
		return nil
	}
	return c.ring.log.at(t.patches)
}
