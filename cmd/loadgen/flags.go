package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/massdebug/massdebug/cmd/loadgen/internal/loadgen"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/parse"
)

type command struct {
	loadgen.Config
	version, list bool
}

// section is a heading of the help, and the flags under it.
type section struct {
	title string
	flags *flag.FlagSet
}

// sections declares the flags. A usage text has the form "VALUE: meaning".
func (c *command) sections() []section {
	var sections []section
	begin := func(title string) *flag.FlagSet {
		flags := flag.NewFlagSet(title, flag.ContinueOnError)
		sections = append(sections, section{title, flags})
		return flags
	}

	f := begin("The world")
	f.Var((*choice)(&c.Scene), "scene", "battle|agents: two armies, or agents alone")
	f.Var((*cli.Count)(&c.Entities), "entities", "N: the size of the world; 250k and 2M work too")
	f.Var((*seed)(&c.Seed), "seed", "N: the same seed gives the same run, on every platform")
	f.Var((*share)(&c.Churn), "churn", "SHARE: destroy and rebuild this share of the agents on each tick")
	f.Var((*choice)(&c.Order), "order",
		"NAME: how -scene agents stores its UIDs: shuffled, ascending, descending, or descending-zeros (0 in every 256th row)")
	f.BoolVar(&c.Rising, "rising", c.Rising,
		": have -churn replace the oldest of -scene agents, under UIDs that only rise")
	f.Var((*cli.Count)(&c.Tables), "tables", "N: spread -scene agents over this many relation tables")

	f = begin("How long")
	f.Var((*cli.Count)(&c.Frames), "frames", "N: frames to run; with -serve or -duration, no limit unless given")
	f.Var((*duration)(&c.Duration), "duration", "TIME: run for a time such as 10m, and report drift in latency and heap")

	f = begin("What to draw")
	f.StringVar(&c.Layers, "layers", c.Layers, "LIST: default, all, none or layer names, as in default,AgentTrace")
	f.Var((*cli.Count)(&c.Budget), "budget", "N: UIDs to draw in each category; 0 is unlimited")
	f.Var((*length)(&c.Distance), "distance", "CM: draw only this near to the camera; 0 is unlimited")
	f.Var((*point)(&c.Camera), "camera", "X,Y,Z: where the camera is, in cm (default the middle of the field)")
	f.Var((*list)(&c.Watch), "watch", "SPEC: label entities with Category:Fragment.Property; may be repeated")
	f.Var((*cli.Count)(&c.WatchBudget), "watch-budget", "N: UIDs to label in each category; 0 is unlimited")
	f.Func("where", "EXPR: draw only the entities that match, and count them; may be repeated", func(where string) error {
		c.Where = parse.AllOf(c.Where, where)
		return nil
	})
	f.StringVar(&c.Rank, "rank", c.Rank,
		"RULE: who gets the budget: uid, sample, nearest, highest:FIELD or lowest:FIELD")

	f = begin("The debugger")
	f.Var((*choice)(&c.Pipeline), "pipeline", "NAME: tuned, reference, or off for the simulation alone")
	f.Var((*choice)(&c.Kernel), "kernel", "auto|go: go uses no assembly")
	f.Var((*cli.Count)(&c.Workers), "workers", "N: at most 64; 0 is one for each core")
	f.Var((*cli.Count)(&c.StatsEvery), "stats-every", "N: collect stats once in this many frames; 0 is only at the end")
	f.Var((*choice)(&c.Language), "lang", "en|zh: the language of the stats rows' names")

	f = begin("Recording")
	f.StringVar(&c.Record, "record", c.Record, "FILE: write every tick to this file")
	f.Var((*size)(&c.History), "history",
		"SIZE: keep the latest ticks in this much memory, such as 2G (with a recorder, 512MiB unless the world needs more)")
	f.BoolVar(&c.EachSystem, "each-system", c.EachSystem,
		": record after each system too, so that every change has a writer")
	f.StringVar(&c.Replay, "replay", c.Replay,
		"FILE: draw or serve a recording with the battle's layers, and run nothing")
	f.Func("tick", "N: the tick for -replay (default the last)", func(text string) error {
		tick, err := parse.Tick(text)
		c.Tick = &tick
		return err
	})

	f = begin("Output")
	f.BoolVar(&c.JSON, "json", c.JSON, ": print the report as one JSON object, and the panel's URL on standard error")
	f.StringVar(&c.PNG, "png", c.PNG, "FILE: write a picture of the last frame")
	f.StringVar(&c.SVG, "svg", c.SVG, "FILE: the same as SVG; with -sweep, the chart")
	f.Var((*choice)(&c.View), "view", "top|perspective: how the pictures look at the field")
	f.StringVar(&c.Serve, "serve", c.Serve, "HOST:PORT: serve the panel until stopped; port 0 is any free one")
	f.StringVar(&c.Token, "token", c.Token, "SECRET: what viewers must give; beyond loopback, a random one by default")
	f.StringVar(&c.Host, "host", c.Host, "NAME: a host name by which viewers reach the panel, such as that of a proxy")
	f.BoolVar(&c.TrustProxy, "trust-proxy", c.TrustProxy,
		": a proxy on this machine decides who may come in, so what it forwards needs no token")
	f.StringVar(&c.Profiles.CPU, "cpuprofile", "", "FILE: write a CPU profile of the frames")
	f.StringVar(&c.Profiles.Heap, "memprofile", "", "FILE: write a heap profile of the frames")
	f.StringVar(&c.Profiles.Trace, "trace", "", "FILE: write an execution trace of the frames")

	f = begin("Checks, which exit with 3")
	f.Func("fail-on", "EXPR: stop at the first tick on which it matches; may be repeated", func(where string) error {
		if strings.TrimSpace(where) == "" {
			return errors.New("want a search, such as 'nan(Locating.Location)'")
		}
		c.FailOn = parse.AnyOf(c.FailOn, where)
		return nil
	})
	f.Var((*duration)(&c.MaxP99), "max-p99", "TIME: fail if the debugger's p99 for a frame is longer")

	f = begin("Capacity planning")
	f.BoolVar(&c.Sweep, "sweep", c.Sweep,
		": find how many entities fit in -target, up to -entities (here 16M by default)")
	f.Var((*duration)(&c.Target), "target", "TIME: the debugger's allowed median time for a frame")
	f.StringVar(&c.CSV, "csv", c.CSV, "FILE: write the sweep's runs")

	f = begin("About")
	f.BoolVar(&c.list, "list", false, ": list the layers, categories, fragments and properties")
	f.BoolVar(&c.version, "version", false, ": print the version")
	return sections
}

// liveOnlyFlags lists the flags that a replay would ignore.
var liveOnlyFlags = strings.Fields(`scene entities seed churn order rising tables frames duration stats-every
	record history each-system cpuprofile memprofile trace fail-on max-p99 sweep target csv`)

func parseFlags(args []string) (command, error) {
	c := command{Config: loadgen.Defaults()}
	all := flag.NewFlagSet("loadgen", flag.ContinueOnError)
	all.SetOutput(io.Discard)
	for _, s := range c.sections() {
		s.flags.VisitAll(func(f *flag.Flag) { all.Var(f.Value, f.Name, f.Usage) })
	}
	if err := all.Parse(args); err != nil {
		return c, cli.Explain(err, all)
	}
	if all.NArg() > 0 {
		return c, fmt.Errorf("unexpected argument %q: loadgen takes only flags, so quote a value that has spaces",
			all.Arg(0))
	}

	given := map[string]bool{}
	all.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for _, name := range []string{"record", "replay"} {
		if given[name] && all.Lookup(name).Value.String() == "" {
			return c, fmt.Errorf("-%s needs the name of a file", name)
		}
	}
	if given["max-p99"] && c.MaxP99 == 0 {
		return c, errors.New("-max-p99 0s: want a time such as 20ms")
	}
	for _, name := range liveOnlyFlags {
		if given[name] && c.Replay != "" {
			return c, fmt.Errorf("-%s is for a run, and does not go with -replay", name)
		}
	}
	switch {
	case given["frames"]: // an explicit value overrides the defaults below
	case c.Sweep:
		c.Frames = loadgen.SweepFrames
	case c.Serve != "" || c.Duration > 0:
		c.Frames = 0
	}
	if c.Sweep && !given["entities"] {
		c.Entities = loadgen.SweepEntities
	}
	return c, nil
}
