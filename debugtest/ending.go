package debugtest

import (
	"sync"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
)

// ending is the work that must wait for a test's verdict. Cleanups run in reverse order, and any of them may still
// fail the test. So whichever function of this package is called first registers the cleanup that does this work.
type ending struct{ steps []func() }

type endingKey struct {
	test     string
	debugger *debugcore.Debugger
}

var endings sync.Map // from endingKey to *ending

// endingOf returns the ending of a test's debugger. Call it before you register a cleanup that may fail the test.
func endingOf(t testing.TB, d *debugcore.Debugger) *ending {
	t.Helper()
	key := endingKey{t.Name(), d}
	stored, existed := endings.LoadOrStore(key, new(ending))
	e := stored.(*ending)
	if existed {
		return e
	}
	t.Cleanup(func() {
		t.Helper()
		endings.Delete(key)
		for _, step := range e.steps {
			step()
		}
	})
	return e
}

// requireDebugger stops a test that has no debugger. The methods of a nil one do nothing, so the test would pass.
func requireDebugger(t testing.TB, d *debugcore.Debugger) {
	t.Helper()
	if d == nil {
		t.Fatalf("the debugger is nil; a scheduler's System has one from Initialize until Finalize, unless its Err is set")
	}
}
