package replay

import (
	"sync"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// readAhead reads and decompresses a delta on a goroutine of its own, while the one before is being looked at.
type readAhead struct {
	source  tape.Tape
	running sync.WaitGroup
	read    func() // made once, so that starting it allocates nothing

	moment  int64
	delta   *tape.Delta
	isValid bool
}

func (a *readAhead) init(source tape.Tape) {
	a.source = source
	a.delta = new(tape.Delta)
	a.read = func() {
		defer a.running.Done()
		a.isValid = a.delta.Read(a.source, a.moment) == nil
	}
}

// start begins to read the delta of a moment. That need not exist.
func (a *readAhead) start(moment int64) {
	a.moment = moment
	a.running.Add(1)
	go a.read()
}

// take replaces a delta with that of a moment. It reads it now, unless that was done ahead.
func (a *readAhead) take(delta **tape.Delta, moment int64) error {
	a.running.Wait()
	isRead := a.isValid && a.moment == moment
	a.isValid = false
	if !isRead {
		return (*delta).Read(a.source, moment)
	}
	*delta, a.delta = a.delta, *delta
	return nil
}
