// Package goroutine answers two questions about the calling goroutine that a deferred Close must ask: is it
// panicking, and is it the one that owns the world? [Try] then finds out whether that world can still be read.
package goroutine

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// trace is the buffer of ID. A local one would escape to the heap.
var trace struct {
	sync.Mutex
	text [40]byte
}

// ID returns the number that stack traces give the calling goroutine. It takes a few microseconds, and allocates
// nothing.
func ID() int64 {
	trace.Lock()
	defer trace.Unlock()
	length := runtime.Stack(trace.text[:], false)
	header := bytes.TrimPrefix(trace.text[:length], []byte("goroutine "))
	digits, _, _ := bytes.Cut(header, []byte(" "))
	id, _ := strconv.ParseInt(string(digits), 10, 64)
	return id
}

// Owner remembers the goroutine that last called [Owner.Claim]. Claim is cheap enough for every tick.
type Owner struct {
	id atomic.Int64
	// places has the stack addresses of the owner's latest calls, and checked is when the last of them was added.
	places  [4]uintptr
	checked time.Time
	// trust is how long those places stand for the owner. A goroutine that ends leaves its stack to a new one, so it
	// starts at zero, and grows as the owner stays the same.
	trust time.Duration
}

const maxTrust = time.Second

// Claim makes the calling goroutine the owner. Calls must not overlap. Two goroutines never share a stack, so it
// looks up the ID only if the call comes from a new place.
func (o *Owner) Claim() {
	var local byte
	place := uintptr(unsafe.Pointer(&local))
	if slices.Contains(o.places[:], place) && time.Since(o.checked) < o.trust {
		return
	}
	id := ID()
	o.trust = min(2*o.trust+time.Microsecond, maxTrust)
	if id != o.id.Load() {
		o.trust = 0
		o.id.Store(id)
		clear(o.places[:])
	}
	copy(o.places[1:], o.places[:])
	o.places[0] = place
	o.checked = time.Now()
}

// IsCaller reports whether the calling goroutine is the owner. Any goroutine may call it.
func (o *Owner) IsCaller() bool { return o.id.Load() == ID() }

// Panicking reports whether the function that calls it runs because of a panic.
//
// If that function was deferred directly, canRecover is true: it can call recover to get the panic's value, and
// must then panic again with that value, even a nil one. Inside a deferred closure, recover would return nil and
// do nothing, so the value is out of reach.
func Panicking() (panicking, canRecover bool) {
	var callers [64]uintptr
	const skipped = 3 // Callers, Panicking, and the function that asks
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers[:])])
	for depth := 0; ; depth++ {
		frame, more := frames.Next()
		if frame.Function == "runtime.gopanic" {
			return true, depth == 0
		}
		if !more {
			return false, false
		}
	}
}

// SameFrames reports whether two results of [PanicStack] have the same calls. It ignores their arguments, since the
// addresses among those change when Go moves the goroutine's stack.
func SameFrames(a, b string) bool { return slices.Equal(callSites(a), callSites(b)) }

// callSites returns the lines of a stack that give a file and a line.
func callSites(stack string) []string {
	var sites []string
	for line := range strings.Lines(stack) {
		if strings.HasPrefix(line, "\t") {
			site, _, _ := strings.Cut(line, " fp=") // GOTRACEBACK can add the frame's addresses
			sites = append(sites, site)
		}
	}
	return sites
}

// PanicStack returns the frames that led to the first panic on the calling goroutine, as Go prints them. If the
// goroutine is not panicking, it returns the whole stack.
func PanicStack() string {
	stack := string(debug.Stack())
	start := strings.LastIndex(stack, "\npanic(") + 1
	lines := strings.SplitAfterN(stack[start:], "\n", 3)
	if start == 0 || len(lines) < 3 {
		return stack
	}
	return lines[2] // after the frame of panic itself, which takes two lines
}
