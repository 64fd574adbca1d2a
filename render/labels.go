package render

import (
	"image"
	"slices"

	"github.com/mattn/go-runewidth"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/printable"
)

const (
	// maxText is the most bytes of one text that are drawn.
	maxText = 512
	// Room for labels is reserved in square cells of this many pixels.
	cellSide = 4
)

// widths ignores the locale, so that a picture is the same everywhere.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

type label struct {
	at    point
	text  string
	color drawq.Color
}

// labeller keeps labels off each other: digits printed over digits read as a wrong number.
type labeller struct {
	*picture
	cells  image.Rectangle
	owners []uint32 // of each cell: an entity's index plus 1
	stacks map[uint32]stack
	rows   []label // of the entity in hand
	hidden int
}

// stack is the highest and lowest baseline of an entity's rows.
type stack struct{ top, bottom float64 }

// drawLabels writes the String items, and returns how many it had no room for. Room goes to the
// entities that come first, with all of their rows in a frame or none.
func (p *picture) drawLabels(frames []*drawq.Frame) (hidden int) {
	cells := image.Rect(0, 0, int(p.area.hi.x)/cellSide+1, int(p.area.hi.y)/cellSide+1)
	l := labeller{picture: p, cells: cells, owners: make([]uint32, cells.Dx()*cells.Dy()), stacks: map[uint32]stack{}}
	for _, frame := range frames {
		for i := range frame.Items {
			item := &frame.Items[i]
			if item.Shape == drawq.String {
				l.addRow(frame, item)
			}
			if len(l.rows) > 0 && (i+1 == len(frame.Items) || frame.Items[i+1].Entity != item.Entity) {
				l.write(item.Entity + 1)
			}
		}
	}
	return l.hidden
}

// addRow moves a row below the entity's others if it would cover one. They are stacked in the
// world, where a view from above or afar puts them all on one spot.
func (l *labeller) addRow(frame *drawq.Frame, item *drawq.Item) {
	local := l.camera.local(widen(item.Pos))
	at := l.camera.pixel(local).plus(0, -lineHeight/3)
	if l.camera.behind(local) || !l.area.grown(4*lineHeight).contains(at) {
		return
	}
	rows, ok := l.stacks[item.Entity]
	if !ok {
		rows = stack{at.y, at.y}
	} else if at.y > rows.top-lineHeight && at.y < rows.bottom+lineHeight {
		at.y = rows.bottom + lineHeight
	}
	l.stacks[item.Entity] = stack{min(rows.top, at.y), max(rows.bottom, at.y)}
	l.rows = append(l.rows, label{at, printable.CleanWithin(string(frame.Text(item)), maxText), l.theme.legible(item.Color)})
}

func (l *labeller) write(owner uint32) {
	rows := l.rows
	l.rows = l.rows[:0]
	foreign := func(other uint32) bool { return other != 0 && other != owner }
	for _, row := range rows {
		if slices.ContainsFunc(l.under(row), func(strip []uint32) bool { return slices.ContainsFunc(strip, foreign) }) {
			l.hidden += len(rows)
			return
		}
	}
	for _, row := range rows {
		for _, strip := range l.under(row) {
			for i := range strip {
				strip[i] = owner
			}
		}
		l.text(row.at, row.text, row.color, true)
	}
}

// under returns the owners of the cells that a label covers, line by line.
func (l *labeller) under(row label) (strips [][]uint32) {
	half := textWidth(row.text) / 2
	lo, hi := row.at.plus(-half, -0.75*fontSize), row.at.plus(half, 0)
	r := image.Rect(int(lo.x)/cellSide, int(lo.y)/cellSide, int(hi.x)/cellSide+1, int(hi.y)/cellSide+1).Intersect(l.cells)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		strips = append(strips, l.owners[y*l.cells.Dx():][r.Min.X:r.Max.X])
	}
	return strips
}

func textWidth(text string) float64 { return float64(widths.StringWidth(text)) * charWidth }
