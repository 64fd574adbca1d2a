// Flock adds the debugger to a 2D Arche simulation that was written without it.
//
//	go run ./examples/flock -png flock.png
//	go run ./examples/flock -serve 127.0.0.1:8080
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/render"
)

// vocabulary describes the simulation to the debugger. It is optional: without it, the stats have a row
// for each component, and each entity is drawn as a marker.
var vocabulary = debugcore.Options(
	debugcore.WithUpAxis(drawq.YDown),
	debugcore.WithCategories(
		debugcore.Category{Key: "Birds", With: []string{"Bird"}},
		debugcore.Category{Key: "Hawks", With: []string{"Hawk"}},
	),
	debugcore.WithStates(debugcore.EnumStates("Birds", "Bird.Mood", "Calm", "Fleeing")...),
	debugcore.WithLayers(
		debugcore.Layer{Name: "Heading", Category: "Birds", Draw: debugcore.Arrow("Velocity", 6, drawq.Cyan)},
		debugcore.Layer{Name: "Reach", Category: "Hawks", Draw: debugcore.Circle("Hawk.Reach", drawq.Red)},
		debugcore.Layer{Name: "Prey", Category: "Hawks", Draw: debugcore.Link("Hawk.Prey", drawq.Orange)},
	),
)

func main() {
	addr := flag.String("serve", "", "serve the panel at this `address` until stopped")
	picture := flag.String("png", "", "write the last frame to this `file`")
	flag.Parse()
	if err := run(os.Stdout, *addr, *picture); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, addr, picture string) error {
	sky := newFlock(5000)
	d, err := debugcore.Attach(&sky.world, vocabulary)
	if err != nil {
		return err
	}
	defer d.Close()

	if addr != "" {
		server, err := panel.Serve(d, addr)
		if err != nil {
			return err
		}
		defer server.Close()
		fmt.Fprintln(out, server.URL())
		for range time.Tick(time.Second / 60) {
			sky.step()
			d.Tick()
		}
	}

	for range 100 {
		sky.step()
	}
	if picture != "" {
		if err := writePicture(d, picture); err != nil {
			return err
		}
	}
	return debugcore.WriteStats(out, d.CollectStats(nil))
}

func writePicture(d *debugcore.Debugger, path string) error {
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	settings.MaxCountPerCategory = 1000
	frame, err := d.DrawWorld(settings)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = render.PNG(file, render.View{Caption: "flock"}, &frame)
	return errors.Join(err, file.Close())
}
