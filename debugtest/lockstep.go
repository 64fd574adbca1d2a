package debugtest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
)

// maxDifferences is how many differences a Divergence lists.
const maxDifferences = 20

// Run is one of two simulations that should stay equal.
type Run struct {
	Debugger *debugcore.Debugger
	// Step advances the debugger's world by one tick.
	Step func()
}

// Divergence is where two runs first differ.
type Divergence struct {
	// Tick is the number of steps that each had taken: 0 if they differed from the start.
	Tick int
	// Differences holds the first 20, lowest UID first.
	Differences debugcore.Differences
}

// String names the tick, then the entity, field and both values of each difference.
func (d *Divergence) String() string {
	return fmt.Sprintf("the runs diverge at tick %d:\n%v", d.Tick, d.Differences)
}

// Lockstep stops the test if [FirstDivergence] finds a divergence or fails. If the runs agree, it
// logs what it could not compare; see [debugcore.WithOpen].
func Lockstep(t testing.TB, a, b Run, ticks int, exclude ...string) {
	t.Helper()
	divergence, err := FirstDivergence(a, b, ticks, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	if divergence != nil {
		t.Fatal(divergence)
	}
	if equal, _ := debugcore.Diff(a.Debugger, b.Debugger, 1, exclude...); len(equal.LeftOut) > 0 {
		t.Logf("%v", equal)
	}
}

// FirstDivergence steps two runs together, at most ticks times, and leaves them at the first tick
// where their worlds differ. It returns nil if they never do. It compares what
// [debugcore.Debugger.Fingerprint] does, but for the excluded components, and calls each debugger's
// Tick after each step, so tripwires are checked too.
func FirstDivergence(a, b Run, ticks int, exclude ...string) (*Divergence, error) {
	switch {
	case a.Debugger == nil || b.Debugger == nil || a.Step == nil || b.Step == nil:
		return nil, errors.New("debugtest: each run needs a Debugger and a Step")
	case a.Debugger == b.Debugger:
		return nil, errors.New("debugtest: both runs have the same debugger: attach one to each world")
	case ticks < 0:
		return nil, fmt.Errorf("debugtest: ticks is %d: want 0 or more", ticks)
	}
	for tick := 0; ; tick++ {
		differences, err := compare(a.Debugger, b.Debugger, exclude)
		switch {
		case err != nil:
			return nil, fmt.Errorf("debugtest: comparing the runs at tick %d: %w", tick, err)
		case differences != nil:
			return &Divergence{tick, *differences}, nil
		case tick == ticks:
			return nil, nil
		}
		for _, run := range [...]Run{a, b} {
			run.Step()
			run.Debugger.Tick()
		}
	}
}

// compare returns nil for equal worlds. It diffs, which is slow, only if the fingerprints differ.
func compare(a, b *debugcore.Debugger, exclude []string) (*debugcore.Differences, error) {
	printA, errA := a.Fingerprint(exclude...)
	printB, errB := b.Fingerprint(exclude...)
	if err := errors.Join(errA, errB); err != nil || printA == printB {
		return nil, err
	}
	differences, err := debugcore.Diff(a, b, maxDifferences, exclude...)
	return &differences, err
}
