package loadgen

import (
	"fmt"
	"io"
	"time"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/human"
)

// progress says how far a run has come. A nil progress shows nothing.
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

func (p *progress) frame(r *rig, elapsed time.Duration) {
	if p == nil || time.Since(p.shown) < 100*time.Millisecond {
		return
	}
	text := fmt.Sprintf("%s entities, frame %s", human.Count(r.Entities), human.Count(r.frames))
	if r.Frames > 0 {
		text += " of " + human.Count(r.Frames)
	}
	text += ", " + elapsed.Round(time.Second).String()
	if r.Duration > 0 {
		text += " of " + r.Duration.String()
	}
	p.say(fmt.Sprintf("%s: tick %s, debugger %s", text, human.Duration(r.stepped), human.Duration(r.spent)))
}
