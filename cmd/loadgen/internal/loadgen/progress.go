package loadgen

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/massdebug/massdebug/internal/human"
)

// progress is a line that rewrites itself on a terminal. A nil progress shows nothing.
type progress struct {
	out   io.Writer
	width func() int
	shown time.Time
}

// newProgress returns nil unless out is a terminal.
func newProgress(out io.Writer) *progress {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &progress{out: out, width: func() int {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 1 {
			return width
		}
		return 80
	}}
}

// say replaces the line. It pads with spaces, which needs no escape codes, and never wraps.
func (p *progress) say(text string) {
	if p == nil {
		return
	}
	width := p.width() - 1
	fmt.Fprintf(p.out, "\r%s\r", runewidth.FillRight(runewidth.Truncate(text, width, ""), width))
	p.shown = time.Now()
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
