package types

import (
	"reflect"
	"slices"
)

// This file decides what a walk may read. A component or a resource can point anywhere: to a texture
// that a library's thread is drawing, to a server, or back to the debugger. Reading a map while
// another goroutine writes it is a fatal error that recover cannot catch. So a walk reads the
// program's own data, and leaves out anything that looks shared:
//
//	closed      a type that the user closed
//	machinery   a world, a server, a lock
//	locked      fields that refer to other memory, in a struct that has a lock
//	shared      maps, at any depth below a struct with another sign of sharing; see sharing.go
//	private     the private fields of a library's object
//
// A library's struct counts as an object if its private fields hold a pointer, a map, an interface
// or a channel. If they hold only numbers, strings and lists of those, the struct counts as a plain
// value, such as a UUID or a matrix, and is read.

// Rule says whose data a walk reads.
type Rule struct {
	// Modules lists the modules that count as the program's own.
	Modules Modules
	// Inside an Open type, nothing is left out for being locked, shared or private. A Closed type is
	// not read at all, even by a path that names it.
	Open, Closed []reflect.Type
}

// The reasons for leaving something out. For machinery, the reason is the name of the type.
const (
	Closed  = "closed"
	Locked  = "behind a lock"
	Shared  = "possibly shared"
	Private = "private"
)

var (
	machineryPackages = []string{"sync", "context", "os", "net", "net/http", "reflect", "testing"}
	machineryTypes    = []string{
		"github.com/mlange-42/arche/ecs.World",
		"github.com/mlange-42/ark/ecs.World",
		"github.com/massdebug/massdebug.Session",
		"github.com/massdebug/massdebug/debugcore.Debugger",
		"github.com/massdebug/massdebug/debugcore.Registry",
		"github.com/massdebug/massdebug/panel.Handler",
		"github.com/massdebug/massdebug/panel.Server",
		"github.com/massdebug/massdebug/record.Recorder",
		"github.com/massdebug/massdebug/record.Recording",
		"github.com/massdebug/massdebug/modeldebug.System",
		"github.com/massdebug/massdebug/appdebug.System",
	}
	// The masks and IDs of these packages show only the order in which types were registered.
	ecsPackages = []string{"github.com/mlange-42/arche/ecs", "github.com/mlange-42/ark/ecs"}

	// The types of these packages are plain values or random generators, although they hold pointers.
	// So a library's struct that points to such a type can still count as a plain value.
	valuePackages = []string{"math/big", "math/rand", "math/rand/v2", "golang.org/x/exp/rand", "net/netip", "unique"}
	// The types of these packages start no goroutine, and hold only what the program has put in them.
	containerPackages = []string{"container/list", "container/ring", "strings", "errors", "fmt"}
)

// apply decides whether a type is read, and fills in its Members. If open is set, the type is inside
// an Open type.
func (r *Rule) apply(t *Type, open bool) {
	if t.Role != Ordinary {
		return
	}
	if isMachinery(t) {
		t.Role = LeftOut
		t.Reason = t.Text
		return
	}
	t.Ignored = slices.Contains(ecsPackages, t.Package)
	locked := !open && hasLock(t.goType)
	object := !open && r.isLibraryObject(t)
	for _, f := range t.Fields {
		switch {
		case isFiller(f):
			continue
		case isMachinery(f.Type):
			// The type is left out under its own name, which tells the user more than "private".
		case object && r.isPrivateToLibrary(f) && !promotesExported(f):
			f.Type = leftOut(f.Type, Private)
		case locked && hasReferences(f.Type) && !isMachinery(f.Type.pointee()):
			f.Type = leftOut(f.Type, Locked)
		}
		t.Members = append(t.Members, f)
	}
}

// isLibraryObject reports whether a struct has a library's private field that may be shared.
func (r *Rule) isLibraryObject(t *Type) bool {
	return slices.ContainsFunc(t.Fields, func(f Field) bool {
		return f.Name != "_" && r.isPrivateToLibrary(f) && mayBeShared(f.Type, nil)
	})
}

// isFiller reports whether a field is padding, or a marker such as that of a relation.
func isFiller(f Field) bool { return f.Name == "_" || f.Embedded && f.Type.Size == 0 }

func leftOut(t *Type, reason string) *Type {
	return &Type{Role: LeftOut, Size: t.Size, Text: t.Text, Reason: reason, Actual: t}
}

// actual returns the type that t stands in for, or else t.
func (t *Type) actual() *Type {
	for t.Actual != nil {
		t = t.Actual
	}
	return t
}

// isPrivateToLibrary reports whether a field is private to a library that we know nothing about.
func (r *Rule) isPrivateToLibrary(f Field) bool {
	pkg := f.PrivateTo
	if pkg == "" || r.Modules.Has(pkg) {
		return false
	}
	return !slices.Contains(valuePackages, pkg) && !slices.Contains(containerPackages, pkg)
}

// promotesExported reports whether a field is an embedded struct that gives its owner public fields.
func promotesExported(f Field) bool {
	return f.Embedded && slices.ContainsFunc(f.Type.Fields, func(inner Field) bool {
		return inner.PrivateTo == "" || promotesExported(inner)
	})
}

// mayBeShared reports whether a value holds anything that goroutines could share or synchronize on.
// outer lists the enclosing list types, and stops the recursion for a type that contains itself.
func mayBeShared(t *Type, outer []*Type) bool {
	t = t.actual()
	switch {
	case t.Role == Entity || t.Role == Time:
		return false
	case slices.Contains(valuePackages, t.pointee().Package) || slices.Contains(outer, t):
		return false
	case t.Package == "sync" || t.Package == "sync/atomic":
		return true
	}
	switch t.Kind {
	case reflect.Pointer, reflect.Map, reflect.Interface, reflect.Chan, reflect.UnsafePointer:
		return true
	case reflect.Array, reflect.Slice:
		return mayBeShared(t.Elem, append(outer, t))
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Name != "_" && mayBeShared(f.Type, outer) })
}

// isMachinery reports whether a type is infrastructure that holds none of the simulation's state.
func isMachinery(t *Type) bool {
	return t.Kind == reflect.Struct &&
		(slices.Contains(machineryPackages, t.Package) || slices.Contains(machineryTypes, t.Package+"."+t.Name))
}

// hasReferences reports whether a value refers to other memory. Without references, the worst that a
// data race can do is to show the reader a stale number.
func hasReferences(t *Type) bool {
	t = t.actual()
	switch t.Kind {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.String:
		return true
	case reflect.Array:
		return hasReferences(t.Elem)
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return hasReferences(f.Type) })
}
