package main

import (
	"testing"

	"example.com/colony"
	"example.com/colony/parts"
	"github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
)

func TestTheModelIsRead(t *testing.T) {
	world := new(ecs.NewWorld())
	world.NewEntity(ecs.ComponentID[parts.Ant](world))
	ecs.AddResource(world, colony.NewNest())
	d, err := debugcore.Attach(world)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	resources, err := d.Resources()
	if err != nil {
		t.Fatal(err)
	}
	t.Log(resources[0].Name, resources[0].Text)
}
