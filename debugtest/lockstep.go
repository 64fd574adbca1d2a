package debugtest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/host"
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
	// Tick is the number of steps that each had taken: 0 if they differed from the start.
	Tick int
	// Differences holds the first 20, lowest UID first.
	Differences debugcore.Differences
	// Resources is where the resources first differed, if they did by then and were not compared; see
	// [debugcore.WithComparison]. Its Differences have nothing else.
	Resources *Divergence
}

// String names the tick, then the entity, field and both values of each difference.
func (d *Divergence) String() string {
	return fmt.Sprintf("the runs diverge at tick %d:\n%v", d.Tick, d.describe())
}

// describe shows the resources as they were when they first differed, which is nearer the cause.
func (d *Divergence) describe() string {
	if d.Resources == nil {
		return d.Differences.String()
	}
	entities := d.Differences
	entities.Resources = nil
	text := fmt.Sprintf("%v\nbut resources differed from tick %d, which counts only with WithComparison:", entities, d.Resources.Tick)
	for _, difference := range d.Resources.Differences.Resources {
		text += "\n  " + difference.String()
	}
	return text
}

// Lockstep stops the test if [FirstDivergence] finds a divergence or fails. If the runs agree, it
// logs when their resources differed, and what it could not compare; see [debugcore.WithComparison]
// and [debugcore.WithOpen].
func Lockstep(t testing.TB, a, b Run, ticks int, exclude ...string) {
	t.Helper()
	divergence, resources, err := stepTogether(a, b, ticks, exclude)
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
	if len(equal.LeftOut)+len(equal.ResourcesLeftOut) > 0 || resources != nil {
		t.Logf("%s", (&Divergence{ticks, equal, resources}).describe())
	}
}

// FirstDivergence steps two runs together, at most ticks times, and leaves them at the first tick
// where their worlds differ. It returns nil if they never do. It compares what
// [debugcore.Debugger.Fingerprint] does, but for the excluded components, and calls each debugger's
// Tick after each step, so tripwires are checked too.
func FirstDivergence(a, b Run, ticks int, exclude ...string) (*Divergence, error) {
	divergence, _, err := stepTogether(a, b, ticks, exclude)
	return divergence, err
}

// stepTogether also returns where resources that are not compared first differed, if they did.
func stepTogether(a, b Run, ticks int, exclude []string) (divergence, resources *Divergence, err error) {
	switch {
	case a.Debugger == nil || b.Debugger == nil || a.Step == nil || b.Step == nil:
		return nil, nil, errors.New("debugtest: each run needs a Debugger and a Step")
	case a.Debugger == b.Debugger:
		return nil, nil, errors.New("debugtest: both runs have the same debugger: attach one to each world")
	case ticks < 0:
		return nil, nil, fmt.Errorf("debugtest: ticks is %d: want 0 or more", ticks)
	}
	for tick := 0; ; tick++ {
		differences, err := compare(a.Debugger, b.Debugger, exclude, resources == nil)
		if err != nil {
			return nil, nil, fmt.Errorf("debugtest: comparing the runs at tick %d: %w", tick, err)
		}
		if resources == nil && len(differences.Resources) > 0 {
			resources = &Divergence{Tick: tick, Differences: debugcore.Differences{Resources: differences.Resources}}
		}
		switch {
		case len(differences.List) > 0:
			return &Divergence{tick, differences, resources}, resources, nil
		case tick == ticks:
			return nil, resources, nil
		}
		for _, run := range [...]Run{a, b} {
			run.Step()
			run.Debugger.Tick()
		}
	}
}

// compare diffs, which is slow, only if the fingerprints differ, or the resources while they are watched.
func compare(a, b *debugcore.Debugger, exclude []string, watchResources bool) (debugcore.Differences, error) {
	inA, errA := hashesOf(a, exclude, watchResources)
	inB, errB := hashesOf(b, exclude, watchResources)
	if err := errors.Join(errA, errB); err != nil || inA == inB {
		return debugcore.Differences{}, err
	}
	return debugcore.Diff(a, b, maxDifferences, exclude...)
}

type hashes struct{ fingerprint, resources uint64 }

func hashesOf(d *debugcore.Debugger, exclude []string, withResources bool) (h hashes, err error) {
	if h.fingerprint, err = d.Fingerprint(exclude...); err != nil || !withResources || host.Of(d).Comparison().Resources {
		return h, err
	}
	reader := host.Of(d).Reader()
	err = reader.Read(host.Search, func(s *snapshot.Snapshot) error {
		hasher, err := reader.Hasher(exclude)
		if err == nil {
			h.resources = hasher.HashResources(s, reader.Driver)
		}
		return err
	})
	return h, err
}
