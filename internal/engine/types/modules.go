package types

import (
	"go/token"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Modules is a sorted list of module paths, besides those of the program that is being worked on.
type Modules []string

// OwnModules returns the modules that define some packages, such as those of a world's components:
// a model may itself be a library. The ECS is never among them.
func OwnModules(packages []string) Modules {
	var own Modules
	for _, pkg := range packages {
		if module := build().moduleOf(pkg); module != "" && !slices.Contains(ecsPackages, pkg) {
			own = append(own, module)
		}
	}
	slices.Sort(own)
	return slices.Compact(own)
}

// IsOpaqueValue reports whether a type is exported, and holds only numbers that are not. Such a
// component is a library's matrix or colour, and no sign that the library is the program's model.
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

// buildModules is the modules that the program was built from.
type buildModules struct {
	all []string
	// main is those that are being worked on: the main module, or those of a workspace.
	main []string
	// complete is false where the build does not list its dependencies, as in a test.
	complete bool
}

var build = sync.OnceValue(func() buildModules {
	// The first two are the paths of a main package, and of files named on the command line.
	b := buildModules{main: []string{"main", "command-line-arguments"}}
	if info, ok := debug.ReadBuildInfo(); ok {
		b.complete = len(info.Deps) > 0
		for _, module := range append(slices.Clone(info.Deps), &info.Main) {
			if b.all = append(b.all, module.Path); module.Path != "" && (module == &info.Main || module.Version == "(devel)") {
				b.main = append(b.main, module.Path)
			}
		}
	}
	b.all = append(b.all, b.main...)
	return b
})

// moduleOf returns "" for the standard library.
func (b buildModules) moduleOf(pkg string) (module string) {
	pkg = strings.TrimSuffix(pkg, "_test")
	for _, path := range b.all {
		if len(path) > len(module) && strings.HasPrefix(pkg+"/", path+"/") {
			module = path
		}
	}
	if module == "" && !b.complete {
		return likelyModule(pkg)
	}
	return module
}

// likelyModule goes by how modules are usually named: "host/name", or "host/owner/name" on a site
// that many share. A path without a host may be the standard library's, which does no harm: only
// the part of it that defines a component is then taken for the program's own.
func likelyModule(pkg string) string {
	parts := strings.Split(pkg, "/")
	length := 2
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "golang.org"}, parts[0]) {
		length = 3
	} else if !strings.Contains(parts[0], ".") {
		length = 1
	}
	return strings.Join(parts[:min(length, len(parts))], "/")
}
