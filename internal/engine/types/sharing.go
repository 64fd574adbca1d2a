package types

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file looks for signs that other goroutines use a struct. It goes by Go types, so a sign counts
// even if its own type is closed or not recorded.

var (
	lockerType    = reflect.TypeFor[sync.Locker]()
	lockNames     = []string{"Mutex", "RWMutex", "Cond", "Locker"} // in package sync
	namedLikeLock = regexp.MustCompile(`^lock|Lock|^mu$|Mu$|[mM]utex|[gG]uard`)
)

// hasLock reports whether t is a struct with a field that can only be there to guard the others.
func hasLock(t reflect.Type) bool {
	return anyField(t, func(f reflect.StructField) bool { return holdsOnlyLocks(f.Type, nil) })
}

// holdsOnlyLocks reports whether a type holds locks and nothing else, as a padded mutex or a list of mutexes
// does. outer lists the enclosing types, and stops the recursion for a type that contains itself.
func holdsOnlyLocks(t reflect.Type, outer []reflect.Type) bool {
	if t.Size() == 0 || slices.Contains(outer, t) {
		return false
	}
	if t.PkgPath() == "sync" {
		return slices.Contains(lockNames, t.Name())
	}
	outer = append(outer, t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Array, reflect.Slice:
		return holdsOnlyLocks(t.Elem(), outer)
	case reflect.Struct:
		locks := 0
		for f := range t.Fields() {
			if holdsOnlyLocks(f.Type, outer) {
				locks++
			} else if f.Name != "_" && f.Type.Size() > 0 {
				return false
			}
		}
		return locks > 0
	}
	return false
}

// hasSignOfSharing reports whether t is a struct with a field by which goroutines work together.
func hasSignOfSharing(t reflect.Type) bool { return signFinder{t: true}.inFields(t) }

// signFinder holds the structs and the references that it has looked into.
type signFinder map[reflect.Type]bool

func (seen signFinder) inFields(t reflect.Type) bool {
	return anyField(t, func(f reflect.StructField) bool {
		return seen.in(f.Type, f.Anonymous || namedLikeLock.MatchString(f.Name))
	})
}

// in reports whether a field's type is or holds a sign.
//
// A struct with data of its own, such as a logger or a cache, usually has its lock for that data. So it is no
// sign if it has a lock or lies behind a reference, unless it serves its owner: it is embedded, or is named
// like a lock.
func (seen signFinder) in(t reflect.Type, servesOwner bool) bool {
	if t.Size() == 0 || slices.Contains(machineryTypes, t.PkgPath()+"."+t.Name()) {
		return false
	}
	if t.Kind() == reflect.Chan || isForGoroutines(t) {
		return true
	}
	switch t.Kind() {
	case reflect.Array:
		return seen.in(t.Elem(), servesOwner)
	case reflect.Pointer, reflect.Slice, reflect.Map:
		servesOwner = servesOwner || namedLikeLock.MatchString(t.Elem().Name())
		if !servesOwner && hasOwnData(t.Elem()) {
			return false
		}
		return seen.visit(t) && seen.in(t.Elem(), servesOwner)
	case reflect.Struct:
		servesOwner = servesOwner || namedLikeLock.MatchString(t.Name())
		if !servesOwner && hasLock(t) && hasOwnData(t) {
			return false
		}
		return seen.visit(t) && seen.inFields(t)
	}
	return t.Implements(lockerType) || reflect.PointerTo(t).Implements(lockerType) // such as a spin lock
}

// visit marks a type, and reports whether it is new.
func (seen signFinder) visit(t reflect.Type) bool {
	isNew := !seen[t]
	seen[t] = true
	return isNew
}

// isForGoroutines reports whether a type is from a package whose job is to synchronize goroutines.
func isForGoroutines(t reflect.Type) bool {
	pkg := t.PkgPath()
	return pkg == "sync" || pkg == "sync/atomic" || pkg == "context" || strings.HasPrefix(pkg, "golang.org/x/sync/")
}

// hasOwnData reports whether t is a struct that refers to more than locks and the like.
func hasOwnData(t reflect.Type) bool {
	return !isForGoroutines(t) && anyField(t, func(f reflect.StructField) bool { return refersToData(f.Type) })
}

func refersToData(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return refersToData(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return !holdsOnlyLocks(t, nil) && t.Elem().Kind() != reflect.Chan && !isForGoroutines(t.Elem())
	case reflect.Interface, reflect.String:
		return !isForGoroutines(t)
	}
	return hasOwnData(t)
}

// mayLeadToMap reports whether a map or an interface can be reached from a type. It skips the types in seen.
func mayLeadToMap(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Map, reflect.Interface:
		return true
	case reflect.Pointer, reflect.Array, reflect.Slice:
		return mayLeadToMap(t.Elem(), seen)
	}
	return anyField(t, func(f reflect.StructField) bool { return mayLeadToMap(f.Type, seen) })
}

// anyField reports whether t is a struct with a field that passes a test.
func anyField(t reflect.Type, test func(reflect.StructField) bool) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	for f := range t.Fields() {
		if test(f) {
			return true
		}
	}
	return false
}
