package debugcore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Description is how a debugger sees its world.
type Description struct {
	Name  string      `json:"name"`
	Space drawq.Space `json:"space"`
	// Position and UID are field paths. Each is empty if the world has no such field.
	Position string `json:"position"`
	UID      string `json:"uid"`
	// OtherPositions are the paths for entities that lack Position. An entity uses the first one that
	// it has.
	OtherPositions []string `json:"other_positions,omitempty"`
	// Warnings holds the warnings about the world as a whole, [drawq.LostDetail] and
	// [drawq.RepeatedUID]. Frames carry them too. They come from a sample, which in a world of over 512
	// entities is taken once in 64 calls.
	Warnings []drawq.Warning `json:"warnings,omitempty"`
	// Guesses lists what the debugger guessed because no option declared it. The debugger guesses
	// again when the world gains a kind of component, doubles its entities, becomes eight times wider or
	// narrower, or has its IDs assigned, and when half of the guessed UID's values are repeats. Otherwise a
	// guess is kept, so that markers do not jump. A field that may not be read is never guessed.
	Guesses []Guess `json:"guesses"`
	// Categories holds the category keys, in the same order as a frame's categories.
	Categories []string    `json:"categories"`
	Layers     []LayerInfo `json:"layers"`
	Workers    int         `json:"workers"`
	// Kernel is "avx2", "neon" or "go".
	Kernel string `json:"kernel"`

	// lackingPosition counts the entities that have no position component. It is computed without a
	// scan, so unlike [Bulk.Unplaced] it misses entities with a nil pointer on the path to the position.
	lackingPosition int
}

// Guess is one thing that the debugger worked out for itself.
type Guess struct {
	Subject string `json:"subject"`
	Value   string `json:"value"`
	Reason  string `json:"reason"`
}

// LayerInfo is a layer's name, its category's key, and whether it is on by default.
type LayerInfo struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	On       bool   `json:"on"`
}

// Describe says how the debugger sees its world, and what it guessed.
func (d *Debugger) Describe() Description {
	about, _ := read(d, loop.Stats, func(s *snapshot.Snapshot) (Description, error) {
		driver := d.workspace.Driver
		about := Description{
			Name:       d.name,
			Space:      s.Space,
			Categories: s.CategoryKeys(),
			Workers:    driver.Workers(),
			Kernel:     driver.Kernels.Name(),
		}
		for p := range s.Position.All() {
			if p == s.Position {
				about.Position = p.Name
			} else {
				about.OtherPositions = append(about.OtherPositions, p.Name)
			}
		}
		about.lackingPosition = s.Entities - s.Placed()
		about.Warnings = s.Warnings.AppendTo(nil)
		if s.UID != nil {
			about.UID = s.UID.String()
		}
		for _, layer := range s.Layers {
			about.Layers = append(about.Layers, LayerInfo{Name: layer.Name, Category: layer.Category.Key, On: layer.On})
		}
		about.addGuesses(d.workspace.Guesses().Reasons, len(s.Spec.ExtraPositions))
		return about, nil
	})
	return about
}

// addGuesses lists the settings that were guessed, which are those that have a reason. The first
// declaredExtras of OtherPositions were declared, and the rest were guessed.
func (d *Description) addGuesses(reasons spec.Reasons, declaredExtras int) {
	dimensions := "3"
	if d.Space.Flat {
		dimensions = "2"
	}
	others := Guess{Subject: "other positions"}
	if len(d.OtherPositions) > declaredExtras {
		others.Value = strings.Join(d.OtherPositions[declaredExtras:], ", ")
		others.Reason = "some entities have no better one"
	}
	settings := []Guess{
		{Subject: "position", Value: cmp.Or(d.Position, "none"), Reason: reasons.Position},
		others,
		{Subject: "UID", Value: cmp.Or(d.UID, "the entity index"), Reason: reasons.UID},
		{Subject: "dimensions", Value: dimensions, Reason: reasons.Dimensions},
		{Subject: "up axis", Value: d.Space.Up.String(), Reason: reasons.Up},
		{Subject: "unit", Value: fmt.Sprintf("%v to a metre", d.Space.Unit), Reason: reasons.Unit},
	}
	for _, g := range settings {
		if g.Reason != "" {
			d.Guesses = append(d.Guesses, g)
		}
	}
}

// String returns a line that describes the world, and a line for each guess and warning.
func (d Description) String() string {
	positions := strings.Join(append([]string{d.Position}, d.OtherPositions...), " or ")
	lines := []string{fmt.Sprintf("%s: position %s, UID %s, %s, %v to a metre",
		d.Name, cmp.Or(positions, "none"), cmp.Or(d.UID, "the entity index"), d.Space.Up, d.Space.Unit)}
	if o := d.Space.Origin; o != [3]float64{} {
		lines[0] += fmt.Sprintf(", measured from (%.15g, %.15g, %.15g)", o[0], o[1], o[2])
	}
	if d.Position != "" && d.lackingPosition > 0 {
		lines = append(lines, "  entities with no position component: "+human.Count(d.lackingPosition))
	}
	for _, w := range d.Warnings {
		lines = append(lines, "  warning: "+w.String())
	}
	for _, g := range d.Guesses {
		lines = append(lines, fmt.Sprintf("  guessed %s: %s (%s)", g.Subject, g.Value, g.Reason))
	}
	for i, line := range lines {
		lines[i] = printable.Clean(line)
	}
	return strings.Join(lines, "\n")
}
