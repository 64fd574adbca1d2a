package record

// This file writes every tick to Options.Path.
//
// A goroutine compresses the moments and hands them to the system, where they outlive the process. It works while
// the host runs its next tick. Tick then waits for it, if it must, so the file never lacks more than one tick:
//
//	host     tick 1 │ tick 2 │ tick 3 ··· │ tick 4 │
//	writer          │ 1 │    │ 2 ·········│ 3 │

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/ring"
)

// diskPatience is how long Tick waits for a disk that takes no bytes. It then leaves the ticks in memory, and does not
// wait again until the file has caught up.
const diskPatience = time.Second

// crashPatience is how long a panic waits for such a disk. It is then saved elsewhere, and goes on.
const crashPatience = 5 * time.Second

// pathFile is the file at Options.Path. Any goroutine may use its fields.
type pathFile struct {
	stream *outfile.Stream
	// moments counts those that the system has been given, and bytes is their size.
	moments, bytes atomic.Int64
	// stalled means that a panic has given up on the disk, which has taken nothing since.
	stalled atomic.Bool

	advanced      chan struct{} // has a value once moments has grown
	flushRequests chan chan struct{}
	done          chan struct{}
}

// Write implements [io.Writer].
func (f *pathFile) Write(data []byte) (int, error) {
	n, err := f.stream.Write(data)
	f.bytes.Add(int64(n))
	f.stalled.Store(false)
	return n, err
}

// await waits for an event, or for the file to end. It returns false if the disk takes no bytes for the time of
// patience. It uses the caller's timer, so that it allocates nothing.
func (f *pathFile) await(event <-chan struct{}, timer *time.Timer, patience time.Duration) bool {
	defer timer.Stop()
	for {
		bytes := f.bytes.Load()
		timer.Reset(patience)
		select {
		case <-event:
			return true
		case <-f.done:
			return true
		case <-timer.C:
			if f.bytes.Load() == bytes {
				return false
			}
		}
	}
}

// awaitAtPanic is await for a goroutine that is panicking. However often it is called, it waits for a stalled disk
// only once.
func (f *pathFile) awaitAtPanic(event <-chan struct{}) {
	if f.stalled.Load() {
		return
	}
	if !f.await(event, time.NewTimer(crashPatience), crashPatience) {
		f.stalled.Store(true)
	}
}

func (f *pathFile) isStalled() bool { return f != nil && f.stalled.Load() }

func isClosed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

func (r *Recorder) isPath(path string) bool {
	return r.options.Path != "" && outfile.Same(path, r.options.Path)
}

// startStream starts a recording at a path, and logs where an earlier one has gone.
func (r *Recorder) startStream(path string) (*outfile.Stream, error) {
	file, kept, err := outfile.Start(path, r.options.Replace)
	r.logKept(kept)
	if r.isPath(path) {
		r.status.Kept = kept
	}
	return file, err
}

// startFile starts a goroutine that writes each tick to Options.Path, until the recorder or the debugger
// is closed.
func (r *Recorder) startFile() error {
	stream, err := r.startStream(r.options.Path)
	if err != nil {
		return err
	}
	r.file = &pathFile{
		stream:        stream,
		advanced:      make(chan struct{}, 1),
		flushRequests: make(chan chan struct{}),
		done:          make(chan struct{}),
	}
	follower := r.ring.Follow()
	go func() {
		defer close(r.file.done)
		w := mdrec.NewWriter(r.file, r.kernels)
		w.SpreadsKeys = true
		err := r.keepWriting(w, follower)
		follower.Stop()
		if err := cmp.Or(err, stream.Close()); err != nil {
			cause := outfile.Describe(r.options.Path, err)
			r.fail(fmt.Errorf("the file ends early, and recording goes on in memory: %w", cause))
		}
	}()
	return nil
}

// keepWriting writes moments as they are recorded. When the recorder or the debugger is closed, it writes
// the remaining moments and finishes the file.
func (r *Recorder) keepWriting(w *mdrec.Writer, follower *ring.Follower) error {
	var flushed chan struct{}
	for closing := false; ; {
		if err := r.writeBacklog(w, follower); err != nil {
			return err
		}
		if flushed != nil {
			close(flushed)
			flushed = nil
		}
		if closing {
			return w.Finish(r.ring.Definitions())
		}
		select {
		case <-follower.Recorded():
		case flushed = <-r.file.flushRequests:
		case <-r.closing:
			closing = true
		case <-r.loop.Done():
			closing = true
		}
	}
}

// writeBacklog gives the system all moments and marks that there are so far. Small moments share one write.
func (r *Recorder) writeBacklog(w *mdrec.Writer, follower *ring.Follower) error {
	const batchBytes = 64 << 10
	_, end := r.ring.Span()
	for {
		for start := w.Size(); follower.Next() < end && w.Size()-start < batchBytes; {
			if err := writeMoments(w, r.ring, follower, follower.Next()+1); err != nil {
				return err
			}
		}
		if err := w.Flush(r.ring.Definitions()); err != nil {
			return err
		}
		r.file.moments.Store(follower.Next())
		select {
		case r.file.advanced <- struct{}{}:
		default:
		}
		if follower.Next() >= end {
			return nil
		}
	}
}

// flushFile waits until the file at Options.Path has all that has been recorded. It returns false if there is no such
// file, or it has ended.
func (r *Recorder) flushFile() bool {
	if r.file == nil {
		return false
	}
	flushed := make(chan struct{})
	select {
	case r.file.flushRequests <- flushed:
	case <-r.file.done:
	}
	select {
	case <-flushed:
	case <-r.file.done:
	}
	return isClosed(flushed)
}

// flushFileAtPanic is like flushFile, but also returns false if the disk has stalled.
func (r *Recorder) flushFileAtPanic() bool {
	if r.file == nil || r.file.isStalled() {
		return false
	}
	flushed := make(chan struct{})
	go func() {
		if r.flushFile() {
			close(flushed)
		}
	}()
	r.file.awaitAtPanic(flushed)
	return isClosed(flushed)
}

// awaitEndOfFile waits until the file at Options.Path is finished. A stalled disk does not hold up a panic.
func (r *Recorder) awaitEndOfFile() {
	if r.file == nil {
		return
	}
	if panicking, _ := goroutine.Panicking(); panicking {
		r.file.awaitAtPanic(r.file.done)
	} else {
		<-r.file.done
	}
}

// fileWaiter keeps the host from running ahead of the file. It belongs to the goroutine that owns the world.
type fileWaiter struct {
	file  *pathFile
	timer *time.Timer
	// due is how many moments the file must have once another tick has been recorded.
	due int64
	// lagging means that the disk has tried the waiter's patience, and has yet to catch up.
	lagging bool
}

// keepUp is called at the end of a tick, with the number of moments so far. It waits for those that were there at the
// last such call, and returns how long that took.
func (fw *fileWaiter) keepUp(moments int64) time.Duration {
	if moments == fw.due {
		return 0
	}
	due := fw.due
	fw.due = moments
	if fw.file.moments.Load() >= due {
		fw.lagging = false
		return 0
	}
	if fw.lagging {
		return 0
	}
	start := time.Now()
	fw.waitFor(due)
	return time.Since(start)
}

// waitFor waits until the file has some number of moments, has ended, or is lagging.
func (fw *fileWaiter) waitFor(moments int64) {
	for fw.file.moments.Load() < moments && !fw.lagging && !isClosed(fw.file.done) {
		fw.lagging = !fw.file.await(fw.file.advanced, fw.timer, diskPatience)
	}
}
