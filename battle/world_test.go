package battle

import (
	"fmt"
	"math"
	"reflect"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// testWorld is attached to while it is still empty, so every type is one that appears later.
type testWorld struct {
	*debugcore.Debugger
	t     *testing.T
	world arche.World
}

func newWorld(t *testing.T, options ...debugcore.Option) *testWorld {
	w := &testWorld{t: t, world: arche.NewWorld()}
	var err error
	w.Debugger, err = debugcore.Attach(&w.world, Vocabulary(), debugcore.Options(options...))
	require.NoError(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

// spawn makes an entity. Of two components of one type, the later wins.
func (w *testWorld) spawn(components ...any) arche.Entity {
	e := w.world.NewEntity()
	for _, c := range components {
		kind := reflect.TypeOf(c)
		id := arche.TypeID(&w.world, kind)
		if !w.world.Has(e, id) {
			w.world.Add(e, id)
		}
		reflect.NewAt(kind, w.world.Get(e, id)).Elem().Set(reflect.ValueOf(c))
	}
	return e
}

// only returns the settings that draw some layers and no other.
func (w *testWorld) only(layers ...string) debugcore.DrawSettings {
	s := debugcore.DefaultDrawSettings()
	s.Enable, s.Layers = true, map[string]bool{}
	for _, layer := range w.Describe().Layers {
		s.Layers[layer.Name] = false
	}
	for _, layer := range layers {
		s.Layers[layer] = true
	}
	return s
}

func v(x, y, z float32) drawq.Vec3 { return drawq.Vec3{X: x, Y: y, Z: z} }

var colorNames = map[[3]uint8]string{
	{255, 0, 0}: "red", {0, 255, 0}: "green", {0, 0, 255}: "blue", {255, 255, 0}: "yellow", {0, 255, 255}: "cyan",
	{243, 156, 18}: "orange", {169, 7, 228}: "purple", {189, 195, 199}: "silver", {64, 64, 64}: "grey",
	{255, 255, 255}: "white", {122, 78, 9}: "dim",
}

// sketch describes a frame's items, and then its warnings, with numbers rounded to thousandths.
func sketch(frame *drawq.Frame) (lines []string) {
	number := func(x float32) float64 { return math.Round(float64(x)*1000)/1000 + 0 }
	point := func(p drawq.Vec3) string { return fmt.Sprintf("%v,%v,%v", number(p.X), number(p.Y), number(p.Z)) }
	for i := range frame.Items {
		it := &frame.Items[i]
		line := fmt.Sprintf("%s %v %s ", colorNames[[3]uint8{it.Color.R, it.Color.G, it.Color.B}], it.Shape, point(it.Pos))
		switch it.Shape {
		case drawq.Line, drawq.Arrow:
			line += "to " + point(it.End())
		case drawq.String:
			line += string(frame.Text(it))
		case drawq.Capsule:
			line += fmt.Sprintf("r=%v half=%v along %s", it.Radius, it.HalfHeight(), point(it.Axis()))
		case drawq.Sector:
			line += fmt.Sprintf("r=%v yaw=%v angle=%v", it.Radius, number(it.Yaw()), it.Angle())
		default:
			line += fmt.Sprintf("r=%v", it.Radius)
		}
		lines = append(lines, line)
	}
	for _, warning := range frame.Warnings {
		lines = append(lines, warning.String())
	}
	return lines
}
