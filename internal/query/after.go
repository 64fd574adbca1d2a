package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/record"
)

// afterSystem returns a debugger on the world after the system of a name. If that ran several times in the tick, the
// name must say which time, as in "Move#2".
func afterSystem(recording *record.Recording, tick int64, name string) (*debugcore.Debugger, error) {
	if _, err := recording.At(tick); err != nil {
		return nil, err
	}
	systems := recording.SystemsIn(tick)
	steps := stepsOf(systems, name)
	if len(steps) == 0 {
		steps = stepsOf(numbered(systems), name)
	}
	switch len(steps) {
	case 0:
		return nil, noSystemError(recording, tick, name)
	case 1:
		return recording.AfterSystem(tick, steps[0])
	}
	var choices []string
	for _, step := range steps {
		choices = append(choices, numbered(systems)[step])
	}
	return nil, usage.Errorf("%.80q ran %d times in tick %d; write %s", name, len(steps), tick, someOf(choices))
}

// stepsOf returns the indices of a name in exact letter case, or else in any.
func stepsOf(systems []string, name string) []int {
	var exact, others []int
	for i, system := range systems {
		if system == name {
			exact = append(exact, i)
		} else if strings.EqualFold(system, name) {
			others = append(others, i)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return others
}

// numbered adds to each name how often it has occurred so far: Move#1, Fight#1, Move#2.
func numbered(systems []string) []string {
	counts := map[string]int{}
	names := make([]string, len(systems))
	for i, system := range systems {
		counts[system]++
		names[i] = system + "#" + strconv.Itoa(counts[system])
	}
	return names
}

func noSystemError(recording *record.Recording, tick int64, name string) error {
	if !recording.Info().EachSystem {
		return fmt.Errorf("the world after %.80q is %w, which was made without EachSystem", name, record.ErrNoTick)
	}
	var known []string
	for _, system := range recording.SystemsIn(tick) {
		if system != "" && !slices.Contains(known, system) {
			known = append(known, system)
		}
	}
	hint := suggest.Hint(name, known)
	if hint == "" && len(known) > 0 {
		hint = "; try " + someOf(known)
	}
	return fmt.Errorf("the system %.80q of tick %d is %w%s", name, tick, record.ErrNoTick, hint)
}

// someOf lists the first few of some choices.
func someOf(choices []string) string {
	const maxListed = 12
	if len(choices) > maxListed {
		return strings.Join(choices[:maxListed], ", ") + " and so on"
	}
	return suggest.Either(choices)
}
