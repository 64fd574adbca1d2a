package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// Line is a progress line that is rewritten in place on a terminal. A nil Line shows nothing.
type Line struct {
	Out   io.Writer
	Width func() int
}

// NewLine returns a Line that writes to out, or nil if out is not a terminal.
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

// Say replaces the line's text. It truncates the text so that it never wraps, and erases the old text
// with spaces so that it needs no escape codes.
func (l *Line) Say(text string) {
	if l == nil {
		return
	}
	width := l.Width() - 1
	text = runewidth.Truncate(text, width, "")
	fmt.Fprintf(l.Out, "\r%s\r", runewidth.FillRight(text, width))
}
