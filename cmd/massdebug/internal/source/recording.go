package source

import (
	"cmp"
	"os"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/replay"
)

// ReadProgram returns what a recording says about the program that made it.
func ReadProgram(path string) (Program, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Program{}, err
	}
	file, err := mdrec.Open(path)
	if err != nil {
		return Program{}, err
	}
	defer file.Close()
	schema, err := replay.NewestSchema(file)
	if err != nil {
		return Program{}, err
	}
	defined := file.Definitions()
	build := defined.World.Build
	program := Program{
		Package:  build.Package,
		Recorded: info.ModTime(),
		World:    map[string]TypeName{},
		Fields:   map[TypeName][]string{},
		Systems:  map[string]Origin{},
	}
	if !build.Modified {
		program.Commit = build.Commit
	}
	for _, c := range slices.Concat(schema.Components, schema.Resources) {
		program.World[c.Name] = TypeName{c.Type.Package, cmp.Or(c.Type.Name, c.Type.Text)}
	}
	for _, t := range defined.Types {
		// A namesake is declared inside a function, where a package's own names do not lead.
		if t.Name == "" || len(t.Fields) == 0 || t.Namesake != 0 {
			continue
		}
		var names []string
		for _, field := range t.Fields {
			names = append(names, field.Name)
		}
		program.Fields[TypeName{t.Package, t.Name}] = names
	}
	for _, name := range defined.Systems {
		if isSystem(name) {
			program.Systems[name] = Origin{}
		}
	}
	for _, origin := range defined.Origins {
		program.Systems[origin.System] = Origin{File: origin.File, Line: origin.Line, Type: TypeName{origin.Package, origin.Type}}
	}
	return program, nil
}
