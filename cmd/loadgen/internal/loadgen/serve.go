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

// listen serves a debugger, or with nil, the server's worlds.
func (s *server) listen(p *plan, d *debugcore.Debugger) (err error) {
	options := []panel.Option{panel.WithToken(p.Token)}
	if p.choosesWhatIsDrawn() {
		options = append(options, panel.WithSettings(p.draw, p.overlays))
	}
	if d == nil {
		options = append(options, panel.WithRegistry(&s.worlds))
	}
	if s.Server, err = panel.Serve(d, p.Serve, options...); err != nil {
		return fmt.Errorf("-serve: %w", err)
	}
	return nil
}

// announce prints the URL, where it cannot break a JSON report.
func (s *server) announce(asJSON bool, stdout, stderr io.Writer) {
	if asJSON {
		stdout = stderr
	}
	fmt.Fprintf(stdout, "Open %s to watch. Ctrl-C stops the run.\n", s.URL())
}
