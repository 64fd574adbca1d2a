package debugcore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/host"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/printable"
)

// Description is how a debugger sees its world.
type Description struct {
	Name  string      `json:"name"`
	Space drawq.Space `json:"space"`
	// Position and UID are field paths, or empty where there is none.
	Position string `json:"position"`
	UID      string `json:"uid"`
	// Guesses lists what no option declared. They are made again when the world changes much.
	Guesses []Guess `json:"guesses"`
	// Categories holds the keys, in the order of a frame's categories.
	Categories []string    `json:"categories"`
	Layers     []LayerInfo `json:"layers"`
	Workers    int         `json:"workers"`
	// Kernel is "avx2" or "go".
	Kernel string `json:"kernel"`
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
	about, _ := read(d, host.Stats, func(s *snapshot.Snapshot) (Description, error) {
		driver := d.reader.Driver
		about := Description{Name: d.name, Space: s.Space, Categories: s.CategoryKeys(), Workers: driver.Workers(), Kernel: driver.Kernels.Name()}
		if s.Position != nil {
			about.Position = s.Position.Name
		}
		if s.UID != nil {
			about.UID = s.UID.String()
		}
		for _, layer := range s.Layers {
			about.Layers = append(about.Layers, LayerInfo{layer.Name, layer.Category.Key, layer.On})
		}
		about.addGuesses(d.reader.Guesses().Reasons)
		return about, nil
	})
	return about
}

func (d *Description) addGuesses(reasons spec.Reasons) {
	dimensions := "3"
	if d.Space.Flat {
		dimensions = "2"
	}
	for _, g := range []Guess{
		{"position", cmp.Or(d.Position, "none"), reasons.Position},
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

// String returns a line on the world, and one for each guess.
func (d Description) String() string {
	lines := []string{fmt.Sprintf("%s: position %s, UID %s, %s, %v to a metre",
		d.Name, cmp.Or(d.Position, "none"), cmp.Or(d.UID, "the entity index"), d.Space.Up, d.Space.Unit)}
	for _, g := range d.Guesses {
		lines = append(lines, fmt.Sprintf("  guessed %s: %s (%s)", g.Subject, g.Value, g.Reason))
	}
	for i, line := range lines {
		lines[i] = printable.Clean(line)
	}
	return strings.Join(lines, "\n")
}
