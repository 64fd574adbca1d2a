package types

import (
	"go/token"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Modules is a sorted list of the module paths that count as the program's own. The main module and
// the others in its Go workspace always count, and need not be listed.
type Modules []string

// OwnModules returns the modules that define some packages, such as the packages of a world's
// components. These count as the program's own because a model may itself be a library. The ECS's
// packages are skipped.
func OwnModules(packages []string) Modules {
	var own Modules
	for _, pkg := range packages {
		module := build().moduleOf(pkg)
		if module != "" && !slices.Contains(ecsPackages, pkg) && !slices.Contains(build().main, module) {
			own = append(own, module)
		}
	}
	slices.Sort(own)
	return slices.Compact(own)
}

// IsOpaqueValue reports whether t is an exported struct that holds only unexported numbers. Such a
// component is a library's matrix or colour, so it does not make that library the program's own.
func IsOpaqueValue(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.Size() == 0 || !token.IsExported(t.Name()) {
		return false
	}
	for f := range t.Fields() {
		kind := f.Type.Kind()
		if kind == reflect.Array {
			kind = f.Type.Elem().Kind()
		}
		if f.IsExported() || kind > reflect.Complex128 {
			return false
		}
	}
	return true
}

// Has reports whether a package is the program's own.
func (m Modules) Has(pkg string) bool {
	module := build().moduleOf(pkg)
	return slices.Contains(m, module) || slices.Contains(build().main, module)
}

// buildModules lists the modules that the program was built from.
type buildModules struct {
	all []string
	// main lists the modules under development: the main module, or all modules of a Go workspace.
	main []string
}

var build = sync.OnceValue(func() buildModules {
	// These two are the package paths of a main package, and of files named on the command line.
	b := buildModules{main: []string{"main", "command-line-arguments"}}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(slices.Clone(info.Deps), &info.Main) {
			b.all = append(b.all, module.Path)
			underDevelopment := module == &info.Main || module.Version == "(devel)"
			if module.Path != "" && underDevelopment {
				b.main = append(b.main, module.Path)
			}
		}
	}
	b.all = append(b.all, b.main...)
	return b
})

// moduleOf returns the module that contains a package, or "" for the standard library. It guesses if the
// module is not listed: a test binary lists no dependencies or, for a main package, none that only its tests import.
func (b buildModules) moduleOf(pkg string) string {
	pkg = strings.TrimSuffix(pkg, "_test")
	module := "" // the longest match so far
	for _, path := range b.all {
		if len(path) > len(module) && strings.HasPrefix(pkg+"/", path+"/") {
			module = path
		}
	}
	if module == "" && !isStandardLibrary(pkg) {
		return likelyModule(pkg)
	}
	return module
}

// sharedSites lists the domains whose module paths include an owner.
var sharedSites = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"}

// likelyModule guesses a package's module from the usual naming: "domain/name", or "domain/owner/name"
// on a shared site.
func likelyModule(pkg string) string {
	parts := strings.Split(pkg, "/")
	length := 2
	if slices.Contains(sharedSites, parts[0]) {
		length = 3
	} else if !strings.Contains(parts[0], ".") {
		length = 1
	}
	return strings.Join(parts[:min(length, len(parts))], "/")
}
