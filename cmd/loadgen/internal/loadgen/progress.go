package loadgen

import (
	"fmt"
	"io"
	"time"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/human"
)

// progress is the terminal line that shows how far a run has come. A nil progress shows nothing.
type progress struct {
	line  *cli.Line
	shown time.Time
}

// newProgress returns nil unless out is a terminal.
func newProgress(out io.Writer) *progress {
	if line := cli.NewLine(out); line != nil {
		return &progress{line: line}
	}
	return nil
}

func (p *progress) say(text string) {
	if p != nil {
		p.line.Say(text)
		p.shown = time.Now()
	}
}

func (p *progress) clear() { p.say("") }

func (p *progress) frame(h *harness, elapsed time.Duration) {
	if p == nil || time.Since(p.shown) < 100*time.Millisecond {
		return
	}
	text := fmt.Sprintf("%s entities, frame %s", human.Count(h.Entities), human.Count(h.frames))
	if h.Frames > 0 {
		text += " of " + human.Count(h.Frames)
	}
	text += ", " + elapsed.Round(time.Second).String()
	if h.Duration > 0 {
		text += " of " + h.Duration.String()
	}
	p.say(fmt.Sprintf("%s: tick %s, debugger %s", text, human.Duration(h.tickTime), human.Duration(h.debuggerTime)))
}
