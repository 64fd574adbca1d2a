package types

import (
	"reflect"
	"slices"
)

// This file is the one rule for what a walk may read. A resource can lead anywhere: to a server,
// or back to the debugger. So can a component. And reading a map that another goroutine writes
// ends the process, beyond any recover.

var (
	machineryPackages = []string{"sync", "context", "os", "net", "net/http", "reflect", "testing"}
	machineryTypes    = []string{
		"github.com/mlange-42/arche/ecs.World",
		"github.com/mlange-42/ark/ecs.World",
		"github.com/massdebug/massdebug/debugcore.Debugger",
		"github.com/massdebug/massdebug/debugcore.Registry",
		"github.com/massdebug/massdebug/panel.Handler",
		"github.com/massdebug/massdebug/panel.Server",
	}
	// The masks and IDs of these packages show only the order in which types were registered.
	ecsPackages = []string{"github.com/mlange-42/arche/ecs", "github.com/mlange-42/ark/ecs"}
)

// applyRule decides whether a type is read, and which of its fields are.
func applyRule(t *Type) {
	if t.Role != Ordinary {
		return
	}
	if isMachinery(t) {
		t.Role, t.Reason = LeftOut, t.Text
		return
	}
	t.Ignored = slices.Contains(ecsPackages, t.Package)
	locked := slices.ContainsFunc(t.Fields, isLock)
	for _, f := range t.Fields {
		if f.Name == "_" || f.Embedded && f.Type.Size == 0 {
			continue // padding, or a marker such as that of a relation
		}
		if locked && leadsElsewhere(f.Type) && !isMachinery(f.Type.pointee()) {
			f.Type = leftOut(f.Type, "behind a lock")
		}
		t.Members = append(t.Members, f)
	}
}

func leftOut(t *Type, reason string) *Type {
	return &Type{Role: LeftOut, Size: t.Size, Text: t.Text, Reason: reason, Hidden: t}
}

// isMachinery reports whether a type holds nothing of the simulation's state.
func isMachinery(t *Type) bool {
	return t.Kind == reflect.Struct &&
		(slices.Contains(machineryPackages, t.Package) || slices.Contains(machineryTypes, t.Package+"."+t.Name))
}

// isLock reports whether a field says that other goroutines use the fields beside it.
func isLock(f Field) bool {
	t := f.Type.pointee()
	return t.Package == "sync" && (t.Name == "Mutex" || t.Name == "RWMutex")
}

// leadsElsewhere reports whether a value refers to other memory. If not, the worst that a race
// can do to a reader is to show it a stale number.
func leadsElsewhere(t *Type) bool {
	switch t.Kind {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.String:
		return true
	case reflect.Array:
		return leadsElsewhere(t.Elem)
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return leadsElsewhere(f.Type) })
}
