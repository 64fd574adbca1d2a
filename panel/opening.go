package panel

import (
	"net/url"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
)

const (
	// The page opens on the resources tab if the world has at least manyResources resources, and
	// fewer entities than resources.
	manyResources = 8
	// openingPlots is the most values that the page then plots.
	openingPlots = 6
)

// opening returns the settings that the page should open this world with. The page applies them on
// top of the initial view, unless its URL is in format version 1. If the host has passed WithSettings,
// its budget and rank are left alone.
func opening(d *debugcore.Debugger, initial view) url.Values {
	about := d.Describe()
	query := url.Values{}
	if !initial.fromHost {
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

// isMostlyResources returns false for a world that cannot be read. That opens on the map, which shows the reason.
func isMostlyResources(d *debugcore.Debugger) bool {
	everyone, err := d.Find("true", 0)
	// Listing the resources reads their values. Most worlds are spared that, as they have more entities than types.
	if err != nil || everyone.Matched >= len(d.WatchableFragmentNames()) {
		return false
	}
	resources, err := d.Resources()
	return err == nil && len(resources) >= manyResources && everyone.Matched < len(resources)
}

// firstNumbers returns the path of each resource's first numeric field, up to openingPlots paths.
func firstNumbers(resources []debugcore.Value) []string {
	var paths []string
	for _, resource := range resources {
		for _, field := range resource.Fields {
			_, err := strconv.ParseFloat(field.Text, 64)
			isNumber := err == nil && field.Type != "string"
			if isNumber && field.Name[0] != '[' && len(paths) < openingPlots {
				paths = append(paths, resource.Name+"."+field.Name)
				break
			}
		}
	}
	return paths
}
