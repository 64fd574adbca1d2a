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
	// Position and UID are field paths, or empty where there is none.
	Position string `json:"position"`
	UID      string `json:"uid"`
	// OtherPositions are for the entities that lack Position. Each uses the first that it has.
	OtherPositions []string `json:"other_positions,omitempty"`
	// Warnings are those about the world as a whole, which frames have too: [drawq.LostDetail] and
	// [drawq.RepeatedUID].
	Warnings []drawq.Warning `json:"warnings,omitempty"`
	// Guesses lists what no option declared. They are made again when the world changes much.
	Guesses []Guess `json:"guesses"`
	// Categories holds the keys, in the order of a frame's categories.
	Categories []string    `json:"categories"`
	Layers     []LayerInfo `json:"layers"`
	Workers    int         `json:"workers"`
	// Kernel is "avx2" or "go".
	Kernel string `json:"kernel"`

	// lackingPosition counts the entities that have no component with a position in it. That takes no
	// scan, and so misses a nil pointer on the way to one, which [Bulk.Unplaced] counts too.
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
		driver := d.reader.Driver
		about := Description{Name: d.name, Space: s.Space, Categories: s.CategoryKeys(), Workers: driver.Workers(), Kernel: driver.Kernels.Name()}
		for p := range s.Position.All() {
			if p == s.Position {
				about.Position = p.Name
			} else {
				about.OtherPositions = append(about.OtherPositions, p.Name)
			}
		}
		about.lackingPosition, about.Warnings = s.Entities-s.Placed(), s.Warnings.AppendTo(nil)
		if s.UID != nil {
			about.UID = s.UID.String()
		}
		for _, layer := range s.Layers {
			about.Layers = append(about.Layers, LayerInfo{layer.Name, layer.Category.Key, layer.On})
		}
		about.addGuesses(d.reader.Guesses().Reasons, len(s.Spec.ExtraPositions))
		return about, nil
	})
	return about
}

func (d *Description) addGuesses(reasons spec.Reasons, declaredExtras int) {
	dimensions := "3"
	if d.Space.Flat {
		dimensions = "2"
	}
	others := Guess{Subject: "other positions"}
	if len(d.OtherPositions) > declaredExtras {
		others.Value, others.Reason = strings.Join(d.OtherPositions[declaredExtras:], ", "), "some entities have no better one"
	}
	for _, g := range []Guess{
		{"position", cmp.Or(d.Position, "none"), reasons.Position},
		others,
		{"UID", cmp.Or(d.UID, "the entity index"), reasons.UID},
		{"dimensions", dimensions, reasons.Dimensions},
		{"up axis", d.Space.Up.String(), reasons.Up},
		{"unit", fmt.Sprintf("%v to a metre", d.Space.Unit), reasons.Unit},
	} {
		if g.Reason != "" {
			d.Guesses = append(d.Guesses, g)
		}
	}
}

// String returns a line on the world, and one for each guess and warning.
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
