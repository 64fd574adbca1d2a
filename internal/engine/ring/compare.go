package ring

import "github.com/massdebug/massdebug/internal/engine/tape"

const (
	// MaxWorkers is enough to use all the bandwidth of memory.
	MaxWorkers = 8
	// taskBytes is the most that a task's patches take. Two whole chunks fit.
	taskBytes = 136 << 10
	// tasksPerWorker is how many are worth waking another for.
	tasksPerWorker = 4
)

// task is a row of chunks, which may run through several streams.
type task struct {
	first   tape.ChunkID
	stream  int // that has the first, among the capture's
	chunks  int
	patches extent
	done    bool
}

type scratch struct{ chunk, patches []byte }

func newScratch() scratch { return scratch{make([]byte, tape.ChunkBytes), make([]byte, taskBytes)} }

// plan adds the tasks for the streams from some one on, and returns how many workers they are worth.
func (c *Capture) plan(from int) (workers int) {
	c.pending = len(c.tasks)
	room := 0
	for i := from; i < len(c.streams); i++ {
		s := c.streams[i]
		for at := 0; at < s.held; at += tape.ChunkBytes {
			need := tape.PatchRoom(min(s.held-at, tape.ChunkBytes))
			if need > room {
				c.tasks, room = append(c.tasks, task{first: s.start + tape.ChunkID(at/tape.ChunkBytes), stream: i}), taskBytes
			}
			c.tasks[len(c.tasks)-1].chunks++
			room -= need
		}
	}
	return 1 + (len(c.tasks)-c.pending)/tasksPerWorker
}

type compareJob Capture

// Do makes a task's patches in the worker's cache, and then copies them to the log: their size is
// not known before. If there is no room, the task is undone, and is run again after a wait.
func (job *compareJob) Do(worker, i int) {
	c := (*Capture)(job)
	t := &c.tasks[c.pending+i]
	if t.done || c.isStarved() {
		return
	}
	patches := c.workers[worker].patches[:0]
	defer func() {
		if !t.done {
			c.undo(patches)
		}
	}()
	for stream, place, left := t.stream, t.first, t.chunks; left > 0; left, place = left-1, place+1 {
		for place.Offset() >= c.streams[stream].held {
			stream++
			place = c.streams[stream].start
		}
		s, before := c.streams[stream], len(patches)
		now, size := c.read(worker, s, place)
		if patches = tape.AppendPatch(patches, c.ring.kernels, place, s.chunks[place-s.start], now); len(patches) > before && size > 0 {
			c.source.Changed(worker, place, now[:size])
		}
	}
	copy(c.finish(t, len(patches)), patches)
}

// read returns a chunk at the length that the shadow has for it, and how much of that is the stream's.
func (c *Capture) read(worker int, s *stream, place tape.ChunkID) (now []byte, size int) {
	padded := c.workers[worker].chunk[:len(s.chunks[place-s.start])]
	if size = min(max(s.size-place.Offset(), 0), len(padded)); size > 0 {
		if now = c.source.Read(worker, place, padded[:size]); size == len(padded) {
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

// finish returns where a task's patches go, if anywhere.
func (c *Capture) finish(t *task, size int) []byte {
	if t.done = size == 0; t.done {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.patches, t.done = c.reserve(size); t.patches.length == 0 {
		c.starved = c.starved || !t.done
		return nil
	}
	return c.ring.log.at(t.patches)
}
