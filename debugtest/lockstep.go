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
	held := map[string]bool{}
	var locked []string
	// Entities with locked data may be gone by the end, so look whenever a component first has an entity.
	lookForLocks := func() error {
		archetypes, err := a.Debugger.Archetypes()
		if err != nil || locked != nil || !addComponents(held, archetypes) {
			return err
		}
		equal, err := debugcore.Diff(a.Debugger, b.Debugger, 1, exclude...)
		if equal.Locked {
			locked = equal.LeftOut
		}
		return err
	}
	divergence, err := stepTogether(a, b, ticks, exclude, lookForLocks)
	if err != nil {
		t.Fatal(err)
	}
	if divergence != nil {
		t.Fatal(divergence)
	}

	equal, err := debugcore.Diff(a.Debugger, b.Debugger, 1, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	if equal.Locked {
		locked = equal.LeftOut
	}
	if locked != nil {
		t.Fatalf("cannot tell whether the runs agree; not compared: %s\n%s", strings.Join(locked, "; "), howToCompare)
	}
	if len(equal.LeftOut) > 0 {
		t.Logf("%v", equal)
	}
}

// addComponents adds the components of some archetypes to a set, and reports whether any was new.
func addComponents(set map[string]bool, archetypes []debugcore.Archetype) bool {
	before := len(set)
	for _, archetype := range archetypes {
		for _, name := range archetype.Components {
			set[name] = true
		}
	}
	return len(set) > before
}

// FirstDivergence steps two runs together, at most ticks times, and stops them at the first tick where
// their worlds differ. It returns nil if they never differ.
//
// It compares the same values as [debugcore.Debugger.Fingerprint], except for the components, resources
// and fields named in exclude, and follows the [debugcore.Comparison] of either debugger, such as its Tolerance.
// It calls each debugger's Tick after each step, so tripwires are checked too.
//
// Unlike [Lockstep], it does not say if data beside a lock went uncompared. [debugcore.Differences.Locked] does.
func FirstDivergence(a, b Run, ticks int, exclude ...string) (*Divergence, error) {
	return stepTogether(a, b, ticks, exclude, func() error { return nil })
}

// stepTogether is FirstDivergence. It calls beforeStep before each step, while the worlds are equal.
func stepTogether(a, b Run, ticks int, exclude []string, beforeStep func() error) (*Divergence, error) {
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
		if err := beforeStep(); err != nil {
			return nil, fmt.Errorf("debugtest: comparing the runs at tick %d: %w", tick, err)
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
