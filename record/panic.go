package record

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const maxStackBytes = 16 << 10

// SaveOnPanic saves the recent ticks if the goroutine is panicking, and then lets the panic go on. Defer it:
//
//	defer rec.Close()
//	defer rec.SaveOnPanic("crash.mdrec")
//
// The file ends with the world as the panic left it, and has the system, the message and the stack. An earlier
// recording at the path is kept, as for [Options.Path]. With an empty path, the options say where the panic goes.
//
// That last moment is in the tick that the clock shows or, if that tick has ended, in the next. If the panic's value is
// a struct, a list, a map or a pointer with no Error or String method, the message has only its type.
func (r *Recorder) SaveOnPanic(path string) {
	panicking, canRecover := goroutine.Panicking()
	if !panicking || r == nil || r.ring == nil {
		return
	}
	var value any
	if canRecover {
		value = recover()
		defer panic(value)
	}
	r.handlePanic(value, path)
}

// NotePanic records a panic that you have recovered from, and saves it as [Options.CrashDir] says. Call it in the
// deferred function that recovered, with the panic's value, or with nil if that is not known. Recording goes on.
//
// You need it only if the panic goes no further: [Recorder.Close] and [Recorder.SaveOnPanic] see a panic by
// themselves.
func (r *Recorder) NotePanic(value any) {
	if r != nil && r.ring != nil {
		r.handlePanic(value, "")
	}
}

// handlePanic notes a panic, and saves it to a path, or else as the options say. One panic may pass through
// several deferred calls, and is noted only by the first.
//
// To read the world after a panic is risky, since other goroutines may still be writing to it. So everything else
// reaches the file first.
func (r *Recorder) handlePanic(value any, path string) {
	r.crashing.Lock()
	defer r.crashing.Unlock()
	stack := goroutine.PanicStack()
	_, end := r.ring.Span()
	isNew := !goroutine.SameFrames(stack, r.lastPanic.stack) || end != r.lastPanic.end
	recordWorld := func() {}
	if isNew {
		recordWorld = r.markPanic(value, stack)
	}
	isInPath := r.flushFileAtPanic()
	pathHasFailed := r.file != nil && !isInPath && !isClosed(r.closing)
	switch {
	case path != "" && !r.isPath(path):
		r.saveCrash(recordWorld, func() (*outfile.Stream, error) { return r.startStream(path) })
	case isNew && (r.options.CrashDir != "" || pathHasFailed):
		r.keepCrashFile(r.saveCrash(recordWorld, r.startCrashFile))
	case isNew:
		recordWorld()
		if isInPath {
			r.log("the recording has the panic; %s", nextStep(r.options.Path))
		}
	}
	// The panic may end the process, and would not wait for other goroutines.
	r.flushFileAtPanic()
	r.saves.Wait()
	r.lastPanic.stack = stack
	_, r.lastPanic.end = r.ring.Span()
}

// hasJustPanicked reports whether nothing has been recorded since the last panic. The world may then be unreadable.
func (r *Recorder) hasJustPanicked() bool {
	r.crashing.Lock()
	defer r.crashing.Unlock()
	_, end := r.ring.Span()
	return r.lastPanic.stack != "" && r.lastPanic.end == end
}

// markPanic adds the mark of a panic. It returns a function that adds the moment, if the world can be read.
func (r *Recorder) markPanic(value any, stack string) (recordWorld func()) {
	mark := tape.Mark{
		Kind:  tape.PanicMark,
		Text:  describePanic(value),
		Stack: printable.CleanLinesWithin(stack, maxStackBytes),
	}
	r.noteCostsAtPanic()
	t := r.ownTicker()
	if t == nil {
		r.mark(mark)
		return func() {}
	}
	t.placeUnfinishedTick()
	mark.System = t.runningSystem()
	r.mark(mark)
	return t.recordPanic
}

// describePanic returns a panic's message. Like the runtime, it looks into no struct, list, map or pointer, which may
// hold what is left out, contain itself, or belong to another goroutine.
func describePanic(value any) string {
	switch value.(type) {
	case nil:
		return "panic"
	case error, fmt.Stringer:
		return fmt.Sprint("panic: ", value)
	}
	switch reflect.TypeOf(value).Kind() {
	case reflect.Struct, reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer:
		return fmt.Sprintf("panic: a value of the type %T", value)
	}
	return fmt.Sprint("panic: ", value)
}
