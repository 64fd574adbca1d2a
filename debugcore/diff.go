package debugcore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Differences is the result of [Diff].
type Differences struct {
	// List is sorted by UID, then by component name, then in the order of the fields. Resources
	// come first. Data of a recursive type comes last in its component. Data that several entities or resources
	// point to is listed once, under the one that is nearest to it.
	List []Difference `json:"list"`
	// Cut reports that there are more differences than List holds.
	Cut bool `json:"cut"`
	// LeftOut names the values that were not compared, because they may not be read (see [WithOpen]),
	// were not recorded, or have no counterpart in the other world's build.
	LeftOut []string `json:"left_out,omitempty"`
	// Locked reports that LeftOut includes data that is beside a lock or may be shared.
	Locked bool `json:"locked,omitempty"`
	// Resources repeats the first difference of each resource that is in List.
	Resources []Difference `json:"resources,omitempty"`
}

// Difference is one value that two worlds disagree on.
type Difference struct {
	// UID identifies the entity. If both worlds have the entity, this is its UID in the first world.
	UID drawq.UID `json:"uid"`
	// Component names the component that differs. It is empty if only one world has the entity.
	Component string `json:"component"`
	// Field is a path such as "Points[2].X", "(target)" for a relation's target, or empty for the
	// whole component. A very long path loses its middle, as in "Next.(…4,976 more).Value", and a
	// difference inside the key of a map has the step "(key)".
	Field string `json:"field"`
	// A and B are the values in the first and the second world. A link is written as "#<UID>", "none"
	// or "dead", or as "entity 5.0" if its target has no UID although others have. If only one world has
	// the value, the other side is "absent". A and B always differ: long texts are shown from just before their
	// first unequal byte, and values that would print alike get their type, bits or hash added.
	A string `json:"a"`
	B string `json:"b"`
	// Name is the entity's value of [Comparison.PairBy], in quotes if it is text.
	Name string `json:"name,omitempty"`
	// Entity is text such as "entity 5.0" if the entity has no UID although others have. UID is then its index.
	Entity string `json:"entity,omitempty"`
	// Resource reports that Component names a resource. The UID then means nothing.
	Resource bool `json:"resource,omitempty"`
	// Edit is "put in" for an element of a slice that only the second world has, and "taken out" for one that only
	// the first has. Field has its index in that world. The later elements have shifted, and are not listed for that.
	Edit string `json:"edit,omitempty"`
}

// String returns text such as "#42 Health.Current: 10 != 9.5", or "resource Weather.Wind: 2 != 3".
func (d Difference) String() string {
	owner := strings.TrimSpace(cmp.Or(d.Entity, "#"+d.UID.String()) + " " + d.Name)
	if d.Resource {
		owner = "resource"
	}
	label := strings.TrimSpace(owner + " " + types.Join(d.Component, d.Field))
	text := label + ": " + d.A + " != " + d.B
	if d.Edit != "" {
		text += " (" + d.Edit + ")"
	}
	return text
}

// String returns a line for each difference, and says what was left out.
func (d Differences) String() string {
	var lines []string
	for _, difference := range d.List {
		lines = append(lines, difference.String())
	}
	if d.Cut {
		lines = append(lines, "and more")
	}
	if len(lines) == 0 {
		lines = []string{"no differences"}
	}
	if len(d.LeftOut) > 0 {
		lines = append(lines, "not compared: "+strings.Join(d.LeftOut, "; "))
	}
	return strings.Join(lines, "\n")
}

// Diff returns the first limit differences between two worlds. It compares the same values that
// [Debugger.Fingerprint] hashes. It pairs entities by UID, or by index if they have no UID, and pairs
// components by Go type; see [WithComparison] for other ways. The calling goroutine must own both
// worlds.
//
// If either world is a recorded tick, types and fields are matched by name. A field that only one world has is named in
// LeftOut, but a component or resource that only one has is a difference. A live world that declares no UID goes by the
// recording's.
//
// Diff sorts both worlds, which is slow. To check every tick, compare fingerprints, and call Diff
// only once they differ. Diff takes up to 64 bytes for each pair of entities while it runs, and more
// for each pointer if it has to find the owners of shared data.
func Diff(a, b *Debugger, limit int, exclude ...string) (Differences, error) {
	if a == nil || b == nil {
		return Differences{}, nil
	}
	if limit < 0 {
		return Differences{}, fmt.Errorf("the limit of a diff is %d; it must be 0 or more", limit)
	}
	return read(a, loop.Search, func(inA *snapshot.Snapshot) (Differences, error) {
		if a.attachment == b.attachment {
			return diff(a, a, inA, inA, limit, exclude)
		}
		return read(b, loop.Search, func(inB *snapshot.Snapshot) (Differences, error) {
			return diff(a, b, inA, inB, limit, exclude)
		})
	})
}

func diff(a, b *Debugger, inA, inB *snapshot.Snapshot, limit int, exclude []string) (Differences, error) {
	how, errHow := a.loop.Comparison().With(b.loop.Comparison())
	excluded, errExclude := compare.Exclude(exclude, inA.Schema, inB.Schema)
	rulesA, errA := a.workspace.Rules(how, excluded)
	rulesB, errB := b.workspace.Rules(how, excluded)
	if err := cmp.Or(errHow, errExclude, errA, errB, loop.UnknownToBoth(rulesA, rulesB)); err != nil {
		return Differences{}, exportError(err)
	}
	worldA := compare.World{Snapshot: compare.WithUIDOf(inA, inB), Driver: a.workspace.Driver}
	worldB := compare.World{Snapshot: compare.WithUIDOf(inB, inA), Driver: b.workspace.Driver}
	pair := compare.NewPair(worldA, worldB, rulesA.Rules, rulesB.Rules)
	result, err := pair.Diff(worldA, worldB, limit)

	// Give the results their public types.
	public := func(d compare.Difference) Difference { return Difference(d) }
	differences := Differences{
		List:    convert(result.List, public),
		Cut:     result.Truncated,
		LeftOut: append(result.Omitted.Texts(), pair.Unmatched()...),
		Locked:  result.Omitted.Has(omit.Locked),
	}
	for i, found := range differences.List {
		if found.Resource && (i == 0 || found.Component != differences.List[i-1].Component) {
			differences.Resources = append(differences.Resources, found)
		}
	}
	return differences, err
}
