package tape

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Definitions holds what is needed to interpret the streams. Its lists only grow, so an entry's
// number identifies it for the whole recording.
type Definitions struct {
	World     *World              `json:"world,omitempty"`
	Types     []types.Description `json:"types,omitempty"`
	EnumNames []types.EnumName    `json:"enum_names,omitempty"`
	Schemas   []Schema            `json:"schemas,omitempty"`
	Guesses   []spec.Guesses      `json:"guesses,omitempty"`
	Systems   []string            `json:"systems,omitempty"`
	Origins   []Origin            `json:"origins,omitempty"`
	Marks     []Mark              `json:"marks,omitempty"`
	// Costs gains an entry now and then. Only the last matters.
	Costs []Costs `json:"costs,omitempty"`
}

// Costs says what recording has cost the host so far.
type Costs struct {
	// Ticks counts the ticks that were recorded in Time.
	Ticks int64         `json:"ticks"`
	Time  time.Duration `json:"time_ns"`
	Types []TypeCost    `json:"types"`
}

// TypeCost is the size of a component's or a resource's values, with all that they lead to, and its share of the time.
type TypeCost struct {
	Name     string        `json:"name"`
	Resource bool          `json:"resource,omitempty"`
	Bytes    int64         `json:"bytes"`
	Time     time.Duration `json:"time_ns"`
}

// Origin says where a system is in the program's source: at the call that first began it, or in the methods of a type.
type Origin struct {
	System string `json:"system"`
	// File has no folder, which would tell of the machine that built the program.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Package string `json:"package,omitempty"`
	Type    string `json:"type,omitempty"`
}

// SystemName returns the name of a system, or "" if the system is unknown.
func (d *Definitions) SystemName(system System) string {
	if system == 0 || uint64(system) > uint64(len(d.Systems)) {
		return ""
	}
	return d.Systems[system-1]
}

// World holds the facts that stay the same for the whole recording.
type World struct {
	Name string `json:"name"`
	// Platform is the recorder's OS and architecture, and WordBytes is the size of a pointer there.
	Platform  string `json:"platform"`
	WordBytes int    `json:"word_bytes"`
	// EntityType is the full name of the ECS's entity type. The masks select an entity's two parts.
	EntityType     string `json:"entity_type"`
	IndexMask      uint64 `json:"index_mask"`
	GenerationMask uint64 `json:"generation_mask"`
	// Every is the interval between recorded ticks. It is 1 if all ticks are recorded.
	Every int `json:"every"`
	// StartTick is the host's tick number when recording began.
	StartTick int64 `json:"start_tick,omitempty"`
	// EachSystem is set if a moment is recorded after each system.
	EachSystem bool      `json:"each_system"`
	Spec       spec.Spec `json:"declarations"`
	// HasPools is set if the debugger had a pool source.
	HasPools bool `json:"has_pools"`
	// Labels are the user's own.
	Labels map[string]string `json:"labels,omitempty"`
	Build  Build             `json:"build,omitzero"`
	// Numbering is set in a part of a recording. It is the index of the guesses whose UID labels the entities of the
	// whole, which may have been made after the part's last tick.
	Numbering *int `json:"numbering,omitempty"`
	// LacksEarlier is set in a part whose whole has ticks before it.
	LacksEarlier bool `json:"lacks_earlier,omitempty"`
}

// Build says what program made a recording. It has no flags, arguments or environment, which may hold secrets.
type Build struct {
	Package  string `json:"package,omitempty"`
	Module   string `json:"module,omitempty"`
	Version  string `json:"version,omitempty"`
	Commit   string `json:"commit,omitempty"`
	Modified bool   `json:"modified,omitempty"`
	Go       string `json:"go,omitempty"`
}

// Split returns the two parts of an entity's handle.
func (w *World) Split(entity ecs.Handle) (index, generation uint32) {
	return bitField(entity, w.IndexMask), bitField(entity, w.GenerationMask)
}

// bitField returns the bits of a handle that mask selects, shifted down to bit 0.
func bitField(entity ecs.Handle, mask uint64) uint32 {
	return uint32((uint64(entity) & mask) >> (bits.TrailingZeros64(mask) & 63))
}

// Schema lists a world's types, as indices into the Types of the [Definitions]. Components and
// Resources are indexed by ID.
type Schema struct {
	Components []int `json:"components"`
	Resources  []int `json:"resources"`
	Announced  []int `json:"announced"`
	// Relations is the set of relation components. Positioned is the set of components that position
	// functions read.
	Relations  ecs.Mask `json:"relations"`
	Positioned ecs.Mask `json:"positioned"`
	// Pools lists the keys of the rows whose churn each State stores.
	Pools []string `json:"pools,omitempty"`
}

// Extends reports whether s is the same as earlier, except that it may have more types.
func (s *Schema) Extends(earlier *Schema) bool {
	for i, known := range firstIDs(len(earlier.Components)) {
		changedRelations := s.Relations[i] ^ earlier.Relations[i]
		changedPositioned := s.Positioned[i] ^ earlier.Positioned[i]
		if (changedRelations|changedPositioned)&known != 0 {
			return false
		}
	}
	return hasPrefix(s.Components, earlier.Components) && hasPrefix(s.Resources, earlier.Resources)
}

func hasPrefix(list, prefix []int) bool {
	return len(prefix) <= len(list) && slices.Equal(list[:len(prefix)], prefix)
}

// Mark is an event that happened at a tick.
type Mark struct {
	Run  uint32 `json:"run"`
	Tick int64  `json:"tick"`
	Kind string `json:"kind"`
	Text string `json:"text"`
	// System and Stack say where a panic happened, if that is known.
	System string `json:"system,omitempty"`
	Stack  string `json:"stack,omitempty"`
}

// The kinds of mark.
const (
	TripMark  = "trip"
	PanicMark = "panic"
	// GapMark says why nothing was recorded for some time after its tick.
	GapMark = "gap"
	// CloseMark says that the recording has the world as it was when the recorder was closed.
	CloseMark = "close"
	// DoubtMark says that the moments before it may lack changes, and why.
	DoubtMark = "doubt"
)

// Since returns the definitions that were added after earlier, and reports whether there are any.
func (d Definitions) Since(earlier Definitions) (Definitions, bool) {
	added := Definitions{
		Types:     d.Types[len(earlier.Types):],
		EnumNames: d.EnumNames[len(earlier.EnumNames):],
		Schemas:   d.Schemas[len(earlier.Schemas):],
		Guesses:   d.Guesses[len(earlier.Guesses):],
		Systems:   d.Systems[len(earlier.Systems):],
		Origins:   d.Origins[len(earlier.Origins):],
		Marks:     d.Marks[len(earlier.Marks):],
		Costs:     d.Costs[len(earlier.Costs):],
	}
	if earlier.World == nil {
		added.World = d.World
	}
	entries := len(added.Types) + len(added.EnumNames) + len(added.Schemas) +
		len(added.Guesses) + len(added.Systems) + len(added.Origins) + len(added.Marks) + len(added.Costs)
	return added, added.World != nil || entries > 0
}

// Add appends definitions that Since returned.
func (d *Definitions) Add(added Definitions) {
	if d.World == nil {
		d.World = added.World
	}
	d.Types = append(d.Types, added.Types...)
	d.EnumNames = append(d.EnumNames, added.EnumNames...)
	d.Schemas = append(d.Schemas, added.Schemas...)
	d.Guesses = append(d.Guesses, added.Guesses...)
	d.Systems = append(d.Systems, added.Systems...)
	d.Origins = append(d.Origins, added.Origins...)
	d.Marks = append(d.Marks, added.Marks...)
	d.Costs = append(d.Costs, added.Costs...)
}

// maxDeclarations limits each list of declarations, since resolving them takes quadratic time.
const maxDeclarations = 1 << 13

const maxAnnounced = 1024

// Check validates definitions that were read from a file, as far as a [State] relies on them.
func (d *Definitions) Check() error {
	if d.World == nil {
		return errors.New("it does not describe its world")
	}
	declared := &d.World.Spec
	longest := max(len(declared.Rows), len(declared.Layers), len(declared.Enums), len(declared.ExtraPositions))
	if longest > maxDeclarations {
		return fmt.Errorf("its rows, layers, enums or positions are over the limit of %d", maxDeclarations)
	}
	announced, err := checkDeclarations(declared)
	if err != nil {
		return err
	}
	if n := d.World.Numbering; n != nil && (*n < 0 || *n >= len(d.Guesses)) {
		return fmt.Errorf("there are no guesses %d", *n)
	}
	if max(len(d.Systems), len(d.Origins)) > MaxSystems {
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

// checkDeclarations validates the kinds and type numbers in the declarations. It returns how many
// announced types they need.
func checkDeclarations(declared *spec.Spec) (int, error) {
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
		if layer.Drawer.Kind > spec.Typed {
			return 0, fmt.Errorf("layer %.80q is of no known kind", layer.Name)
		}
		needs = append(needs, layer.Drawer.Needs...)
	}
	count := 0
	for _, need := range needs {
		if need < 0 || need >= maxAnnounced {
			return 0, fmt.Errorf("there is no announced type %d", need)
		}
		count = max(count, int(need)+1)
	}
	return count, nil
}
