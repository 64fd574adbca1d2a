package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/panel"
)

var openCommand = command{
	name:     "open",
	operands: "FILE...",
	summary:  "show it in a browser, with a timeline",
	about: "Serves the panel on a recording until Ctrl-C, and prints its address. The page opens on how the\n" +
		"run ended, and on its suspects. Several recordings can be compared and plotted together.\n\n" +
		"Typed layers are Go code, so a marker stands in for each. To draw them, give them to record.Open in\n" +
		"your own program, and pass a tick to panel.Serve.",
	examples: []query.Example{
		{Args: "run.mdrec", Meaning: "open on the last tick"},
		{Args: "run.mdrec -tick 300 -serve :8080", Meaning: "open on tick 300, at a port of your choice"},
		{Args: "run.mdrec -position Bee.Pixel", Meaning: "place the entities by another field"},
		{Args: "a.mdrec b.mdrec", Meaning: "open two runs"},
	},
	declare: func(c *call) (*query.Params, func([]string) error) {
		params := query.NewParams(query.Command)
		var at query.Moment
		at.Declare(params)
		c.declareFields(params)
		c.declareSource(params)
		address := params.Text(query.Param{Flag: "serve",
			Help: "HOST:PORT: where to listen (default any free port, for this machine alone)"})
		token := params.Text(query.Param{Flag: "token",
			Help: "SECRET: what viewers must give; beyond loopback, a random one by default"})
		host := params.Text(query.Param{Flag: "host",
			Help: "NAME: a host name by which viewers reach the panel, such as that of a proxy"})
		trustProxy := params.Switch(query.Param{Flag: "trust-proxy",
			Help: ": a proxy on this machine decides who may come in, so what it forwards needs no token"})
		return params, func(files []string) error {
			access := []panel.Option{panel.WithToken(*token)}
			if *host != "" {
				access = append(access, panel.WithHosts(*host))
			}
			if *trustProxy {
				access = append(access, panel.WithTrustedProxy())
			}
			return c.serve(files, at, *address, access)
		}
	},
}

func (c *call) serve(paths []string, at query.Moment, address string, access []panel.Option) error {
	var registry debugcore.Registry
	var primary *debugcore.Debugger
	var ranges []string
	for _, path := range paths {
		var options []debugcore.Option
		if len(paths) > 1 {
			// Recordings of the same program have the same name, so name each by its path.
			options = append(options, debugcore.WithName(path))
		}
		recording, err := c.open(path, at.Run, options...)
		if err != nil {
			return err
		}
		past, err := readMoment(c, "reading", recording, at, func(past *debugcore.Debugger) (*debugcore.Debugger, error) {
			// Read the positions, as the page does first, in order to detect a damaged tick.
			_, _, _, err := past.Bounds()
			return past, err
		})
		if err != nil {
			return err
		}
		if err := registry.AddPast(past); err != nil {
			return usage.Errorf("%q is named twice", path)
		}
		first, last := recording.Ticks()
		primary = cmp.Or(primary, past)
		ranges = append(ranges, fmt.Sprintf("ticks %d to %d", first, last))
	}
	c.warnOfSource(nil)
	server, err := panel.Serve(primary, address, append(access, panel.WithRegistry(&registry))...)
	if err != nil {
		return serveError(err)
	}
	defer server.Close()
	message := fmt.Sprintf("Open %s to see %s. Ctrl-C stops.", server.URL(), strings.Join(ranges, ", and "))
	if err := c.println(message); err != nil {
		return err
	}
	<-c.ctx.Done()
	return nil
}

// serveError tells an address that is written wrongly from one that cannot be listened on.
func serveError(err error) error {
	err = fmt.Errorf("-serve: %w", err)
	if errors.As(err, new(*net.AddrError)) {
		return usage.Mark(err)
	}
	return err
}
