// Sink feeds frames to a renderer of its own. This one draws in a terminal; a game would fill a
// vertex buffer in the same three methods.
//
//	go run ./examples/sink
package main

import (
	"bytes"
	"fmt"
	"log"
	"math"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// The size of the picture, in characters. A character is one world unit wide and two high.
const columns, rows = 72, 15

// terminal is a [drawq.Sink] that can only draw lines and text.
type terminal struct {
	frame   *drawq.Frame // valid from Begin to End
	screen  [rows][columns]byte
	outline []drawq.Segment
}

func (t *terminal) Begin(frame *drawq.Frame) {
	t.frame = frame
	for y := range t.screen {
		copy(t.screen[y][:], bytes.Repeat([]byte{' '}, columns))
	}
}

func (t *terminal) Draw(batch []drawq.Item) {
	for i := range batch {
		item := &batch[i]
		t.outline = item.AppendOutline(t.outline[:0], t.frame.Space)
		for _, line := range t.outline {
			delta := line.To.Sub(line.From)
			for step := range columns {
				fraction := float32(step) / columns
				t.put(line.From.Add(delta.Scale(fraction)), '.')
			}
		}
		for offset, letter := range t.frame.Text(item) {
			t.put(item.Pos.Add(drawq.Vec3{X: float32(offset)}), letter)
		}
	}
}

func (t *terminal) End() {
	for y := rows - 1; y >= 0; y-- {
		fmt.Printf("%s\n", bytes.TrimRight(t.screen[y][:], " "))
	}
	t.frame = nil
}

func (t *terminal) put(at drawq.Vec3, letter byte) {
	x := math.Round(float64(at.X))
	y := math.Round(float64(at.Y / 2))
	onScreen := x >= 0 && x < columns && y >= 0 && y < rows
	// A frame's text comes from the user's data, so it may hold control characters.
	printable := letter >= ' ' && letter <= '~'
	if onScreen && printable {
		t.screen[int(y)][int(x)] = letter
	}
}

type (
	// Position is where a tower stands.
	Position struct{ X, Y float32 }
	// Tower guards a circle.
	Tower struct {
		Name  string
		Range float32
	}
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	world := ecs.NewWorld()
	towers := generic.NewMap2[Position, Tower](&world)
	towers.NewWith(&Position{16, 14}, &Tower{"keep", 12})
	towers.NewWith(&Position{48, 12}, &Tower{"gate", 8})

	d, err := debugcore.Attach(&world, debugcore.WithLayers(debugcore.Layer{
		Name: "Marker", // replaces the default layer
		Draw: debugcore.Draw1(func(pen *debugcore.Pen, tower *Tower) {
			pen.Circle(pen.Position(), tower.Range, drawq.Green)
			pen.Text(pen.Position(), tower.Name, drawq.White)
		}),
	}))
	if err != nil {
		return err
	}
	defer d.Close()

	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	settings.Sink = &terminal{}
	_, err = d.DrawWorld(settings)
	return err
}
