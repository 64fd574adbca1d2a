package panel

import (
	"maps"
	"math"
	"net/url"
	"regexp"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
)

const (
	// The page opens on the resources tab if the world has at least manyResources resources, and
	// fewer entities to draw than resources.
	manyResources = 8
	// openingPlots and openingGrids are the most values that the page then plots, and the most heat maps.
	openingPlots = 6
	openingGrids = 2
)

// opening has what the page needs only once about a world.
type opening struct {
	// version2 and version3 are the settings that an address of that format starts from, on top of the initial view.
	// Version 1 has none, and so starts from the library's defaults. Users keep addresses, so what an earlier format
	// opens with must not change.
	version2, version3 url.Values
	positionDoubt      string
}

// newOpening runs inside Tick. If the host has passed WithSettings, its budget and rank are left alone.
func newOpening(d *debugcore.Debugger, initial view, isFile bool) *opening {
	about := d.Describe()
	drawing := url.Values{}
	if !initial.fromHost {
		drawing = url.Values{"in_view": {"1"}, "budget": {autoBudget}, "rank": {"sample"}}
		if len(about.Layers) == 1 && about.Layers[0].Name == "Marker" {
			drawing.Set("color", byArchetype)
		}
	}
	o := &opening{version2: maps.Clone(drawing), version3: drawing, positionDoubt: doubtAboutPositions(d, about)}
	o.preferResources(d, about.Position != "")
	if isFile {
		o.version3.Set("tab", "suspects")
		o.version3.Set("left", "0")
	}
	return o
}

// preferResources puts plots of the resources in place of the view, if the world has little or nothing to draw.
// Version 2 compares the resources with all entities, and version 3 with those that have a position.
func (o *opening) preferResources(d *debugcore.Debugger, hasPosition bool) {
	placed := 0
	if hasPosition {
		placed = countPlaced(d)
		// Listing the resources reads their values. Most worlds are spared that, as they have more entities than types.
		if placed >= len(d.WatchableFragmentNames()) {
			return
		}
	}
	resources, _ := d.Resources() // the view reports a world that cannot be read
	isOutnumbered := func(entities int) bool { return len(resources) >= manyResources && entities < len(resources) }
	if hasPosition && !isOutnumbered(placed) {
		return
	}

	settings := url.Values{"map": {"0"}, "plots": {"1"}, "left": {"0"}}
	if len(resources) > 0 {
		settings.Set("tab", "resources")
		settings["series"] = firstNumbers(d, resources)
	}
	maps.Copy(o.version3, settings)
	o.version3["heat"] = firstGrids(d, resources)
	if !hasPosition || isOutnumbered(countAll(d)) {
		maps.Copy(o.version2, settings)
	}
}

// countAll and countPlaced count a world that cannot be read as huge. That opens on the map, which shows the reason.
func countAll(d *debugcore.Debugger) int {
	everyone, err := d.Find("true", 0)
	if err != nil {
		return math.MaxInt
	}
	return everyone.Matched
}

func countPlaced(d *debugcore.Debugger) int {
	bulk, err := d.Bulk()
	if err != nil {
		return math.MaxInt
	}
	return bulk.Inside + bulk.Strays + bulk.NonFinite
}

var listOfLists = regexp.MustCompile(`^(\[\d*\]){2}[^\[]`)

// firstGrids returns the paths of the first fields of resources that are lists of lists, and can be read as a grid.
func firstGrids(d *debugcore.Debugger, resources []debugcore.Value) []string {
	var paths []string
	for _, resource := range resources {
		for _, field := range resource.Fields {
			if len(paths) == openingGrids || !listOfLists.MatchString(field.Type) {
				continue
			}
			path := resource.Name + "." + field.Name
			if _, err := d.Grid(path, ""); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// firstNumbers returns the path of each resource's first numeric field, up to openingPlots paths.
func firstNumbers(d *debugcore.Debugger, resources []debugcore.Value) []string {
	var paths []string
	for _, resource := range resources {
		for _, field := range resource.Fields {
			_, err := strconv.ParseFloat(field.Text, 64)
			isNumber := err == nil && field.Type != "string"
			if !isNumber || field.Name[0] == '[' || len(paths) == openingPlots {
				continue
			}
			// What an embedded interface holds is listed as the resource's own field, but has another path.
			path := resource.Name + "." + field.Name
			if _, err := d.Measure(path); err == nil {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}
