package debugtest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
)

// maxDifferences is how many differences a Divergence lists.
const maxDifferences = 20

const howToCompare = `To compare locked values, attach with debugcore.WithOpen for their component or resource.
To pass over them on purpose, exclude them by name.`

// Run is one of two simulations that should stay equal.
type Run struct {
	Debugger *debugcore.Debugger
	// Step advances the debugger's world by one tick.
	Step func()
}

// Divergence is where two runs first differ.
type Divergence struct {
	// Tick is the number of steps that each run had taken. It is 0 if they differed from the start.
	Tick int
	// Differences holds the first 20 differences: those of resources, and then by UID.
	Differences debugcore.Differences
}

// String names the tick, then the entity, field and both values of each difference.
func (d *Divergence) String() string {
	return fmt.Sprintf("the runs diverge at tick %d:\n%v", d.Tick, d.Differences)
}

// Lockstep runs [FirstDivergence], and stops the test on a divergence or an error. It also stops the test if
// the runs could differ in data beside a lock, which it does not read. It only logs the other values that it could not
// compare, such as a library's private fields.
func Lockstep(t testing.TB, a, b Run, ticks int, exclude ...string) {
	t.Helper()
	divergence, err := FirstDivergence(a, b, ticks, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	if divergence != nil {
		t.Fatal(divergence)
	}
	// The worlds are equal, but only a diff says what was left out.
	equal, err := debugcore.Diff(a.Debugger, b.Debugger, 1, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	if equal.Locked {
		t.Fatalf("cannot tell whether the runs agree; not compared: %s\n%s", strings.Join(equal.LeftOut, "; "), howToCompare)
	}
	if len(equal.LeftOut) > 0 {
		t.Logf("%v", equal)
	}
}

// FirstDivergence steps two runs together, at most ticks times, and stops them at the first tick where
// their worlds differ. It returns nil if they never differ.
//
// It compares the same values as [debugcore.Debugger.Fingerprint], except for the components, resources
// and fields named in exclude, and follows the [debugcore.Comparison] of either debugger, such as its Tolerance.
// It calls each debugger's Tick after each step, so tripwires are checked too.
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
		differences, err := diffIfUnequal(a.Debugger, b.Debugger, exclude)
		if err != nil {
			return nil, fmt.Errorf("debugtest: comparing the runs at tick %d: %w", tick, err)
		}
		if len(differences.List) > 0 {
			return &Divergence{Tick: tick, Differences: differences}, nil
		}
		if tick == ticks {
			return nil, nil
		}
		for _, run := range [...]Run{a, b} {
			run.Step()
			run.Debugger.Tick()
		}
	}
}

// diffIfUnequal compares fingerprints first, and runs the slow Diff only if they differ. It also does if a
// fingerprint fails, since Diff can exclude a type that only one world has, and reports any other error.
func diffIfUnequal(a, b *debugcore.Debugger, exclude []string) (debugcore.Differences, error) {
	printA, errA := a.Fingerprint(exclude...)
	printB, errB := b.Fingerprint(exclude...)
	if errA == nil && errB == nil && printA == printB {
		return debugcore.Differences{}, nil
	}
	return debugcore.Diff(a, b, maxDifferences, exclude...)
}
