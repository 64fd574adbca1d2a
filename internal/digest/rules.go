// Package digest tells whether two worlds hold the same entities, and where they part.
//
//   - To say what to leave out, call [NewRules].
//   - To hash a world, use a [Hasher]; to compare two, call [Diff].
//
// An entity's hash is a sum with one term for every 16 bytes of its components, each term keyed by
// the type's name and the offset. A world's hash is the sum of its entities' scrambled hashes.
// Sums do not care about order, so neither rows, tables, component IDs nor workers show in the
// result, and a column can be added to a block of entities in one tight loop:
//
//	             Position   Health   Target
//	entity 0 ->  term term + term  + hash(UID of the target)  -> scramble -+
//	entity 1 ->  term term + term  + hash(none)               -> scramble -+-> sum
//
// Diff asks the same hashes which entities, components and fields differ, so it finds nothing
// exactly when the fingerprints agree. The hash guards against accidents, not adversaries.
package digest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/view"
)

// Rules says which parts of each type are compared. It is safe for concurrent use.
type Rules struct {
	handles  []reflect.Type
	excluded map[reflect.Type][]string // routes in a component; "" is all of it

	mutex      sync.Mutex
	byType     map[reflect.Type]*layout
	components map[reflect.Type]*layout
	unfinished []*layout
}

// NewRules leaves out some components or fields. Each must exist in at least one of the worlds.
func NewRules(exclude []string, worlds ...*view.World) (*Rules, error) {
	r := &Rules{excluded: map[reflect.Type][]string{}, byType: map[reflect.Type]*layout{}, components: map[reflect.Type]*layout{}}
	for _, world := range worlds {
		r.handles = append(r.handles, world.Schema.HandleType())
	}
	for _, path := range exclude {
		var failure error
		found := false
		for _, world := range worlds {
			switch f, err := world.Schema.Field(path); {
			case err != nil:
				failure = err
			case strings.Contains(f.Route(), "["):
				failure = fmt.Errorf("%s is in one element of a list; name the whole list", f)
			default:
				r.excluded[f.Fragment.Type], found = append(r.excluded[f.Fragment.Type], f.Route()), true
			}
		}
		if !found {
			return nil, fmt.Errorf("cannot exclude %.80q: %w", path, failure)
		}
	}
	return r, nil
}

// component returns the layout of a component, or nil if it is left out.
func (r *Rules) component(t reflect.Type) *layout {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	l, known := r.components[t]
	if !known && !slices.Contains(r.excluded[t], "") {
		l = r.describe(t, "", r.excluded[t])
		r.components[t] = l
		r.finish()
	}
	return l
}

// dynamic returns the layout of a type that was found in an interface.
func (r *Rules) dynamic(t reflect.Type) *layout {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	defer r.finish()
	return r.describe(t, "", nil)
}

// finish flattens layouts only when all are described, since types may refer to each other.
func (r *Rules) finish() {
	for _, l := range r.unfinished {
		l.flatten()
	}
	r.unfinished = nil
}

// describe shares layouts by type, except on the way down to an excluded field.
func (r *Rules) describe(t reflect.Type, route string, excluded []string) *layout {
	if !slices.ContainsFunc(excluded, func(e string) bool { return route == "" || strings.HasPrefix(e, route+".") }) {
		excluded = nil
	}
	if l := r.byType[t]; l != nil && excluded == nil {
		return l
	}
	l := &layout{typ: t, size: t.Size(), form: r.formOf(t), seed: hashText(typeName(t))}
	if r.unfinished = append(r.unfinished, l); excluded == nil {
		r.byType[t] = l
	}
	switch l.form {
	case structForm:
		for f := range t.Fields() {
			if inner := field.Join(route, f.Name); f.Name != "_" && !field.IsGuarded(t, f) && !slices.Contains(excluded, inner) {
				l.members = append(l.members, member{f.Name, f.Offset, r.describe(f.Type, inner, excluded)})
			}
		}
	case pointerForm:
		l.elem = r.describe(t.Elem(), route, excluded)
	case arrayForm, sliceForm:
		l.elem = r.describe(t.Elem(), "", nil)
	case mapForm:
		l.key, l.elem = r.describe(t.Key(), "", nil), r.describe(t.Elem(), "", nil)
	}
	return l
}

// The worlds, masks and IDs of these packages show row order and the order of registration.
var ecsPackages = []string{"github.com/mlange-42/arche/ecs", "github.com/mlange-42/ark/ecs"}

var formOfKind = map[reflect.Kind]form{
	reflect.Struct: structForm, reflect.Array: arrayForm, reflect.Slice: sliceForm, reflect.Map: mapForm,
	reflect.Pointer: pointerForm, reflect.Interface: interfaceForm, reflect.String: stringForm,
	reflect.Func: addressForm, reflect.Chan: addressForm, reflect.UnsafePointer: addressForm,
}

func (r *Rules) formOf(t reflect.Type) form {
	switch {
	case slices.Contains(r.handles, t):
		return handleForm
	case t == reflect.TypeFor[time.Time]():
		return timeForm
	case slices.Contains(ecsPackages, t.PkgPath()) || field.IsOpaque(t):
		return ignoredForm
	}
	return formOfKind[t.Kind()]
}

func typeName(t reflect.Type) string { return t.PkgPath() + " " + t.String() }
