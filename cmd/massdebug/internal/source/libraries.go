package source

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/record"
)

// This file has what is known about libraries by their import paths.

const ecsAuthor = "github.com/mlange-42/"

var debuggerModule = path.Dir(reflect.TypeFor[record.SourceLine]().PkgPath())

func isIn(pkg, root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") }

func isECS(pkg string) bool { return isIn(pkg, ecsAuthor+"ark") || isIn(pkg, ecsAuthor+"arche") }

func isScheduler(pkg string) bool {
	return pkg == ecsAuthor+"ark-tools/app" || pkg == ecsAuthor+"arche-model/model"
}

// isDebugger reports whether a package is part of the debugger, and not of one of the simulations in its module.
func isDebugger(pkg string) bool {
	inSimulation := func(folder string) bool { return isIn(pkg, debuggerModule+"/"+folder) }
	simulations := []string{"battle", "bench", "cmd", "examples", "internal/planted", "internal/sim"}
	isTest := strings.HasSuffix(pkg, "_test") || strings.Contains(pkg, "/testdata/")
	return isIn(pkg, debuggerModule) && !isTest && !slices.ContainsFunc(simulations, inSimulation)
}

// isContainer reports whether a standard package moves the program's values about, so that its code must be followed.
func isContainer(pkg string) bool {
	return slices.Contains([]string{"slices", "maps", "sort", "container/heap", "container/list"}, pkg)
}

// onlyReads reports whether a library's function is known to leave its arguments as they are.
func onlyReads(pkg, name string) bool {
	readers := []string{"errors", "log", "maps", "testing", "github.com/stretchr/testify"}
	if isDebugger(pkg) || isScheduler(pkg) || slices.ContainsFunc(readers, func(root string) bool { return isIn(pkg, root) }) {
		return true
	}
	verbs := []string{
		"Print", "Sprint", "Fprint", "Errorf", "Marshal", "Encode", "String", "Load", "Len", "Equal", "DeepEqual", "Cmp",
		"Compare", "Contains", "Index", "Join", "TypeOf",
	}
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(name, verb) })
}
