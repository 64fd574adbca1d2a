package render

import (
	"image"
	"slices"

	"github.com/mattn/go-runewidth"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/printable"
)

const (
	// maxTextBytes limits how much of one text is drawn.
	maxTextBytes = 512
	// Room for labels is reserved in square cells of this many pixels.
	cellSide = 4
)

// widths measures text. It ignores the locale, so that a picture is the same everywhere.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

type label struct {
	at    point
	text  string
	color drawq.Color
}

// labeller keeps labels from overlapping, because digits printed over digits read as a wrong number.
type labeller struct {
	*picture
	cells  image.Rectangle
	owners []uint32         // for each cell, the index plus 1 of the entity that reserved it, or 0
	stacks map[uint32]stack // by entity index
	rows   []label          // the current entity's labels, which are not yet drawn
	hidden int
}

// stack is the highest and lowest baseline of an entity's rows.
type stack struct{ top, bottom float64 }

// drawLabels draws the String items, and returns how many did not fit. Earlier entities get room first.
// Within a frame, an entity gets all of its rows or none.
func (p *picture) drawLabels(frames []*drawq.Frame) (hidden int) {
	cells := image.Rect(0, 0, int(p.area.hi.x)/cellSide+1, int(p.area.hi.y)/cellSide+1)
	l := labeller{
		picture: p,
		cells:   cells,
		owners:  make([]uint32, cells.Dx()*cells.Dy()),
		stacks:  map[uint32]stack{},
	}
	for _, frame := range frames {
		for i := range frame.Items {
			item := &frame.Items[i]
			if item.Shape == drawq.String {
				l.addRow(frame, item)
			}
			lastOfEntity := i+1 == len(frame.Items) || frame.Items[i+1].Entity != item.Entity
			if lastOfEntity && len(l.rows) > 0 {
				l.flush(item.Entity + 1)
			}
		}
	}
	return l.hidden
}

// addRow queues a label. If it would cover another of the entity's rows, it goes below them all. Rows are
// stacked in world space, so a view from above or from far away puts them all on one spot.
func (l *labeller) addRow(frame *drawq.Frame, item *drawq.Item) {
	local := l.camera.local(toVec(item.Pos))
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
	l.rows = append(l.rows, label{
		at:    at,
		text:  printable.CleanWithin(string(frame.Text(item)), maxTextBytes),
		color: l.theme.legible(item.Color),
	})
}

// flush draws the queued rows and reserves their cells for owner. If any row would cover another
// entity's label, it counts them all as hidden instead.
func (l *labeller) flush(owner uint32) {
	rows := l.rows
	l.rows = l.rows[:0]
	for _, row := range rows {
		if l.coversOthers(row, owner) {
			l.hidden += len(rows)
			return
		}
	}
	for _, row := range rows {
		for _, strip := range l.cellsUnder(row) {
			for i := range strip {
				strip[i] = owner
			}
		}
		l.text(row.at, row.text, row.color, true)
	}
}

// coversOthers reports whether row covers a cell that an entity other than owner has reserved.
func (l *labeller) coversOthers(row label, owner uint32) bool {
	isOther := func(other uint32) bool { return other != 0 && other != owner }
	for _, strip := range l.cellsUnder(row) {
		if slices.ContainsFunc(strip, isOther) {
			return true
		}
	}
	return false
}

// cellsUnder returns the parts of l.owners that a label covers, one slice for each line of cells.
func (l *labeller) cellsUnder(row label) [][]uint32 {
	halfWidth := textWidth(row.text) / 2
	lo := row.at.plus(-halfWidth, -0.75*fontSize)
	hi := row.at.plus(halfWidth, 0)
	covered := image.Rect(int(lo.x)/cellSide, int(lo.y)/cellSide, int(hi.x)/cellSide+1, int(hi.y)/cellSide+1)
	covered = covered.Intersect(l.cells)
	var strips [][]uint32
	for y := covered.Min.Y; y < covered.Max.Y; y++ {
		line := l.owners[y*l.cells.Dx():]
		strips = append(strips, line[covered.Min.X:covered.Max.X])
	}
	return strips
}

func textWidth(text string) float64 { return float64(widths.StringWidth(text)) * charWidth }
