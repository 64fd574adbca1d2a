package panel

import (
	"crypto/rand"
	"runtime"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/massdebug/massdebug/debugcore"
)

// memo is what the panels of this process remember about one debugger.
type memo struct {
	// instance tells the debugger from any that takes its name later, in this process or another. It is random, because
	// a new debugger may get the address of one that was freed.
	instance string
	// suspects is the answer about the whole of a file, once a page has asked for it.
	suspects atomic.Pointer[object]
}

// memos maps a weak pointer to each debugger to its *memo. An entry is deleted once its debugger has been freed.
var memos sync.Map

func memoOf(d *debugcore.Debugger) *memo {
	key := weak.Make(d)
	if known, ok := memos.Load(key); ok {
		return known.(*memo)
	}
	stored, lostRace := memos.LoadOrStore(key, &memo{instance: rand.Text()})
	if !lostRace {
		runtime.AddCleanup(d, memos.Delete, any(key))
	}
	return stored.(*memo)
}
