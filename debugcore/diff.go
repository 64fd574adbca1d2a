package debugcore

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/host"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Differences is the result of [Diff].
type Differences struct {
	// List is sorted by UID, then by component name, then in the order of the fields.
	List []Difference `json:"list"`
	// Cut reports that there are more.
	Cut bool `json:"cut"`
	// LeftOut says what was not compared since it may not be read; see [WithOpen].
	LeftOut []string `json:"left_out,omitempty"`
}

// Difference is one value that two worlds disagree on.
type Difference struct {
	UID drawq.UID `json:"uid"`
	// Component is empty where only one world has the entity.
	Component string `json:"component"`
	// Field is a path such as "Points[2].X", "(target)" for a relation's target, or empty for the
	// whole component.
	Field string `json:"field"`
	// A and B are the values in each world. A link reads "#<UID>", "none" or "dead"; what only one
	// world has is "absent" in the other.
	A string `json:"a"`
	B string `json:"b"`
}

// String returns text such as "#42 Health.Current: 10 != 9.5".
func (d Difference) String() string {
	subject := strings.TrimSpace("#" + d.UID.String() + " " + types.Join(d.Component, d.Field))
	return subject + ": " + d.A + " != " + d.B
}

// String returns a line for each difference, and one for what was left out.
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

// Diff returns the first limit differences between two worlds, comparing what
// [Debugger.Fingerprint] hashes. It pairs entities by UID, or by index where they have none, and
// components by Go type. The calling goroutine must own both worlds.
//
// Diff sorts both worlds, so on every tick compare fingerprints, and call it once they differ.
func Diff(a, b *Debugger, limit int, exclude ...string) (Differences, error) {
	if a == nil || b == nil {
		return Differences{}, nil
	}
	if limit < 0 {
		return Differences{}, fmt.Errorf("the limit of a diff is %d; it must be 0 or more", limit)
	}
	return read(a, host.Search, func(inA *snapshot.Snapshot) (Differences, error) {
		diff := func(inB *snapshot.Snapshot) (Differences, error) {
			excluded, err := compare.Exclude(exclude, inA.Schema, inB.Schema)
			if err != nil {
				return Differences{}, err
			}
			result, err := compare.Diff(
				compare.World{Snapshot: inA, Driver: a.reader.Driver}, compare.World{Snapshot: inB, Driver: b.reader.Driver}, excluded, limit)
			return Differences{convert(result.List, func(d compare.Difference) Difference { return Difference(d) }), result.Cut, result.LeftOut}, err
		}
		if a.attachment == b.attachment {
			return diff(inA)
		}
		return read(b, host.Search, diff)
	})
}
