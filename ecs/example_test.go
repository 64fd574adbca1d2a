package ecs_test

import (
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/ecs"
)

func Example() {
	type Mass struct{ Kilos float64 }
	world := arche.NewWorld()
	id := arche.ComponentID[Mass](&world)
	for _, kilos := range []float64{1.5, 2.5} {
		(*Mass)(world.Get(world.NewEntity(id), id)).Kilos = kilos
	}

	storage := ecs.FromArche(&world)
	size := storage.Components()[0].Type.Size()
	for i, table := range storage.Tables(nil) {
		column := ecs.Column{Base: storage.Column(i, 0), Stride: size}
		for row := range table.Len {
			fmt.Println(*(*Mass)(column.At(row)))
		}
	}
	// Output:
	// {1.5}
	// {2.5}
}

func ExampleAppendChunks() {
	const table, length, size = 0, 10, 4
	for _, chunk := range ecs.AppendChunks(nil, table, length, size) {
		fmt.Println(chunk.Start, chunk.End)
	}
	// Output:
	// 0 4
	// 4 8
	// 8 10
}
