package loadgen

import (
	"fmt"
	"io"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

// server is a panel that is started before its world, so that a port in use is found first.
type server struct {
	*panel.Server
	worlds debugcore.Registry
}

func (p *plan) listen() (s *server, err error) {
	s = &server{}
	s.Server, err = panel.Serve(nil, p.Serve,
		panel.WithRegistry(&s.worlds), panel.WithToken(p.Token), panel.WithSettings(p.draw, p.overlays))
	if err != nil {
		return nil, fmt.Errorf("-serve: %w", err)
	}
	return s, nil
}

// announce prints the URL, where it cannot break a JSON report.
func (s *server) announce(asJSON bool, stdout, stderr io.Writer) {
	if asJSON {
		stdout = stderr
	}
	fmt.Fprintf(stdout, "Open %s to watch. Ctrl-C stops the run.\n", s.URL())
}
