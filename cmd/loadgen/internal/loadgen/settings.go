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
	return debugcore.Attach(s.World(), append(options, s.Options(), debugcore.WithName(c.Scene), c.options())...)
}

// options returns those that a live world and a recorded one have in common.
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
	draw.Enable, draw.Layers = true, layers
	draw.MaxCountPerCategory, draw.MaxDrawDistance = c.Budget, float32(c.Distance)
	draw.Camera, draw.Where, draw.Rank, draw.RankField = camera, c.Where, rank, rankField

	text := debugcore.DefaultOverlaySettings()
	text.Enable, text.Overlays = len(overlays) > 0, overlays
	text.MaxCount, text.MaxDist = c.WatchBudget, float32(c.Distance)
	text.Camera, text.Where, text.Rank, text.RankField = camera, c.Where, rank, rankField
	return settings{draw, text}, nil
}

// choosesWhatIsDrawn reports whether any flag does. If none does, a page draws what is in view.
func (c *Config) choosesWhatIsDrawn() bool {
	usual := Defaults()
	return len(c.Watch) > 0 || c.Budget != usual.Budget || c.WatchBudget != usual.WatchBudget || c.Layers != usual.Layers ||
		c.Rank != usual.Rank || c.Where != usual.Where || c.Distance != usual.Distance || c.Camera != usual.Camera || c.View != usual.View
}

// parseLayers returns a switch for every layer. The list may mix names with default, all and none.
func parseLayers(list string, layers []debugcore.LayerInfo) (map[string]bool, error) {
	names := []string{"default", "all", "none"}
	on := map[string]bool{}
	for _, layer := range layers {
		names, on[layer.Name] = append(names, layer.Name), false
	}
	for typed := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(typed)) })
		if i < 0 {
			hint := suggest.Hint(typed, names)
			if hint == "" {
				hint = "; -list shows them"
			}
			return nil, fmt.Errorf("-layers: unknown layer %q%s", typed, hint)
		}
		for _, layer := range layers {
			if names[i] == layer.Name || names[i] == "all" || names[i] == "default" && layer.On {
				on[layer.Name] = true
			}
		}
	}
	return on, nil
}

func parseRank(text string) (debugcore.Rank, string, error) {
	name, field, hasField := strings.Cut(text, ":")
	rank, err := parse.Rank(name)
	if byField := rank == debugcore.Highest || rank == debugcore.Lowest; err == nil && (byField && field != "" || !byField && !hasField) {
		return rank, strings.TrimSpace(field), nil
	}
	return 0, "", fmt.Errorf("-rank %q: want uid, nearest, sample, highest:FIELD or lowest:FIELD, as in lowest:Health.Current", text)
}

func parseWatches(texts []string) ([]debugcore.Overlay, error) {
	overlays := make([]debugcore.Overlay, len(texts))
	for i, text := range texts {
		var err error
		if overlays[i], err = debugcore.ParseOverlay(text); err != nil {
			return nil, fmt.Errorf("-watch: %w", err)
		}
	}
	return overlays, nil
}
