package panel

import (
	"net/url"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const (
	// A world opens on its resources if it has manyResources, and fewer entities than resources.
	manyResources = 8
	openingPlots  = 6
)

// opening returns the settings that suit this world, which the page lays over those of the first view
// unless its address is of format 1. They leave the budget and the rank to a host that has set them.
func opening(d *debugcore.Debugger, first view) url.Values {
	query, about := url.Values{}, d.Describe()
	if !first.fromHost {
		query = url.Values{"in_view": {"1"}, "budget": {autoBudget}, "rank": {"sample"}}
		if len(about.Layers) == 1 && about.Layers[0].Name == "Marker" {
			query.Set("color", byArchetype)
		}
	}
	if about.Position != "" && !isMostlyResources(d) {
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

func isMostlyResources(d *debugcore.Debugger) (is bool) {
	// A world that cannot be read opens on the map, which says why.
	_ = loop.WorkspaceOf(d).Read(loop.Stats, func(s *snapshot.Snapshot) error {
		is = len(s.Resources) >= manyResources && s.Entities < len(s.Resources)
		return nil
	})
	return is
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
