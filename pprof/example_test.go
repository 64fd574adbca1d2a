package pprof_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/pprof"
)

type Position struct{ X, Y float32 }

func Example() {
	dir, err := os.MkdirTemp("", "profiles")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	pprof.PauseHeapProfile()
	world := arche.NewWorld()
	world.Batch().New(1000, arche.ComponentID[Position](&world))
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Panic(err)
	}
	defer d.Close()

	capture, err := pprof.Start(pprof.Files{
		CPU:  filepath.Join(dir, "cpu.pprof"),
		Heap: filepath.Join(dir, "heap.pprof"),
	})
	if err != nil {
		log.Panic(err)
	}
	var rows []debugcore.Row
	for range 100 {
		capture.Do("tick", func() { /* step the simulation */ })
		capture.Do(pprof.Stats, func() { rows = d.CollectStats(rows[:0]) })
	}
	if err := capture.Stop(); err != nil {
		log.Panic(err)
	}

	written, _ := os.ReadDir(dir)
	for _, file := range written {
		fmt.Println(file.Name())
	}
	// Output:
	// cpu.pprof
	// heap.pprof
}
