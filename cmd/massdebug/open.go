package main

import (
	"cmp"
	"flag"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

var openCommand = command{
	name:     "open",
	operands: "FILE...",
	summary:  "show it in a browser, with a timeline",
	about: "Serves the panel on a recording until Ctrl-C, and prints its address. Several recordings can\n" +
		"be compared and plotted together.",
	examples: [][2]string{
		{"run.mdrec", "open on the last tick"},
		{"run.mdrec -tick 300 -serve :8080", "open on tick 300, at a port of your choice"},
		{"a.mdrec b.mdrec", "open two runs"},
	},
	declare: func(c *call, flags *flag.FlagSet) func([]string) error {
		c.runFlag(flags)
		tickFlag(flags, &c.tick, "tick", "N: the tick to open on (default the last)")
		address := flags.String("serve", "",
			"HOST:PORT: where to listen (default any free port, for this machine alone)")
		token := flags.String("token", "", "SECRET: what viewers must give; beyond loopback, a random one by default")
		return func(operands []string) error { return c.serve(operands, *address, *token) }
	},
}

func (c *call) serve(paths []string, address, token string) error {
	var registry debugcore.Registry
	var primary *debugcore.Debugger
	var ranges []string
	for _, path := range paths {
		var options []debugcore.Option
		if len(paths) > 1 {
			// Recordings of the same program have the same name, so name each by its path.
			options = append(options, debugcore.WithName(path))
		}
		recording, err := c.open(path, c.run, options...)
		if err != nil {
			return err
		}
		past, err := readChosenTick(c, recording, func(past *debugcore.Debugger) (*debugcore.Debugger, error) {
			// Read the positions, as the page does first, in order to detect a damaged tick.
			_, _, _, err := past.Bounds()
			return past, err
		})
		if err != nil {
			return err
		}
		if err := registry.AddPast(past); err != nil {
			return usageError{fmt.Errorf("%q is named twice", path)}
		}
		first, last := recording.Ticks()
		primary = cmp.Or(primary, past)
		ranges = append(ranges, fmt.Sprintf("ticks %d to %d", first, last))
	}
	server, err := panel.Serve(primary, address, panel.WithToken(token), panel.WithRegistry(&registry))
	if err != nil {
		return fmt.Errorf("-serve: %w", err)
	}
	defer server.Close()
	message := fmt.Sprintf("Open %s to see %s. Ctrl-C stops.", server.URL(), strings.Join(ranges, ", and "))
	if err := c.println(message); err != nil {
		return err
	}
	<-c.ctx.Done()
	return nil
}
