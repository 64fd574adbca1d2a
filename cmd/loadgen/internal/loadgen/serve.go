package loadgen

import (
	"fmt"
	"io"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

// server is the panel's server. It starts before the world is built, so that a port that is in use is
// reported at once.
type server struct {
	*panel.Server
	worlds debugcore.Registry
}

// listen starts serving d. If d is nil, it serves the debuggers that are registered in s.worlds.
func (s *server) listen(p *plan, d *debugcore.Debugger) error {
	options := []panel.Option{panel.WithToken(p.Token)}
	if p.Host != "" {
		options = append(options, panel.WithHosts(p.Host))
	}
	if p.TrustProxy {
		options = append(options, panel.WithTrustedProxy())
	}
	if p.hasDrawFlags() {
		options = append(options, panel.WithSettings(p.draw, p.overlays))
	}
	if d == nil {
		options = append(options, panel.WithRegistry(&s.worlds))
	}
	var err error
	s.Server, err = panel.Serve(d, p.Serve, options...)
	if err != nil {
		return fmt.Errorf("-serve: %w", err)
	}
	return nil
}

// announce prints the panel's URL. With -json it prints to stderr, so that stdout stays valid JSON.
func (s *server) announce(asJSON bool, stdout, stderr io.Writer) {
	if asJSON {
		stdout = stderr
	}
	fmt.Fprintf(stdout, "Open %s to watch. Ctrl-C stops the run.\n", s.URL())
}
