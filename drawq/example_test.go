package drawq_test

import (
	"fmt"

	"github.com/massdebug/massdebug/drawq"
)

func Example() {
	var b drawq.Buffer
	b.Begin(drawq.IntUID(7), 0, 1)
	b.Arrow(drawq.Vec3{}, drawq.Vec3{X: 10}, drawq.Red)
	b.Text(drawq.Vec3{Z: 2}, "scout", drawq.Yellow)
	frame := b.Frame(drawq.Space{Unit: 1})

	for _, item := range frame.Items {
		fmt.Printf("#%s %s: %d lines, text %q\n", item.UID(), item.Shape, len(item.AppendOutline(nil, frame.Space)), frame.Text(&item))
	}
	// Output:
	// #7 Arrow: 3 lines, text ""
	// #7 String: 0 lines, text "scout"
}
