package field

import (
	"reflect"
	"slices"
	"sync"
)

// The inspector prints every resource unasked, and a resource can lead anywhere: to a server, or
// back to the debugger. So can a component. Reading a map that another goroutine writes ends the
// process, so whatever walks a whole value stops where IsOpaque and IsGuarded say.

var (
	opaquePackages = []string{"sync", "context", "os", "net", "net/http", "reflect", "testing"}
	opaqueTypes    = []string{
		"github.com/mlange-42/arche/ecs.World",
		"github.com/mlange-42/ark/ecs.World",
		"github.com/massdebug/massdebug/debugcore.Debugger",
		"github.com/massdebug/massdebug/debugcore.Registry",
		"github.com/massdebug/massdebug/panel.Handler",
		"github.com/massdebug/massdebug/panel.Server",
	}
)

// IsOpaque reports whether a type is machinery, which holds nothing of the simulation's state.
func IsOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Struct &&
		(slices.Contains(opaquePackages, t.PkgPath()) || slices.Contains(opaqueTypes, t.PkgPath()+"."+t.Name()))
}

// IsGuarded reports whether a struct's field leads to memory that a lock beside it says other
// goroutines use.
func IsGuarded(owner reflect.Type, f reflect.StructField) bool {
	return !isSelfContained(f.Type) && !IsOpaque(pointee(f.Type)) && hasLock(owner)
}

func hasLock(t reflect.Type) bool {
	for f := range t.Fields() {
		if inner := pointee(f.Type); inner == reflect.TypeFor[sync.Mutex]() || inner == reflect.TypeFor[sync.RWMutex]() {
			return true
		}
	}
	return false
}

// isSelfContained reports whether a type leads to no other memory, so that the worst a race can
// do to a reader is to show it a stale number.
func isSelfContained(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.String:
		return false
	case reflect.Array:
		return isSelfContained(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isSelfContained(f.Type) {
				return false
			}
		}
	}
	return true
}
