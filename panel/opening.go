package panel

import (
	"net/url"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/host"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const (
	// manyResources is how many it takes for a world with fewer entities to open on them.
	manyResources = 8
	openingPlots  = 6
)

// opening returns the settings that a page starts from, over those of its first view. An address of
// format 1 goes without them, and so does the drawing of a host that has chosen its own.
func opening(d *debugcore.Debugger, first view) url.Values {
	query, about := url.Values{}, d.Describe()
	if !first.chosen {
		query = url.Values{"in_view": {"1"}, "budget": {autoBudget}, "rank": {"sample"}}
		if len(about.Layers) == 1 && about.Layers[0].Name == "Marker" {
			query.Set("color", byArchetype)
		}
	}
	if about.Position != "" && !livesInResources(d) {
		return query
	}
	query.Set("map", "0")
	query.Set("plots", "1")
	query.Set("left", "0")
	if resources, err := d.Resources(); err == nil && len(resources) > 0 {
		query.Set("tab", "resources")
		query["series"] = firstNumbers(resources)
	}
	return query
}

func livesInResources(d *debugcore.Debugger) (does bool) {
	// A world that cannot be read opens on the map, which says why.
	_ = host.ReaderOf(d).Read(host.Stats, func(s *snapshot.Snapshot) error {
		does = len(s.Resources) >= manyResources && s.Entities < len(s.Resources)
		return nil
	})
	return does
}

// firstNumbers returns the path of the first number in each of a few resources.
func firstNumbers(resources []debugcore.Value) (paths []string) {
	for _, resource := range resources {
		for _, field := range resource.Fields {
			_, err := strconv.ParseFloat(field.Text, 64)
			if err == nil && field.Type != "string" && field.Name[0] != '[' && len(paths) < openingPlots {
				paths = append(paths, resource.Name+"."+field.Name)
				break
			}
		}
	}
	return paths
}
