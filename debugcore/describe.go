package debugcore

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/field"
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
	return look(d, func() Description {
		w := d.world
		about := Description{
			Name: d.name, Space: w.Space, Categories: categoryKeys(w),
			Workers: w.Pool.Workers(), Kernel: w.Kernels.Name(),
		}
		if w.Position != nil {
			about.Position = w.Position.Name
		}
		if w.UID != nil {
			about.UID = w.UID.Field.String()
		}
		for _, layer := range d.vocab.layers {
			layer.Category = w.Categories[layer.category].Key
			about.Layers = append(about.Layers, layer.LayerInfo)
		}
		about.Guesses = d.guesses.list(about)
		return about
	})
}

// look runs a pass that has no error to return: where it cannot run, the result is empty.
func look[T any](d *Debugger, read func() T) (result T) {
	if d == nil || d.begin(phaseStats) != nil {
		return result
	}
	defer d.end(new(error))
	return read()
}

// String returns a line on the world, and one for each guess.
func (d Description) String() string {
	lines := []string{fmt.Sprintf("%s: position %s, UID %s, %s, %v to a metre",
		d.Name, cmp.Or(d.Position, "none"), cmp.Or(d.UID, "the entity index"), d.Space.Up, d.Space.Unit)}
	for _, g := range d.Guesses {
		lines = append(lines, fmt.Sprintf("  guessed %s: %s (%s)", g.Subject, g.Value, g.Reason))
	}
	for i, line := range lines {
		lines[i] = field.Clean(line)
	}
	return strings.Join(lines, "\n")
}
