package loop

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/stats"
)

// maxCached is how many compiled searches a workspace keeps.
const maxCached = 64

// Compiled caches everything that a workspace has compiled from one schema. Each method compiles its
// result on first use, so that a repeated pass allocates nothing.
type Compiled struct {
	schema *snapshot.Schema
	config *Config
	// vocabulary is the workspace's, and outlasts the schema.
	vocabulary *search.Vocabulary

	programs map[programKey]*search.Program
	layers   *frame.Layers
	overlays *frame.Overlays
	counter  *stats.Counter
	hasher   *compare.Hasher
	excluded []string // what the hasher leaves out
}

type programKey struct {
	text  string
	known spec.Known // the types that the names in text refer to
	use   search.Use
}

// compile returns a program, which must be prepared before each pass that uses it.
func (c *Compiled) compile(key programKey) (*search.Program, error) {
	return cached(&c.programs, key, func() (*search.Program, error) {
		program, err := key.use.Compile(c.schema.AsOf(key.known), key.text, c.config.Workers)
		if err == nil {
			program.UseVocabulary(c.vocabulary)
		}
		return program, err
	})
}

// cached returns the cache's value for a key, and compiles it if it is missing. A full cache is emptied.
func cached[K comparable, V any](cache *map[K]*V, key K, compile func() (*V, error)) (*V, error) {
	if value := (*cache)[key]; value != nil {
		return value, nil
	}
	value, err := compile()
	if err != nil {
		return nil, err
	}
	if *cache == nil || len(*cache) == maxCached {
		*cache = map[K]*V{}
	}
	(*cache)[key] = value
	return value, nil
}

// Layers returns the declared layers.
func (c *Compiled) Layers() *frame.Layers {
	if c.layers == nil {
		c.layers = frame.NewLayers(c.schema, c.config.TypedLayers)
	}
	return c.layers
}

// Overlays returns the layers that draw the given overlay rows.
func (c *Compiled) Overlays(rows []frame.Overlay) *frame.Overlays {
	if c.overlays == nil || !slices.Equal(c.overlays.Rows, rows) {
		c.overlays = frame.NewOverlays(c.schema, slices.Clone(rows))
	}
	return c.overlays
}

// Counter returns the counter for the declared rows.
func (c *Compiled) Counter() *stats.Counter {
	if c.counter == nil {
		c.counter = stats.NewCounter(c.schema, c.config.Workers, c.config.Reference)
	}
	return c.counter
}

// Hasher returns a hasher that follows the loop's Comparison, and leaves out the components and fields
// that exclude names.
func (c *Compiled) Hasher(exclude []string) (*compare.Hasher, error) {
	if c.hasher != nil && slices.Equal(c.excluded, exclude) {
		return c.hasher, nil
	}
	excluded, err := compare.Exclude(exclude, c.schema)
	if err != nil {
		return nil, err
	}
	rules, err := c.Rules(c.config.Comparison, excluded)
	if err != nil {
		return nil, err
	}
	if rules.unknownPairBy != nil {
		return nil, snapshot.WithAdvice(rules.unknownPairBy)
	}
	c.hasher = compare.NewHasher(c.schema, rules.Rules, c.config.Workers)
	c.excluded = slices.Clone(exclude)
	return c.hasher, nil
}
