// Package loadgen runs a scene under the debugger and measures both. The flags are declared in
// cmd/loadgen, but this package's errors refer to them by name.
package loadgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/parallel"
	"github.com/massdebug/massdebug/pprof"
)

// Config is one command line. An empty path or expression turns its feature off.
type Config struct {
	Scene, Order     string
	Entities, Tables int
	Seed             uint64
	Churn            float64
	Rising           bool

	// The run ends at whichever of these limits comes first. Zero means no limit.
	Frames   int
	Duration time.Duration

	Workers                    int
	Kernel, Pipeline, Language string
	StatsEvery                 int

	Budget, WatchBudget int
	Distance            float64
	Camera              drawq.Vec3
	Layers, Where, Rank string
	Watch               []string

	FailOn string
	MaxP99 time.Duration

	// Any of these starts a recorder. History is its memory in bytes, or 0 for the default.
	Record     string
	History    int64
	EachSystem bool
	// Replay is a recording to draw instead of running the simulation. A nil Tick means the last tick.
	Replay string
	Tick   *int64

	JSON           bool
	PNG, SVG, View string
	Serve, Token   string
	Host           string
	TrustProxy     bool
	Profiles       pprof.Files

	// In a sweep, Entities is the largest size to try, and Frames the length of each run.
	Sweep  bool
	Target time.Duration
	CSV    string
}

// Defaults returns the config of an empty command line.
func Defaults() Config {
	return Config{
		Scene:       sim.Battle,
		Order:       "shuffled",
		Entities:    1_000_000,
		Tables:      1,
		Seed:        1,
		Frames:      200,
		Kernel:      "auto",
		Pipeline:    "tuned",
		Language:    "en",
		StatsEvery:  1,
		Budget:      200,
		WatchBudget: 100,
		Layers:      "default",
		Rank:        "uid",
		View:        "top",
		Target:      time.Millisecond,
	}
}

// orders is indexed by sim.Order.
var orders = []string{"shuffled", "ascending", "descending", "descending-zeros"}

func (c *Config) world() sim.Config {
	return sim.Config{
		Scene:    c.Scene,
		Entities: c.Entities,
		Seed:     c.Seed,
		Churn:    c.Churn,
		Order:    sim.Order(slices.Index(orders, c.Order)),
		Tables:   c.Tables,
		Rising:   c.Rising,
	}
}

func (c *Config) usesDebugger() bool { return c.Pipeline != "off" }

// checkValues returns the first error that can be found without building a world.
func (c *Config) checkValues() error {
	for _, err := range []error{
		oneOf("scene", c.Scene, sim.Battle, sim.Agents),
		oneOf("order", c.Order, orders...),
		oneOf("kernel", c.Kernel, "auto", "go"),
		oneOf("pipeline", c.Pipeline, "tuned", "reference", "off"),
		oneOf("lang", c.Language, "en", "zh"),
		oneOf("view", c.View, "top", "perspective"),
		within("entities", c.Entities, 1, sim.MaxEntities),
		within("workers", c.Workers, 0, parallel.MaxWorkers),
		within("churn", c.Churn, 0, 1),
		notNegative("distance", c.Distance),
		notNegative("frames", c.Frames),
		notNegative("budget", c.Budget),
		notNegative("watch-budget", c.WatchBudget),
		notNegative("stats-every", c.StatsEvery),
		notNegative("duration", c.Duration),
		notNegative("max-p99", c.MaxP99),
		notNegative("target", c.Target),
		c.checkCombination(),
	} {
		if err != nil {
			return err
		}
	}
	if c.Replay != "" { // a replay builds no world
		return nil
	}
	return c.world().Check()
}

// checkCombination refuses a flag that would otherwise be silently ignored.
func (c *Config) checkCombination() error {
	flags := []struct {
		name           string
		given          bool
		needsDebugger  bool
		allowedInSweep bool
	}{
		{name: "serve", given: c.Serve != "", needsDebugger: true},
		{name: "png", given: c.PNG != "", needsDebugger: true},
		{name: "svg", given: c.SVG != "", needsDebugger: true, allowedInSweep: true},
		{name: "fail-on", given: c.FailOn != "", needsDebugger: true},
		{name: "max-p99", given: c.MaxP99 != 0, needsDebugger: true},
		{name: "record", given: c.Record != "", needsDebugger: true, allowedInSweep: true},
		{name: "history", given: c.History != 0, needsDebugger: true, allowedInSweep: true},
		{name: "each-system", given: c.EachSystem, needsDebugger: true, allowedInSweep: true},
		{name: "replay", given: c.Replay != "", needsDebugger: true},
		{name: "sweep", given: c.Sweep, needsDebugger: true, allowedInSweep: true},
		{name: "duration", given: c.Duration != 0},
		{name: "cpuprofile", given: c.Profiles.CPU != ""},
		{name: "memprofile", given: c.Profiles.Heap != ""},
		{name: "trace", given: c.Profiles.Trace != ""},
	}
	for _, flag := range flags {
		if flag.given && flag.needsDebugger && !c.usesDebugger() {
			return fmt.Errorf("-%s needs the debugger, which -pipeline off leaves out", flag.name)
		}
		if flag.given && !flag.allowedInSweep && c.Sweep {
			return fmt.Errorf("-%s is for a single run, and does not go with -sweep", flag.name)
		}
	}
	switch {
	case !c.Sweep && (c.CSV != "" || c.Target != Defaults().Target):
		return errors.New("-csv and -target need -sweep")
	case c.Sweep && c.Target == 0:
		return errors.New("-target 0s: want a time such as 1ms")
	case c.Token != "" && c.Serve == "":
		return errors.New("-token needs -serve")
	case (c.Host != "" || c.TrustProxy) && c.Serve == "":
		return errors.New("-host and -trust-proxy need -serve")
	case c.Tick != nil && c.Replay == "":
		return errors.New("-tick needs -replay")
	case c.Frames == 0 && c.Duration == 0 && c.Serve == "":
		return errors.New("-frames 0 would never end: give at least 1, or -duration, or -serve")
	}
	return nil
}

func oneOf(flag, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	hint := suggest.Hint(value, choices)
	return fmt.Errorf("-%s %q: want one of %s%s", flag, value, strings.Join(choices, ", "), hint)
}

func within[T int | float64](flag string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return fmt.Errorf("-%s %v: want %v to %v", flag, value, lo, hi)
}

func notNegative[T int | float64 | time.Duration](flag string, value T) error {
	if value >= 0 {
		return nil
	}
	return fmt.Errorf("-%s %v: want 0 or more", flag, value)
}
