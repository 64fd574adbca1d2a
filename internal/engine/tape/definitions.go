package tape

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Definitions is what gives the streams their meaning. Its lists only grow, so an entry goes by its
// number.
type Definitions struct {
	World     *World              `json:"world,omitempty"`
	Types     []types.Description `json:"types,omitempty"`
	EnumNames []types.EnumName    `json:"enum_names,omitempty"`
	Schemas   []Schema            `json:"schemas,omitempty"`
	Guesses   []spec.Guesses      `json:"guesses,omitempty"`
	Systems   []string            `json:"systems,omitempty"`
	Marks     []Mark              `json:"marks,omitempty"`
}

// SystemName returns "" for one that is not known.
func (d *Definitions) SystemName(system System) string {
	if system == 0 || uint64(system) > uint64(len(d.Systems)) {
		return ""
	}
	return d.Systems[system-1]
}

// World is what holds for the whole recording.
type World struct {
	Name string `json:"name"`
	// Platform is the recorder's system and architecture, and WordBytes the size of a pointer there.
	Platform  string `json:"platform"`
	WordBytes int    `json:"word_bytes"`
	// EntityType is the full name of the ECS's entity value. The masks select its two parts.
	EntityType     string `json:"entity_type"`
	IndexMask      uint64 `json:"index_mask"`
	GenerationMask uint64 `json:"generation_mask"`
	// Every is how many ticks lie between two that are recorded.
	Every int `json:"every"`
	// EachSystem says that there is a moment after each system.
	EachSystem bool      `json:"each_system"`
	Spec       spec.Spec `json:"declarations"`
	// HasPools says that there was a pool source.
	HasPools bool `json:"has_pools"`
}

// Split returns the two parts of a handle.
func (w *World) Split(entity ecs.Handle) (index, generation uint32) {
	field := func(mask uint64) uint32 { return uint32(uint64(entity) & mask >> (bits.TrailingZeros64(mask) & 63)) }
	return field(w.IndexMask), field(w.GenerationMask)
}

// Schema lists a world's types, each by its number among the Types. Components and resources go by
// their ID.
type Schema struct {
	Components []int `json:"components"`
	Resources  []int `json:"resources"`
	Announced  []int `json:"announced"`
	// Relations is the components that are relations, and Positioned those that functions took
	// positions from.
	Relations  ecs.Mask `json:"relations"`
	Positioned ecs.Mask `json:"positioned"`
	// Pools lists the rows whose churn is in each State.
	Pools []string `json:"pools,omitempty"`
}

// Extends reports whether a schema is an earlier one with more types.
func (s *Schema) Extends(earlier *Schema) bool {
	begins := func(list, start []int) bool { return len(start) <= len(list) && slices.Equal(list[:len(start)], start) }
	for i, known := range firstIDs(len(earlier.Components)) {
		if ((s.Relations[i]^earlier.Relations[i])|(s.Positioned[i]^earlier.Positioned[i]))&known != 0 {
			return false
		}
	}
	return begins(s.Components, earlier.Components) && begins(s.Resources, earlier.Resources)
}

// Mark is something that happened at a tick.
type Mark struct {
	Run  uint32 `json:"run"`
	Tick int64  `json:"tick"`
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// The kinds of mark.
const (
	TripMark  = "trip"
	PanicMark = "panic"
)

// Since returns what has been added to some earlier definitions, and whether there is any.
func (d Definitions) Since(earlier Definitions) (Definitions, bool) {
	added := Definitions{
		Types: d.Types[len(earlier.Types):], EnumNames: d.EnumNames[len(earlier.EnumNames):],
		Schemas: d.Schemas[len(earlier.Schemas):], Guesses: d.Guesses[len(earlier.Guesses):],
		Systems: d.Systems[len(earlier.Systems):], Marks: d.Marks[len(earlier.Marks):],
	}
	if earlier.World == nil {
		added.World = d.World
	}
	return added, added.World != nil || len(added.Types)+len(added.EnumNames)+len(added.Schemas)+len(added.Guesses)+len(added.Systems)+len(added.Marks) > 0
}

// Add is the reverse of Since.
func (d *Definitions) Add(added Definitions) {
	if d.World == nil {
		d.World = added.World
	}
	d.Types, d.EnumNames = append(d.Types, added.Types...), append(d.EnumNames, added.EnumNames...)
	d.Schemas, d.Guesses = append(d.Schemas, added.Schemas...), append(d.Guesses, added.Guesses...)
	d.Systems, d.Marks = append(d.Systems, added.Systems...), append(d.Marks, added.Marks...)
}

// maxDeclarations bounds each list of declarations, since resolving them takes quadratic time.
const maxDeclarations = 1 << 13

const maxAnnounced = 1024

// Check returns what is wrong with definitions from a file, as far as a [State] relies on them.
func (d *Definitions) Check() error {
	if d.World == nil {
		return errors.New("it does not describe its world")
	}
	declared := &d.World.Spec
	if max(len(declared.Rows), len(declared.Layers), len(declared.Enums), len(declared.ExtraPositions)) > maxDeclarations {
		return fmt.Errorf("its rows, layers, enums or positions are over the limit of %d", maxDeclarations)
	}
	announced, err := announcedIn(declared)
	if err != nil {
		return err
	}
	if len(d.Systems) > MaxSystems {
		return fmt.Errorf("it is over the limit of %d systems", MaxSystems)
	}
	for _, s := range d.Schemas {
		if len(s.Components) > 256 || len(s.Resources) > 256 || len(s.Announced) > maxAnnounced {
			return errors.New("it is over the limit of 256 components, 256 resources or 1,024 announced types")
		}
		if announced > len(s.Announced) {
			return fmt.Errorf("there is no announced type %d", announced-1)
		}
		for _, number := range slices.Concat(s.Components, s.Resources, s.Announced) {
			if number < 0 || number >= len(d.Types) {
				return fmt.Errorf("there is no type %d", number)
			}
		}
	}
	_, err = types.Load(d.Types, d.EnumNames, types.Recorded{WordBytes: d.World.WordBytes})
	return err
}

// announcedIn checks the numbers in declarations, and returns how many announced types they need.
func announcedIn(declared *spec.Spec) (count int, err error) {
	for _, row := range declared.Rows {
		if row.Kind > spec.ObjectPoolRow || row.Condition.Test > spec.HasFlags {
			return 0, fmt.Errorf("row %.80q is of no known kind", row.Key)
		}
	}
	var needs []spec.Announced
	for _, position := range declared.Positions() {
		if position.Computed {
			needs = append(needs, position.From)
		}
	}
	for _, layer := range declared.Layers {
		if needs = append(needs, layer.Drawer.Needs...); layer.Drawer.Kind > spec.Typed {
			return 0, fmt.Errorf("layer %.80q is of no known kind", layer.Name)
		}
	}
	for _, need := range needs {
		if need < 0 || need >= maxAnnounced {
			return 0, fmt.Errorf("there is no announced type %d", need)
		}
		count = max(count, int(need)+1)
	}
	return count, nil
}
