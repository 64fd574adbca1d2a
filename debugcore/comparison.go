package debugcore

import (
	"strings"

	"github.com/massdebug/massdebug/internal/engine/loop"
)

// Comparison says what [Debugger.Fingerprint] and [Diff] compare. The zero value compares all
// resources, and all entities, paired by UID or else by index.
//
// Setting Skip or PairBy implies that the two worlds assign entity indices differently. An entity
// that has neither a UID nor the PairBy field is then paired with an entity that has equal values,
// whatever its index. If none is exactly equal, it is paired by index. A link to it counts only as alive.
type Comparison struct {
	// Resources has no effect.
	//
	// Deprecated: resources are always compared. To leave one out, exclude it by name.
	Resources bool
	// Skip is a search for the entities to leave out, such as "has(Spark)". Only one of the two
	// worlds needs to have the types that it names. It cannot use the previous tick, a total over the
	// entities, a named entity or what an interface holds. A test of a type that a world lacks is false there.
	// Shared data whose owner is skipped is listed under another entity or resource that leads to it.
	Skip string
	// PairBy is the path of a text or number field, such as "Net.Name", that identifies entities in
	// place of their UID. A link is then compared by the value of this field in its target. An entity without
	// the field goes by its UID. The UID's field is still compared, so exclude it if it follows the order
	// of spawning.
	PairBy string
	// Tolerance, such as 1e-6, makes [Diff] allow for rounding. Two floats a and b then count as equal if
	// |a-b| <= Tolerance * max(1, |a|, |b|). A NaN equals any NaN and no number, and an infinity only itself.
	// With 0, floats are compared bit for bit, as they always are in a fingerprint. It must be below 1.
	// Integers, times, the keys of maps and what entities are paired by stay exact.
	Tolerance float64
}

// WithComparison sets what fingerprints and diffs compare. Give it to both worlds, or their
// fingerprints will differ. For [Diff], it is enough that one of the worlds has it.
func WithComparison(how Comparison) Option {
	return option(func(c *config) {
		c.comparison = loop.Comparison{
			Skip:      strings.TrimSpace(how.Skip),
			PairBy:    strings.TrimSpace(how.PairBy),
			Tolerance: how.Tolerance,
		}
	})
}
