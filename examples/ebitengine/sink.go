package main

import (
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/massdebug/massdebug/drawq"
)

// screenSink is a [drawq.Sink] that draws over the game. A game with a camera would also have to
// transform each point.
type screenSink struct {
	screen  *ebiten.Image
	frame   *drawq.Frame // valid from Begin to End
	outline []drawq.Segment
}

func (s *screenSink) Begin(frame *drawq.Frame) { s.frame = frame }

func (s *screenSink) Draw(batch []drawq.Item) {
	const letterWidth, lineHeight = 6, 16 // of the engine's debug font
	for i := range batch {
		item := &batch[i]
		s.outline = item.AppendOutline(s.outline[:0], s.frame.Space)
		for _, line := range s.outline {
			from, to := line.From, line.To
			vector.StrokeLine(s.screen, from.X, from.Y, to.X, to.Y, s.frame.LineThickness, color.NRGBA(item.Color), false)
		}
		if text := s.frame.Text(item); len(text) > 0 {
			left := int(item.Pos.X) - len(text)*letterWidth/2
			top := int(item.Pos.Y) - lineHeight
			ebitenutil.DebugPrintAt(s.screen, string(text), left, top)
		}
	}
}

func (s *screenSink) End() { s.frame = nil }
