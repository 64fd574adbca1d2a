package render_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/render"
)

type vec = drawq.Vec3

var formats = map[string]func(io.Writer, render.View, ...*drawq.Frame) error{"SVG": render.SVG, "PNG": render.PNG}

type element struct {
	XMLName xml.Name
	X       float64 `xml:"x,attr"`
	Y       float64 `xml:"y,attr"`
	Path    string  `xml:"d,attr"`
	Stroke  string  `xml:"stroke,attr"`
	Text    string  `xml:",chardata"`
}

type document struct {
	Elements []element `xml:",any"`
}

func (d document) find(text string) (element, bool) {
	for _, e := range d.Elements {
		if e.Text == text {
			return e, true
		}
	}
	return element{}, false
}

func (d document) label(t *testing.T, text string) element {
	t.Helper()
	e, ok := d.find(text)
	require.True(t, ok, "no text %q in %v", text, d)
	return e
}

func drawSVG(t *testing.T, view render.View, frames ...*drawq.Frame) document {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, render.SVG(&out, view, frames...))
	require.NotRegexp(t, `NaN|Inf`, out.String())
	var doc document
	require.NoError(t, xml.Unmarshal(out.Bytes(), &doc))
	return doc
}

func drawPNG(t *testing.T, view render.View, frames ...*drawq.Frame) *image.RGBA {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, render.PNG(&out, view, frames...))
	picture, err := png.Decode(&out)
	require.NoError(t, err)
	return picture.(*image.RGBA)
}

// reddish returns the bounds of the pixels that red ink has touched, and their number of shades.
func reddish(picture *image.RGBA) (bounds image.Rectangle, shades int) {
	seen := map[uint8]bool{}
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			if c := picture.RGBAAt(x, y); int(c.R) > int(c.G)+40 && int(c.R) > int(c.B)+40 {
				bounds, seen[c.R] = bounds.Union(image.Rect(x, y, x+1, y+1)), true
			}
		}
	}
	return bounds, len(seen)
}

func frameOf(space drawq.Space, draw func(*drawq.Buffer)) *drawq.Frame {
	var buffer drawq.Buffer
	draw(&buffer)
	frame := buffer.Frame(space)
	return &frame
}

func labels(space drawq.Space, places map[string]vec) *drawq.Frame {
	return frameOf(space, func(b *drawq.Buffer) {
		for text, at := range places {
			b.Begin(drawq.UID{}, 0, uint32(len(b.Items())))
			b.Text(at, text, drawq.Red)
		}
	})
}

func TestEverySpaceIsTheRightWayUp(t *testing.T) {
	for _, c := range []struct {
		space      drawq.Space
		north, sky vec
	}{
		{drawq.Space{Up: drawq.ZUp}, vec{Y: 1}, vec{Z: 1}},
		{drawq.Space{Up: drawq.ZUp, LeftHanded: true}, vec{Y: -1}, vec{Z: 1}},
		{drawq.Space{Up: drawq.YUp}, vec{Z: -1}, vec{Y: 1}},
		{drawq.Space{Up: drawq.YUp, LeftHanded: true}, vec{Z: 1}, vec{Y: 1}},
		{drawq.Space{Up: drawq.YDown}, vec{Z: 1}, vec{Y: -1}},
		{drawq.Space{Up: drawq.YDown, LeftHanded: true}, vec{Z: -1}, vec{Y: -1}},
		{drawq.Space{Up: drawq.ZUp, Flat: true}, vec{Y: 1}, vec{Z: 1}},
		{drawq.Space{Up: drawq.YUp, Flat: true}, vec{Y: 1}, vec{Z: 1}},
		{drawq.Space{Up: drawq.YDown, Flat: true}, vec{Y: -1}, vec{Z: -1}},
	} {
		ground := labels(c.space, map[string]vec{"origin": {}, "east": {X: 1}, "north": c.north})
		sky := frameOf(c.space, func(b *drawq.Buffer) {
			b.Begin(drawq.UID{}, 0, 9)
			b.Text(c.sky, "sky", drawq.Red)
		})
		for name, view := range map[string]render.View{
			"plan":          {},
			"fitted":        {Perspective: true},
			"from south":    {Perspective: true, Eye: c.sky.Sub(c.north).Scale(5)},
			"straight down": {Perspective: true, Eye: c.sky.Scale(5)},
		} {
			t.Run(fmt.Sprintf("%+v/%s", c.space, name), func(t *testing.T) {
				doc := drawSVG(t, view, &drawq.Frame{}, nil, ground, sky)
				origin := doc.label(t, "origin")
				assert.Greater(t, doc.label(t, "east").X, origin.X+50)
				assert.Less(t, doc.label(t, "north").Y, origin.Y-50)
				if name == "fitted" || name == "from south" {
					assert.Less(t, doc.label(t, "sky").Y, origin.Y-50)
				}
			})
		}
	}
}

func TestShapesLandOnTheirPixels(t *testing.T) {
	x, y := vec{X: 1}, vec{Y: 1}
	for name, c := range map[string]struct {
		draw func(*drawq.Buffer)
		want image.Rectangle
	}{
		"sphere":       {func(b *drawq.Buffer) { b.Sphere(x, 3, drawq.Red) }, image.Rect(80, 70, 140, 130)},
		"small sphere": {func(b *drawq.Buffer) { b.Sphere(y, 1, drawq.Red) }, image.Rect(90, 80, 110, 100)},
		"speck":        {func(b *drawq.Buffer) { b.Sphere(y, 1e-9, drawq.Red) }, image.Rect(98, 88, 102, 92)},
		"line":         {func(b *drawq.Buffer) { b.Line(x, vec{X: 9, Y: 7}, drawq.Red) }, image.Rect(110, 30, 190, 100)},
		"endless line": {func(b *drawq.Buffer) { b.Line(vec{X: -1e30}, vec{X: 1e30}, drawq.Red) }, image.Rect(0, 99, 200, 101)},
		"arrow":        {func(b *drawq.Buffer) { b.Arrow(vec{X: -5}, vec{X: 5}, drawq.Red) }, image.Rect(50, 92, 150, 108)},
		"circle":       {func(b *drawq.Buffer) { b.CircleIn(vec{}, x, y, 8, drawq.Red) }, image.Rect(20, 20, 180, 180)},
		"capsule":      {func(b *drawq.Buffer) { b.Capsule(vec{}, x, 1, 8, drawq.Red) }, image.Rect(60, 90, 140, 110)},
		"sector":       {func(b *drawq.Buffer) { b.Sector(vec{}, 5, math.Pi/4, math.Pi/2, drawq.Red) }, image.Rect(100, 50, 150, 100)},
		"text":         {func(b *drawq.Buffer) { b.Text(vec{}, "HHHH", drawq.Red) }, image.Rect(86, 87, 114, 96)},
	} {
		t.Run(name, func(t *testing.T) {
			got, shades := reddish(drawPNG(t, render.View{Width: 200, Height: 200, Span: 20}, frameOf(drawq.Space{}, c.draw)))
			assert.InDeltaSlice(t, []int{c.want.Min.X, c.want.Min.Y, c.want.Max.X, c.want.Max.Y},
				[]int{got.Min.X, got.Min.Y, got.Max.X, got.Max.Y}, 1.5, "got %v", got)
			assert.Greater(t, shades, 1, "anti-aliased")
		})
	}
}

func TestFitWorksAtEveryScale(t *testing.T) {
	for _, size := range []float32{1e-38, 1e-9, 1, 1e9, 1e38} {
		frame := frameOf(drawq.Space{}, func(b *drawq.Buffer) { b.Sphere(vec{X: size}, size, drawq.Red) })
		for _, perspective := range []bool{false, true} {
			got, _ := reddish(drawPNG(t, render.View{Width: 200, Height: 200, Perspective: perspective}, frame))
			assert.Greater(t, got.Dx(), 80, "size %g", size)
			assert.True(t, got.In(image.Rect(5, 5, 195, 195)), "size %g: %v", size, got)
		}
	}
}

func TestWildNumbersGiveAValidPicture(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wild := []float32{0, 1, -1, 1e-45, -1e-30, 1e7, 3e20, -3e20, math.MaxFloat32, -math.MaxFloat32}
	number := func() float32 { return wild[random.IntN(len(wild))] }
	place := func() vec { return vec{X: number(), Y: number(), Z: number()} }
	for i := range 150 {
		frame := frameOf(drawq.Space{Up: drawq.Axis(i % 4), Flat: i%5 == 0, Unit: number()}, func(b *drawq.Buffer) {
			b.Sphere(place(), number(), drawq.Red)
			b.Arrow(place(), place(), drawq.Red)
			b.Capsule(place(), place(), number(), number(), drawq.Red)
			b.Sector(place(), number(), number(), number(), drawq.Red)
			b.Text(place(), "x", drawq.Red)
		})
		frame.LineThickness = number()
		view := render.View{Width: 1 + random.IntN(64), Height: 1 + random.IntN(64), Perspective: i%2 == 0}
		if i%3 > 0 {
			view.Eye, view.Target, view.Span = place(), place(), max(number(), 0)
		}
		drawSVG(t, view, frame)
		drawPNG(t, view, frame)
	}
}

func TestWhatIsBehindTheEyeIsLeftOut(t *testing.T) {
	view := render.View{Width: 200, Height: 200, Perspective: true, Eye: vec{Z: 1}, Target: vec{X: 10, Z: 1}}
	frame := frameOf(drawq.Space{}, func(b *drawq.Buffer) {
		b.Text(vec{X: -5, Z: 1}, "behind", drawq.Red)
		b.Sphere(vec{X: -50}, 1, drawq.Red)
		b.Line(vec{X: -100}, vec{X: 100}, drawq.Red)
	})
	got, _ := reddish(drawPNG(t, view, frame))
	assert.Equal(t, image.Rect(99, 102, 101, 200), got, "the line runs from the bottom edge to below the horizon")
}

func TestHostileTextStaysText(t *testing.T) {
	const markup = `</text><script>alert("&amp;")</script>]]>`
	frame := labels(drawq.Space{}, map[string]vec{markup: {}, "a\x00\x1b[2J\xff\uffff\n": {Y: 1}, "战斗": {Y: 2}})
	frame.Categories = []drawq.CategoryCount{{Key: markup, Drawn: 1, Total: 2}}
	frame.Warnings = []drawq.Warning{{Kind: drawq.UnknownName, Detail: markup + "\x00"}}
	view := render.View{Caption: markup + "\x07", Width: 400, Height: 300}

	doc := drawSVG(t, view, frame)
	doc.label(t, markup)
	doc.label(t, "战斗")
	for _, e := range doc.Elements {
		assert.Contains(t, []string{"rect", "path", "text"}, e.XMLName.Local)
	}
	drawPNG(t, view, frame)
}

func TestLongTextIsCutAtACharacter(t *testing.T) {
	full := strings.Repeat("a", 512)
	doc := drawSVG(t, render.View{}, labels(drawq.Space{}, map[string]vec{full: {}, full[4:] + "éaaa": {Y: 1}}))
	doc.label(t, full)
	doc.label(t, full[4:]+"…")
}

func TestRowsOfOneEntityDoNotCoverEachOther(t *testing.T) {
	doc := drawSVG(t, render.View{}, frameOf(drawq.Space{}, func(b *drawq.Buffer) {
		b.Text(vec{Z: 2}, "first", drawq.Yellow)
		b.Text(vec{Z: 1}, "second", drawq.Yellow)
	}))
	assert.InDelta(t, doc.label(t, "first").Y+14, doc.label(t, "second").Y, 0.1)
}

func TestALabelNeverCoversAnotherEntitys(t *testing.T) {
	doc := drawSVG(t, render.View{Span: 1280}, frameOf(drawq.Space{}, func(b *drawq.Buffer) {
		b.Text(vec{}, "first", drawq.Yellow)
		b.Begin(drawq.UID{}, 0, 1)
		b.Text(vec{X: 20, Y: 14}, "has room", drawq.Yellow)
		b.Text(vec{X: 20}, "but this has none", drawq.Yellow)
		b.Begin(drawq.UID{}, 0, 2)
		b.Text(vec{X: 48}, "beside", drawq.Yellow)
	}))
	doc.label(t, "first")
	doc.label(t, "beside")
	doc.label(t, "labels hidden behind others: 2")
	_, shown := doc.find("has room")
	assert.False(t, shown, "all of an entity's rows or none")
}

func TestLegendAndScale(t *testing.T) {
	frame := frameOf(drawq.Space{Unit: 100}, func(b *drawq.Buffer) { b.Sphere(vec{}, 1, drawq.Red) })
	frame.Categories = []drawq.CategoryCount{{Key: "Agent", Drawn: 200, Total: 1_012_045, Cut: true}}
	frame.Warnings = []drawq.Warning{{Kind: drawq.NonFinite, Count: 3}}
	doc := drawSVG(t, render.View{Width: 1000, Span: 5000, Caption: "tick 7"}, frame)
	doc.label(t, "tick 7")
	doc.label(t, "Agent: 200 of 1,012,045 drawn")
	doc.label(t, frame.Warnings[0].String())
	doc.label(t, "500 units")
	assert.InDelta(t, 900, doc.label(t, "2000").X, 0.1)

	drawSVG(t, render.View{}).label(t, "nothing drawn")
}

func TestLightPaperDarkensPaleColours(t *testing.T) {
	frame := frameOf(drawq.Space{}, func(b *drawq.Buffer) { b.Line(vec{X: -1}, vec{X: 1}, drawq.White) })
	frame.LineThickness = 4
	for light, want := range map[bool]float64{false: 255, true: 135} {
		picture := drawPNG(t, render.View{Width: 300, Height: 300, Light: light}, frame)
		assert.InDelta(t, want, picture.RGBAAt(150, 151).G, 2)
	}
}

func TestWrongViews(t *testing.T) {
	nan := float32(math.NaN())
	for name, write := range formats {
		assert.NoError(t, write(io.Discard, render.View{Width: 8192, Height: 1}), name)
		for _, c := range []struct {
			view render.View
			want string
		}{
			{render.View{Width: 8193}, "1 to 8192 pixels"},
			{render.View{Height: -1}, "1280×-1"},
			{render.View{Span: -1}, "Span"},
			{render.View{Span: nan}, "Span"},
			{render.View{Eye: vec{X: nan}}, "Eye"},
			{render.View{Target: vec{Z: float32(math.Inf(1))}}, "Target"},
		} {
			var out bytes.Buffer
			assert.ErrorContains(t, write(&out, c.view), c.want, name)
			assert.Zero(t, out.Len())
		}
	}
}

func TestWriteErrorsComeBack(t *testing.T) {
	for name, write := range formats {
		reader, writer := io.Pipe()
		cause := errors.New("disk full")
		reader.CloseWithError(cause)
		assert.ErrorIs(t, write(writer, render.View{Width: 50, Height: 50}), cause, name)
	}
}
