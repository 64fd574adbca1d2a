package debugcore

import (
	"strings"

	"github.com/massdebug/massdebug/internal/engine/loop"
)

// Comparison says what [Debugger.Fingerprint] and [Diff] compare. The zero value compares all
// entities, paired by UID or else by index, and no resources.
//
// With Skip or PairBy the two worlds are taken to number their entities differently. One that has
// neither a UID nor the PairBy field is then paired with an equal one, whatever its index.
type Comparison struct {
	// Resources compares the resources too, such as the state of a random source. The schedulers of
	// arche-model and ark-tools hold wall-clock times, and are always left out.
	Resources bool
	// Skip is a search for the entities to leave out, such as "has(Spark)". Only one of the two
	// worlds needs to have the types that it names.
	Skip string
	// PairBy is a field of text or numbers, such as "Net.Name", that tells entities apart in place of
	// their UID. A link then counts as that field of its target.
	PairBy string
}

// WithComparison sets what fingerprints and diffs compare. Give it to both worlds, or their
// fingerprints will differ; [Diff] follows it if either has it.
func WithComparison(how Comparison) Option {
	return option(func(c *config) {
		c.comparison = loop.Comparison{Resources: how.Resources, Skip: strings.TrimSpace(how.Skip), PairBy: strings.TrimSpace(how.PairBy)}
	})
}
