package debugcore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type (
	Position struct{ X, Y float64 }
	Guard    struct {
		Sight float32
		Mode  uint8
	}
)

func guards(n int) *arche.World {
	world := arche.NewWorld()
	mapper := generic.NewMap2[Position, Guard](&world)
	for i := range n {
		mapper.NewWith(&Position{X: float64(i), Y: 5}, &Guard{Sight: 8, Mode: uint8(i % 4 / 3)})
	}
	return &world
}

func Example() {
	d, err := debugcore.Attach(guards(1000))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	_ = debugcore.WriteStats(os.Stdout, d.CollectStats(nil))
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	frame, _ := d.DrawWorld(settings)
	fmt.Println(frame.Categories[0].Drawn, "of", frame.Categories[0].Total, "drawn")
	// Output:
	// Name      Total  Active  Pooled  Hosted  PoolSize  FromPool  Fresh
	// All        1000    1000       0       —         —         —      —
	// Position   1000    1000       0       —         —         —      —
	// Guard      1000    1000       0       —         —         —      —
	// 200 of 1000 drawn
}

func ExampleWithLayers() {
	d, err := debugcore.Attach(guards(4),
		debugcore.WithCategories(debugcore.Category{Key: "Guard", With: []string{"Guard"}}),
		debugcore.WithLayers(
			debugcore.Layer{Name: "Sight", Category: "Guard", Draw: debugcore.Circle("Guard.Sight", drawq.Green), Off: true},
			debugcore.Layer{Name: "Alarm", Category: "Guard", Draw: debugcore.Draw1(func(p *debugcore.Pen, g *Guard) {
				if g.Mode == 1 {
					p.Sphere(p.Position(), 2, drawq.Red)
				}
			})},
		))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	frame, _ := d.DrawWorld(settings)
	for _, item := range frame.Items {
		fmt.Println(item.UID(), item.Shape, item.Pos)
	}
	// Output: 4 Sphere {3 5 0}
}

func ExampleDebugger_DrawTextOverlays() {
	d, err := debugcore.Attach(guards(4), debugcore.WithEnum("Guard.Mode", "Patrol", "Alarm"))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	settings := debugcore.DefaultOverlaySettings()
	settings.Enable = true
	settings.Overlays = []debugcore.Overlay{{Category: "All", Fragment: "Guard", Property: "Mode"}}
	frame, _ := d.DrawTextOverlays(settings)
	for _, item := range frame.Items {
		fmt.Printf("%s\n", frame.Text(&item))
	}
	// Output:
	// #1 Patrol
	// #2 Patrol
	// #3 Patrol
	// #4 Alarm
}

func ExampleWithStates() {
	d, err := debugcore.Attach(guards(1000),
		debugcore.WithCategories(debugcore.Category{Key: "Guard", With: []string{"Guard"}}),
		debugcore.WithStates(debugcore.EnumStates("Guard", "Guard.Mode", "Patrol", "Alarm")...))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	for _, row := range d.CollectStats(nil) {
		fmt.Println(row.Key, row.Active)
	}
	// Output:
	// Guard 1000
	// Guard.Patrol 750
	// Guard.Alarm 250
}

func ExampleWithOpen() {
	type Bank struct {
		sync.Mutex
		Accounts map[string]int
	}
	world := arche.NewWorld()
	arche.AddResource(&world, &Bank{Accounts: map[string]int{"Ada": 5}})

	printBank := func(options ...debugcore.Option) {
		d, err := debugcore.Attach(&world, options...)
		if err != nil {
			log.Fatal(err)
		}
		defer d.Close()
		bank, _ := d.Show("Bank", 10)
		fmt.Println(bank)
	}
	printBank()
	printBank(debugcore.WithOpen(Bank{}))
	// Output:
	// Bank: {Mutex:<sync.Mutex> Accounts:<behind a lock>}
	// Bank: {Mutex:<sync.Mutex> Accounts:{"Ada":5}}
}

func ExampleDebugger_Show() {
	d, err := debugcore.Attach(guards(4))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	shown, _ := d.Show("#4", 100, "Guard.Mode", "Guard.Sight * 2")
	fmt.Println(shown)
	// Output:
	// #4 (entity 4.0) at (3, 5, 0)
	//   Guard.Mode: 1
	//   Guard.Sight * 2: 16
}

func ExampleDebugger_Do() {
	d, err := debugcore.Attach(guards(1000))
	if err != nil {
		log.Fatal(err)
	}

	go func() { // such as an HTTP handler
		defer d.Close()
		var found debugcore.Matches
		_ = d.Do(context.Background(), func(viewer *debugcore.Debugger) {
			found, _ = viewer.Find("Guard.Mode == 1", 0)
		})
		fmt.Println(found.Matched, "guards are alarmed")
	}()

	for { // the simulation's loop
		select {
		case <-d.Done():
			return
		case <-time.After(time.Millisecond):
			d.Tick()
		}
	}
	// Output: 250 guards are alarmed
}
