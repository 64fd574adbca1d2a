package loadgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/internal/sim"
)

// settings is what every frame of a run draws.
type settings struct {
	draw     debugcore.DrawSettings
	overlays debugcore.OverlaySettings
}

func (c *Config) attach(s *sim.Sim, options ...debugcore.Option) (*debugcore.Debugger, error) {
	options = append(options, s.Options(), debugcore.WithName(c.Scene), c.options())
	return debugcore.Attach(s.World(), options...)
}

// options returns the debugger options that apply to both a live world and a recording.
func (c *Config) options() debugcore.Option {
	options := []debugcore.Option{debugcore.WithWorkers(c.Workers)}
	if c.Kernel == "go" {
		options = append(options, debugcore.WithPortableKernels())
	}
	if c.Pipeline == "reference" {
		options = append(options, debugcore.WithReferencePipeline())
	}
	if c.Language == "zh" {
		options = append(options, battle.Chinese())
	}
	return debugcore.Options(options...)
}

func (c *Config) settings(world debugcore.Description) (settings, error) {
	layers, err := parseLayers(c.Layers, world.Layers)
	if err != nil {
		return settings{}, err
	}
	rank, rankField, err := parseRank(c.Rank)
	if err != nil {
		return settings{}, err
	}
	overlays, err := parseWatches(c.Watch)
	if err != nil {
		return settings{}, err
	}
	camera := drawq.Camera{Position: c.Camera, Up: world.Space.UpVector()}
	if c.View == "top" {
		_, camera.Up = world.Space.TopDown()
	}

	draw := debugcore.DefaultDrawSettings()
	draw.Enable = true
	draw.Layers = layers
	draw.MaxCountPerCategory = c.Budget
	draw.MaxDrawDistance = float32(c.Distance)
	draw.Camera = camera
	draw.Where = c.Where
	draw.Rank = rank
	draw.RankField = rankField

	text := debugcore.DefaultOverlaySettings()
	text.Enable = len(overlays) > 0
	text.Overlays = overlays
	text.MaxCount = c.WatchBudget
	text.MaxDist = float32(c.Distance)
	text.Camera = camera
	text.Where = c.Where
	text.Rank = rank
	text.RankField = rankField
	return settings{draw: draw, overlays: text}, nil
}

// hasDrawFlags reports whether any flag that affects drawing differs from its default. If none does,
// the panel draws whatever is in view.
func (c *Config) hasDrawFlags() bool {
	defaults := Defaults()
	return len(c.Watch) > 0 ||
		c.Budget != defaults.Budget ||
		c.WatchBudget != defaults.WatchBudget ||
		c.Layers != defaults.Layers ||
		c.Rank != defaults.Rank ||
		c.Where != defaults.Where ||
		c.Distance != defaults.Distance ||
		c.Camera != defaults.Camera ||
		c.View != defaults.View
}

// parseLayers returns whether each layer is on. The list may mix layer names with default, all and none.
func parseLayers(list string, layers []debugcore.LayerInfo) (map[string]bool, error) {
	names := []string{"default", "all", "none"}
	on := map[string]bool{}
	for _, layer := range layers {
		names = append(names, layer.Name)
		on[layer.Name] = false
	}
	for typed := range strings.SplitSeq(list, ",") {
		trimmed := strings.TrimSpace(typed)
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, trimmed) })
		if i < 0 {
			hint := suggest.Hint(typed, names)
			if hint == "" {
				hint = "; -list shows them"
			}
			return nil, fmt.Errorf("-layers: unknown layer %q%s", typed, hint)
		}
		name := names[i]
		for _, layer := range layers {
			if name == layer.Name || name == "all" || (name == "default" && layer.On) {
				on[layer.Name] = true
			}
		}
	}
	return on, nil
}

func parseRank(text string) (debugcore.Rank, string, error) {
	name, field, hasField := strings.Cut(text, ":")
	rank, err := parse.Rank(name)
	needsField := rank == debugcore.Highest || rank == debugcore.Lowest
	missingField := needsField && field == ""
	unwantedField := !needsField && hasField
	if err != nil || missingField || unwantedField {
		return 0, "", fmt.Errorf(
			"-rank %q: want uid, nearest, sample, highest:FIELD or lowest:FIELD, as in lowest:Health.Current", text)
	}
	return rank, strings.TrimSpace(field), nil
}

func parseWatches(texts []string) ([]debugcore.Overlay, error) {
	overlays := make([]debugcore.Overlay, len(texts))
	for i, text := range texts {
		overlay, err := debugcore.ParseOverlay(text)
		if err != nil {
			return nil, fmt.Errorf("-watch: %w", err)
		}
		overlays[i] = overlay
	}
	return overlays, nil
}
