package planted

import (
	"errors"
	"fmt"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

// Truth is where a bug first takes effect: the first system that panics, or leaves a state that the healthy run does
// not have. Ticks are numbered as in the recording.
type Truth struct {
	Tick   int64
	System string
}

// measure runs a world with and without a bug, side by side, and compares the two after every system.
func measure(w world, b bug) (Truth, error) {
	healthy := w.build(b.seed, "")
	buggy := w.build(b.seed, b.name)
	expected, err := attach(healthy)
	if err != nil {
		return Truth{}, err
	}
	defer expected.Close()
	actual, err := attach(buggy)
	if err != nil {
		return Truth{}, err
	}
	defer actual.Close()

	for tick := int64(1); tick <= ticks; tick++ {
		for i, s := range buggy.systems {
			healthy.systems[i].run()
			if panicOf(s.run) != nil {
				return Truth{tick, s.name}, nil
			}
			want, wantErr := expected.Fingerprint()
			got, gotErr := actual.Fingerprint()
			if err := errors.Join(wantErr, gotErr); err != nil {
				return Truth{}, err
			}
			if got != want {
				return Truth{tick, s.name}, nil
			}
		}
	}
	return Truth{}, fmt.Errorf("a bug of %s has no effect with seed %d", w.name, b.seed)
}

func attach(s simulation) (*debugcore.Debugger, error) {
	if w, isArk := s.ecs.(*ark.World); isArk {
		return arkdebug.Attach(w)
	}
	return debugcore.Attach(s.ecs.(*arche.World))
}

// panicOf calls a function, and returns the value that it panics with, or nil.
func panicOf(run func()) (value any) {
	defer func() { value = recover() }()
	run()
	return nil
}
