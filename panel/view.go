package panel

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/internal/query"
)

// view is what one viewer wants to see. It is encoded as a URL query, and the same query is used in
// the page's address, on the socket and in the picture routes. Users keep such links, so never change
// what a key means.
type view struct {
	draw     debugcore.DrawSettings
	overlays debugcore.OverlaySettings
	density  bool
	// area is the left, bottom, width and height of the density map; all zero means no map.
	area [4]float32
	// cells is the number of columns and rows in the density map.
	cells [2]int
	// fit asks for the bounds of the population.
	fit      bool
	selected string // the name of an entity, or ""
	coloring coloring
	// hues is the legend's Hues from an earlier frame, perhaps of another viewer.
	hues string
	// crossing also draws the shapes that reach into the view from outside; see crossing.go.
	crossing bool
	// autoBudget replaces the budget in draw with an automatic one; see budget.go.
	autoBudget bool
	// fromHost says that these settings came from WithSettings.
	fromHost bool
	// share is the percentage of the host's time that viewers may take.
	share int
}

const (
	defaultShare = 2
	autoBudget   = "auto"
)

func defaultView() view {
	return newView(debugcore.DefaultDrawSettings(), debugcore.DefaultOverlaySettings())
}

func newView(draw debugcore.DrawSettings, overlays debugcore.OverlaySettings) view {
	draw.Enable = true
	draw.UIDFilter = nil
	draw.Sink = nil
	overlays.Enable = true
	overlays.Sink = nil
	return view{draw: draw, overlays: overlays, density: true, cells: [2]int{256, 256}, share: defaultShare}
}

// queryKey is one key of a URL query. Its set function parses a value and stores it, or returns an
// error for a bad value.
type queryKey struct {
	name string
	set  func(text string) error
}

func (v *view) keys() []queryKey {
	return []queryKey{
		{"shapes", parseInto(&v.draw.Enable, parseBool)},
		{"on", func(layer string) error { return v.switchLayer(layer, true) }},
		{"off", func(layer string) error { return v.switchLayer(layer, false) }},
		{"budget", v.setBudget},
		{"view", parseInto(&v.draw.View, parsePlanes)},
		{"color", parseInto(&v.coloring.by, parseColoring)},
		{"color_by", parseInto(&v.coloring.field, parseText)},
		{"hues", parseInto(&v.hues, parseText)},
		{"crossing", parseInto(&v.crossing, parseBool)},
		{"distance", parseInto(&v.draw.MaxDrawDistance, parseLength)},
		{"thickness", parseInto(&v.draw.LineThickness, parseLength)},
		{"pooled", parseInto(&v.draw.DrawPooledDimmed, parseBool)},
		{"where", parseInto(&v.draw.Where, parseText)},
		{"rank", parseInto(&v.draw.Rank, parse.Rank)},
		{"by", parseInto(&v.draw.RankField, parseText)},
		{"camera", parseInto(&v.draw.Camera, parseCamera)},
		{"overlays", parseInto(&v.overlays.Enable, parseBool)},
		{"watch", v.addOverlay},
		{"labels", parseInto(&v.overlays.MaxCount, parseCount)},
		{"label_distance", parseInto(&v.overlays.MaxDist, parseLength)},
		{"label_step", parseInto(&v.overlays.LineStepScale, parseLength)},
		{"uids", parseInto(&v.overlays.UIDFilter, parseUIDs)},
		{"density", parseInto(&v.density, parseBool)},
		{"area", parseInto(&v.area, parseArea)},
		{"cells", parseInto(&v.cells, func(text string) ([2]int, error) { return parseSize(text, maxMapSide) })},
		{"fit", parseInto(&v.fit, parseBool)},
		{"select", parseInto(&v.selected, parseSelected)},
		{"share", parseInto(&v.share, parseShare)},
	}
}

func viewKeyNames() []string {
	var names []string
	for _, key := range new(view).keys() {
		names = append(names, key.name)
	}
	return names
}

// with returns a copy of the view with a query applied. It skips bad values, and returns the error of
// the first.
func (v view) with(form url.Values) (view, error) {
	v.draw.Layers = maps.Clone(v.draw.Layers)
	if form.Has("watch") {
		v.overlays.Overlays = nil
	}
	err := parseQuery(v.keys(), form)
	if form.Has("where") {
		v.draw.Where = parse.AllOf(form["where"]...)
	}
	v.overlays.Camera = v.draw.Camera
	v.overlays.View = v.draw.View
	v.overlays.Where = v.draw.Where
	v.overlays.Rank = v.draw.Rank
	v.overlays.RankField = v.draw.RankField
	return v, err
}

// parseQuery sets each key from its values in form. It continues after a bad value, and returns the
// first error.
func parseQuery(keys []queryKey, form url.Values) error {
	var firstErr error
	for _, key := range keys {
		for _, text := range form[key.name] {
			err := key.set(text)
			if firstErr == nil {
				firstErr = query.Invalid(key.name, text, err)
			}
		}
	}
	return firstErr
}

// query encodes the settings that the page has controls for, except the layers.
func (v view) query() url.Values {
	var watches, uids []string
	for _, o := range v.overlays.Overlays {
		watches = append(watches, strings.TrimSuffix(o.Category+":"+o.Fragment+"."+o.Property, "."))
	}
	for _, uid := range v.overlays.UIDFilter {
		uids = append(uids, uid.String())
	}
	return url.Values{
		"shapes":         {formatBool(v.draw.Enable)},
		"budget":         {strconv.Itoa(v.draw.MaxCountPerCategory)},
		"distance":       {formatLength(v.draw.MaxDrawDistance)},
		"thickness":      {formatLength(v.draw.LineThickness)},
		"pooled":         {formatBool(v.draw.DrawPooledDimmed)},
		"find":           {v.draw.Where},
		"filter":         {formatBool(v.draw.Where != "")},
		"rank":           {parse.RankName(v.draw.Rank)},
		"by":             {v.draw.RankField},
		"overlays":       {formatBool(v.overlays.Enable)},
		"watch":          watches,
		"labels":         {strconv.Itoa(v.overlays.MaxCount)},
		"label_distance": {formatLength(v.overlays.MaxDist)},
		"label_step":     {formatLength(v.overlays.LineStepScale)},
		"uids":           {strings.Join(uids, ",")},
		"density":        {formatBool(v.density)},
		"share":          {strconv.Itoa(v.share)},
	}
}

func (v *view) setBudget(text string) error {
	v.autoBudget = strings.EqualFold(text, autoBudget)
	if v.autoBudget {
		return nil
	}
	return parseInto(&v.draw.MaxCountPerCategory, parseCount)(text)
}

// dropUnknownLayers removes the layers that this world lacks, with a warning for each. So a link that
// names such a layer still draws the others.
func (v *view) dropUnknownLayers(d *debugcore.Debugger, warn func(error)) {
	if len(v.draw.Layers) == 0 {
		return
	}
	var known []string
	for _, layer := range d.Describe().Layers {
		known = append(known, layer.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(v.draw.Layers)) {
		matches := func(layer string) bool { return strings.EqualFold(layer, strings.TrimSpace(name)) }
		if !slices.ContainsFunc(known, matches) {
			delete(v.draw.Layers, name)
			warn(fmt.Errorf("there is no layer %.80q%s", name, suggest.Hint(name, known)))
		}
	}
}

func (v *view) switchLayer(name string, on bool) error {
	if v.draw.Layers == nil {
		v.draw.Layers = map[string]bool{}
	}
	if name != "" {
		maps.DeleteFunc(v.draw.Layers, func(other string, _ bool) bool { return strings.EqualFold(other, name) })
		v.draw.Layers[name] = on
	}
	return nil
}

func (v *view) addOverlay(text string) error {
	if text == "" {
		return nil
	}
	overlay, err := debugcore.ParseOverlay(text)
	if err != nil {
		return err
	}
	v.overlays.Overlays = append(v.overlays.Overlays, overlay)
	return nil
}

// parseInto returns a setter that parses text and, if it is valid, stores the value in field.
func parseInto[T any](field *T, parser func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parser(text)
		if err != nil {
			return err
		}
		*field = value
		return nil
	}
}
