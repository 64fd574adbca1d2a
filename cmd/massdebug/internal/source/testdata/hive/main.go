// Hive uses arche-model, with two systems of one name.
package main

import (
	"os"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/system"

	"github.com/massdebug/massdebug/cmd/massdebug/internal/source/testdata/hive/bees"
	"github.com/massdebug/massdebug/cmd/massdebug/internal/source/testdata/hive/wasps"
	"github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/record"
)

func main() {
	m := model.New()
	m.AddUISystem(&modeldebug.System{Record: &record.Options{Path: os.Args[1], EachSystem: true}})
	m.AddSystem(&bees.Feed{})
	m.AddSystem(wasps.Feed{})
	m.AddSystem(&system.FixedTermination{Steps: 5})
	m.Run()
}
