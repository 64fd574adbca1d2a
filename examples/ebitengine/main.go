// Ebitengine is a game that draws the debugger's shapes and labels over its own screen, and serves the
// panel. F1 hides and shows them, and Space pauses.
//
//	go run -C examples/ebitengine .
package main

import (
	"errors"
	"flag"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/massdebug/massdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

var vocabulary = debugcore.Options(
	debugcore.WithName("pond"),
	debugcore.WithUpAxis(drawq.YDown),
	debugcore.WithUnit(10),
	debugcore.WithCategories(
		debugcore.Category{Key: "Fish", With: []string{"Fish"}},
		debugcore.Category{Key: "Pikes", With: []string{"Pike"}},
	),
	debugcore.WithLayers(
		debugcore.Layer{Name: "Heading", Category: "Fish", Draw: debugcore.Arrow("Velocity", 16, drawq.Cyan)},
		debugcore.Layer{Name: "Sight", Category: "Pikes", Draw: debugcore.Circle("Pike.Sight", drawq.Yellow)},
		debugcore.Layer{Name: "Prey", Category: "Pikes", Draw: debugcore.Link("Pike.Prey", drawq.Red)},
	),
)

// game is an [ebiten.Game], and the debugger's [debugcore.Controls]. Ebitengine never runs Update and
// Draw at once, so both may use the debugger.
type game struct {
	pond    *pond
	session *massdebug.Session
	shapes  debugcore.DrawSettings
	labels  debugcore.OverlaySettings
	sink    screenSink
	drawErr error

	paused bool
	steps  int // ticks still to run while paused
}

func (g *game) Paused() bool { return g.paused }

func (g *game) SetPaused(paused bool) {
	g.paused = paused
	g.steps = 0
}

func (g *game) Step() { g.steps++ }

func (g *game) Update() error {
	// Ebitengine calls Update and Draw on a goroutine of its own, whose panic the Close in run cannot see.
	defer g.session.Recorder().SaveOnPanic("")

	if inpututil.IsKeyJustPressed(ebiten.KeyF1) {
		g.shapes.Enable = !g.shapes.Enable
		g.labels.Enable = !g.labels.Enable
	}
	if inpututil.IsKeyJustPressed(ebiten.KeySpace) {
		g.SetPaused(!g.paused)
	}
	if !g.paused || g.steps > 0 {
		g.steps = max(g.steps-1, 0)
		g.session.BeginSystem("Hunt")
		g.pond.hunt()
		g.session.BeginSystem("Swim")
		g.pond.swim()
	}
	g.session.Tick() // also while paused, so that the panel is served
	return g.drawErr
}

func (g *game) Draw(screen *ebiten.Image) {
	defer g.session.Recorder().SaveOnPanic("")

	g.pond.draw(screen)
	g.sink.screen = screen
	_, shapesErr := g.session.Debugger().DrawWorld(g.shapes)
	_, labelsErr := g.session.Debugger().DrawTextOverlays(g.labels)
	g.drawErr = errors.Join(shapesErr, labelsErr)
}

func (*game) Layout(int, int) (int, int) { return width, height }

func main() {
	addr := flag.String("serve", "127.0.0.1:8080", "serve the panel at this `address`")
	flag.Parse()
	if err := run(*addr); err != nil {
		log.Fatal(err)
	}
}

func run(addr string) error {
	g := &game{
		pond:   newPond(800, 6),
		shapes: debugcore.DefaultDrawSettings(),
		labels: debugcore.DefaultOverlaySettings(),
	}
	g.shapes.Enable = true
	g.shapes.Sink = &g.sink
	g.shapes.MaxCountPerCategory = 60
	g.labels.Enable = true
	g.labels.Sink = &g.sink
	g.labels.Overlays = []debugcore.Overlay{{Category: "Pikes", Fragment: "Pike", Property: "Eaten"}}

	var err error
	g.session, err = massdebug.Start(g.pond.world, massdebug.Config{
		Addr:    addr,
		Options: []debugcore.Option{vocabulary, debugcore.WithControls(g)},
		Memory:  64 << 20,
	})
	if err != nil {
		return err
	}
	defer g.session.Close()

	ebiten.SetWindowTitle("pond")
	ebiten.SetWindowSize(width, height)
	return ebiten.RunGame(g)
}
