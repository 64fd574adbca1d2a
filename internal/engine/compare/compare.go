// Package compare tells whether two worlds hold the same entities, and where they differ.
//
//   - To say what to leave out and how to pair entities, fill in [Rules].
//   - To hash a world, use a [Hasher]; to compare two, a [Pair].
//   - To follow one entity or a resource from tick to tick, call [EntityChanges] or [ResourceChanges].
//
// An entity's hash is a sum with one term for every 16 bytes of its components, each term keyed by
// the type's name and the offset. A world's hash is the sum of its entities' scrambled hashes.
// A sum does not depend on order, so rows, tables, component IDs and workers do not affect the
// result, and a column can be added to a block of entities in one tight loop:
//
//	             Position   Health   Target
//	entity 0 ->  term term + term  + hash(UID of the target)  -> scramble -+
//	entity 1 ->  term term + term  + hash(none)               -> scramble -+-> sum
//
// A diff uses the same hashes to find the entities, components and fields that differ, so it is empty
// exactly when the fingerprints agree. The hash guards against accidents, not adversaries.
package compare

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Exclusions is the components and fields that are not compared.
type Exclusions []snapshot.Field

// Exclude resolves the paths of what to leave out. Each must exist in at least one of the worlds.
func Exclude(paths []string, schemas ...*snapshot.Schema) (Exclusions, error) {
	var excluded Exclusions
	for _, path := range paths {
		var failure error
		before := len(excluded)
		for _, schema := range schemas {
			switch f, err := schema.Field(path); {
			case err != nil:
				failure = err
			case strings.Contains(f.Text, "["):
				failure = fmt.Errorf("%s is in one element of a list; name the whole list", f)
			default:
				excluded = append(excluded, f)
			}
		}
		if len(excluded) == before {
			return nil, snapshot.WithAdvice(fmt.Errorf("cannot exclude %.80q: %w", path, failure))
		}
	}
	return excluded, nil
}

// apply returns a component's type with the excluded fields marked as ignored. It returns nil if the
// whole component is excluded.
func (e Exclusions) apply(t *types.Type) *types.Type {
	for _, f := range e {
		if !f.Component.Type.Same(t) {
			continue
		}
		if f.Text == "" {
			return nil
		}
		// The path may not resolve: two recorded types can have the same outline but different nested types.
		if path, err := types.Resolve(t, f.Text); err == nil {
			t = t.Ignoring(path)
		}
	}
	return t
}
