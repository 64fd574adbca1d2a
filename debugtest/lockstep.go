package debugtest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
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
	// Tick is the number of steps that each run had taken. It is 0 if they differed from the start.
	Tick int
	// Differences holds the first 20 differences, lowest UID first.
	Differences debugcore.Differences
	// ResourcesTick is the first tick at which the runs' resources differed. It applies when resources
	// are only a hint, which is the default; see [debugcore.WithComparison]. Differences.Resources is
	// taken from that tick, which is nearer the cause, and is empty if the resources never differed.
	ResourcesTick int
}

// String names the tick, then the entity, field and both values of each difference.
func (d *Divergence) String() string {
	return fmt.Sprintf("the runs diverge at tick %d:\n%v", d.Tick, d.describe())
}

func (d *Divergence) describe() string {
	if len(d.Differences.Resources) == 0 {
		return d.Differences.String()
	}
	entities := d.Differences
	entities.Resources = nil
	text := fmt.Sprintf("%v\nbut resources differed from tick %d, which counts only with WithComparison:",
		entities, d.ResourcesTick)
	for _, difference := range d.Differences.Resources {
		text += "\n  " + difference.String()
	}
	return text
}

// Lockstep runs [FirstDivergence], and stops the test on a divergence or an error. If the runs agree, it
// logs any tick from which their resources differed, and any values that it could not compare; see
// [debugcore.WithComparison] and [debugcore.WithOpen].
func Lockstep(t testing.TB, a, b Run, ticks int, exclude ...string) {
	t.Helper()
	end, err := stepTogether(a, b, ticks, exclude)
	if err != nil {
		t.Fatal(err)
	}
	if len(end.Differences.List) > 0 {
		t.Fatal(end)
	}
	// The worlds are equal, but only a diff says what was left out.
	equal, err := debugcore.Diff(a.Debugger, b.Debugger, 1, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	end.Differences.LeftOut = equal.LeftOut
	end.Differences.ResourcesLeftOut = equal.ResourcesLeftOut
	if len(equal.LeftOut)+len(equal.ResourcesLeftOut)+len(end.Differences.Resources) > 0 {
		t.Logf("%s", end.describe())
	}
}

// FirstDivergence steps two runs together, at most ticks times, and stops them at the first tick where
// their worlds differ. It returns nil if they never differ.
//
// It compares the same values as [debugcore.Debugger.Fingerprint], except for the components named in
// exclude. It calls each debugger's Tick after each step, so tripwires are checked too.
func FirstDivergence(a, b Run, ticks int, exclude ...string) (*Divergence, error) {
	end, err := stepTogether(a, b, ticks, exclude)
	if err != nil || len(end.Differences.List) == 0 {
		return nil, err
	}
	return end, nil
}

// stepTogether steps both runs until they differ or have taken ticks steps, and returns where it stopped.
// The result's Differences.List is empty if the runs never diverged.
func stepTogether(a, b Run, ticks int, exclude []string) (*Divergence, error) {
	switch {
	case a.Debugger == nil || b.Debugger == nil || a.Step == nil || b.Step == nil:
		return nil, errors.New("debugtest: each run needs a Debugger and a Step")
	case a.Debugger == b.Debugger:
		return nil, errors.New("debugtest: both runs have the same debugger: attach one to each world")
	case ticks < 0:
		return nil, fmt.Errorf("debugtest: ticks is %d: want 0 or more", ticks)
	}
	end := new(Divergence)
	for ; ; end.Tick++ {
		// Keep the first differences in the resources, and stop watching the resources after that.
		earlier := end.Differences.Resources
		watchResources := len(earlier) == 0
		differences, err := diffIfUnequal(a.Debugger, b.Debugger, exclude, watchResources)
		if err != nil {
			return nil, fmt.Errorf("debugtest: comparing the runs at tick %d: %w", end.Tick, err)
		}
		if len(earlier) > 0 {
			differences.Resources = earlier
		} else if len(differences.Resources) > 0 {
			end.ResourcesTick = end.Tick
		}
		end.Differences = differences
		if len(differences.List) > 0 || end.Tick == ticks {
			return end, nil
		}
		for _, run := range [...]Run{a, b} {
			run.Step()
			run.Debugger.Tick()
		}
	}
}

// diffIfUnequal compares hashes first, and runs the slow Diff only if they differ. With watchResources, a
// difference in the resources' hashes also triggers the Diff.
func diffIfUnequal(a, b *debugcore.Debugger, exclude []string, watchResources bool) (debugcore.Differences, error) {
	inA, errA := hashesOf(a, exclude, watchResources)
	inB, errB := hashesOf(b, exclude, watchResources)
	if err := errors.Join(errA, errB); err != nil || inA == inB {
		return debugcore.Differences{}, err
	}
	return debugcore.Diff(a, b, maxDifferences, exclude...)
}

type hashes struct{ fingerprint, resources uint64 }

// hashesOf returns a world's fingerprint. With withResources it also hashes the resources, unless the
// fingerprint already includes them.
func hashesOf(d *debugcore.Debugger, exclude []string, withResources bool) (hashes, error) {
	fingerprint, err := d.Fingerprint(exclude...)
	if err != nil {
		return hashes{}, err
	}
	h := hashes{fingerprint: fingerprint}
	if !withResources || loop.Of(d).Comparison().Resources {
		return h, nil
	}
	workspace := loop.Of(d).Workspace()
	err = workspace.Read(loop.Search, func(s *snapshot.Snapshot) error {
		hasher, err := workspace.Hasher(exclude)
		if err != nil {
			return err
		}
		h.resources = hasher.HashResources(s, workspace.Driver)
		return nil
	})
	return h, err
}
