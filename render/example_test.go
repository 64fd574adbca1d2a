package render_test

import (
	"bytes"
	"fmt"
	"image/png"
	"log"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/render"
)

func Example() {
	// A frame usually comes from a debugger's DrawWorld.
	var buffer drawq.Buffer
	buffer.Sphere(drawq.Vec3{X: 3, Y: 4, Z: 1}, 1, drawq.Red)
	buffer.Arrow(drawq.Vec3{}, drawq.Vec3{X: 3, Y: 4}, drawq.Yellow)
	frame := buffer.Frame(drawq.Space{Up: drawq.ZUp, Unit: 1})

	var file bytes.Buffer
	view := render.View{Width: 640, Height: 480, Perspective: true, Caption: "tick 42"}
	if err := render.PNG(&file, view, &frame); err != nil {
		log.Fatal(err)
	}

	picture, err := png.Decode(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(picture.Bounds().Size())
	// Output: (640,480)
}
