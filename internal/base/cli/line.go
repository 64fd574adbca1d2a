package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// Line is a line that rewrites itself on a terminal. A nil Line shows nothing.
type Line struct {
	Out   io.Writer
	Width func() int
}

// NewLine returns nil unless out is a terminal.
func NewLine(out io.Writer) *Line {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &Line{Out: out, Width: func() int {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 1 {
			return width
		}
		return 80
	}}
}

// Say replaces the line. It pads with spaces, which needs no escape codes, and never wraps.
func (l *Line) Say(text string) {
	if l != nil {
		width := l.Width() - 1
		fmt.Fprintf(l.Out, "\r%s\r", runewidth.FillRight(runewidth.Truncate(text, width, ""), width))
	}
}
