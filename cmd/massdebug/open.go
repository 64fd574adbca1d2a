package main

import (
	"flag"
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

var openCommand = command{
	name: "open", operands: "FILE", summary: "show it in a browser, with a timeline",
	about: "Serves the panel on a recording until Ctrl-C, and prints its address.",
	examples: [][2]string{
		{"run.mdrec", "open on the last tick"},
		{"run.mdrec -tick 300 -serve :8080", "open on tick 300, at a port of your choice"},
	},
	declare: func(c *call, flags *flag.FlagSet) func([]string) error {
		c.runFlag(flags)
		tickFlag(flags, &c.tick, "tick", "N: the tick to open on (default the last)")
		address := flags.String("serve", "", "HOST:PORT: where to listen (default any free port, for this machine alone)")
		token := flags.String("token", "", "SECRET: what viewers must give; beyond loopback, a random one by default")
		return func(operands []string) error { return c.serve(operands[0], *address, *token) }
	},
}

func (c *call) serve(path, address, token string) error {
	recording, err := c.open(path, c.run)
	if err != nil {
		return err
	}
	past, err := atTick(c, recording, func(past *debugcore.Debugger) (*debugcore.Debugger, error) {
		_, _, _, err := past.Bounds() // which finds damage in what the page reads first
		return past, err
	})
	if err != nil {
		return err
	}
	server, err := panel.Serve(past, address, panel.WithToken(token))
	if err != nil {
		return fmt.Errorf("-serve: %w", err)
	}
	defer server.Close()
	first, last := recording.Ticks()
	if err := c.println(fmt.Sprintf("Open %s to see ticks %d to %d. Ctrl-C stops.", server.URL(), first, last)); err != nil {
		return err
	}
	<-c.ctx.Done()
	return nil
}
