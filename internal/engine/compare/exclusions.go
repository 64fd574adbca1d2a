package compare

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Exclusions is the components and fields that are not compared.
type Exclusions []exclusion

// An exclusion is a field of one component or resource, or a field of a struct wherever that occurs.
type exclusion struct {
	component *snapshot.Component // nil for a field of a struct
	structure string              // the struct's full name
	path      string              // empty for a whole component
}

// Exclude resolves the paths of what to leave out. Each must exist in at least one of the worlds. A path starts
// with a component or a resource, or else with a struct that one of those leads to.
func Exclude(paths []string, schemas ...*snapshot.Schema) (Exclusions, error) {
	var excluded Exclusions
	for _, path := range paths {
		var failure error
		before := len(excluded)
		for _, schema := range schemas {
			found, err := excludeIn(schema, path)
			if err != nil {
				failure = err
			}
			excluded = append(excluded, found...)
		}
		if len(excluded) == before {
			return nil, snapshot.WithAdvice(usage.Errorf("cannot exclude %.80q: %w", path, failure))
		}
	}
	return excluded, nil
}

func excludeIn(schema *snapshot.Schema, path string) (Exclusions, error) {
	f, err := schema.Field(path)
	if errors.Is(err, snapshot.ErrNotRegistered) {
		return excludeByType(schema, path, err)
	}
	if err != nil {
		return nil, err
	}
	if strings.Contains(f.Text, "[") {
		return nil, fmt.Errorf("%s is in one element of a list; name the whole list", f)
	}
	return Exclusions{{component: f.Component, path: f.Text}}, nil
}

// excludeByType resolves a path such as "World.Profile" or "box2d.World.Profile" in each struct of that name.
// It returns the error unknown if there is no such struct.
func excludeByType(schema *snapshot.Schema, path string, unknown error) (Exclusions, error) {
	path = strings.TrimSpace(path)
	var found Exclusions
	failure := unknown
	for _, t := range namedStructs(schema) {
		inside, isInStruct := cutTypeName(path, t)
		if !isInStruct {
			continue
		}
		field, err := types.Resolve(t, inside)
		switch {
		case err != nil:
			failure = err
		case !field.Direct() || strings.Contains(field.Text, "["):
			failure = fmt.Errorf("%s leads out of %s or into a list; start with the type that has the field", inside, t)
		default:
			found = append(found, exclusion{structure: t.FullName(), path: field.Text})
		}
	}
	if len(found) == 0 {
		return nil, failure
	}
	return found, nil
}

// cutTypeName returns what follows a type's name and a dot in a path. The name may have its package, and needs no
// type arguments.
func cutTypeName(path string, t *types.Type) (rest string, found bool) {
	for _, name := range [...]string{t.Text, t.Name} {
		generic, _, _ := strings.Cut(name, "[")
		prefix := generic + "."
		if len(path) > len(prefix) && strings.EqualFold(path[:len(prefix)], prefix) {
			return path[len(prefix):], true
		}
	}
	return "", false
}

// namedStructs lists the named structs that a schema's types lead to. Only a recording knows those in interfaces.
func namedStructs(schema *snapshot.Schema) []*types.Type {
	var queue, structs []*types.Type
	for _, c := range slices.Concat(schema.Components, schema.Resources) {
		queue = append(queue, c.Type)
	}
	if len(queue) > 0 {
		queue = append(queue, queue[0].RecordedWith()...)
	}
	seen := map[*types.Type]bool{nil: true}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] || t.Role != types.Ordinary {
			continue
		}
		seen[t] = true
		if t.Kind == reflect.Struct && t.Name != "" {
			structs = append(structs, t)
		}
		queue = append(queue, t.Elem, t.Key)
		for _, m := range t.Members {
			queue = append(queue, m.Type)
		}
	}
	return structs
}

// ignorer applies the exclusions by type. It is nil if there are none.
func (e Exclusions) ignorer() *types.Ignorer {
	paths := map[string][]string{}
	for _, x := range e {
		if x.component == nil && !slices.Contains(paths[x.structure], x.path) {
			paths[x.structure] = append(paths[x.structure], x.path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return types.NewIgnorer(paths)
}

// apply returns a component's type with its own excluded fields marked as ignored. It returns nil if the
// whole component is excluded.
func (e Exclusions) apply(t *types.Type) *types.Type {
	for _, x := range e {
		if x.component == nil || !x.component.Type.Same(t) {
			continue
		}
		if x.path == "" {
			return nil
		}
		// The path may not resolve: two recorded types can have the same outline but different nested types.
		if path, err := types.Resolve(t, x.path); err == nil {
			t = t.Ignoring(path)
		}
	}
	return t
}

// mayBeShared reports whether a field is excluded by a path to data that others may lead to as well.
func (e Exclusions) mayBeShared() bool {
	return slices.ContainsFunc(e, func(x exclusion) bool {
		if x.component == nil || x.path == "" {
			return false
		}
		path, err := types.Resolve(x.component.Type, x.path)
		return x.component.Resource || (err == nil && !path.Direct())
	})
}
