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
)

// view is what one viewer wants to see. It travels as a URL query, in the page's address, on the
// socket and to the picture routes alike. Users keep such links: never change what a key means.
type view struct {
	draw     debugcore.DrawSettings
	overlays debugcore.OverlaySettings
	density  bool
	// area is the left, bottom, width and height of the density map; all zero is no map.
	area  [4]float32
	cells [2]int
	// fit asks for the bounds of the population.
	fit      bool
	selected *identity
	coloring coloring
	// autoBudget takes the place of the budget in draw; see budget.go.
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
	draw.Enable, draw.UIDFilter, draw.Sink = true, nil, nil
	overlays.Enable, overlays.Sink = true, nil
	return view{draw: draw, overlays: overlays, density: true, cells: [2]int{256, 256}, share: defaultShare}
}

// viewKey reads one key of a query into a view, or leaves the view alone and returns an error.
type viewKey struct {
	name string
	set  func(text string) error
}

func (v *view) keys() []viewKey {
	return []viewKey{
		{"shapes", into(&v.draw.Enable, parseSwitch)},
		{"on", func(layer string) error { return v.switchLayer(layer, true) }},
		{"off", func(layer string) error { return v.switchLayer(layer, false) }},
		{"budget", v.setBudget},
		{"view", into(&v.draw.View, parsePlanes)},
		{"color", into(&v.coloring.by, parseColoring)},
		{"color_by", into(&v.coloring.field, parseText)},
		{"distance", into(&v.draw.MaxDrawDistance, parseLength)},
		{"thickness", into(&v.draw.LineThickness, parseLength)},
		{"pooled", into(&v.draw.DrawPooledDimmed, parseSwitch)},
		{"where", into(&v.draw.Where, parseText)},
		{"rank", into(&v.draw.Rank, parse.Rank)},
		{"by", into(&v.draw.RankField, parseText)},
		{"camera", into(&v.draw.Camera, parseCamera)},
		{"overlays", into(&v.overlays.Enable, parseSwitch)},
		{"watch", v.addOverlay},
		{"labels", into(&v.overlays.MaxCount, parseCount)},
		{"label_distance", into(&v.overlays.MaxDist, parseLength)},
		{"label_step", into(&v.overlays.LineStepScale, parseLength)},
		{"uids", into(&v.overlays.UIDFilter, parseUIDs)},
		{"density", into(&v.density, parseSwitch)},
		{"area", into(&v.area, parseArea)},
		{"cells", into(&v.cells, func(text string) ([2]int, error) { return parseSize(text, maxMapSide) })},
		{"fit", into(&v.fit, parseSwitch)},
		{"select", into(&v.selected, parseIdentity)},
		{"share", into(&v.share, parseShare)},
	}
}

func viewKeyNames() []string {
	var names []string
	for _, key := range new(view).keys() {
		names = append(names, key.name)
	}
	return names
}

// with returns the view as a query changes it. It passes over bad values, and reports the first.
func (v view) with(query url.Values) (view, error) {
	v.draw.Layers = maps.Clone(v.draw.Layers)
	if query.Has("watch") {
		v.overlays.Overlays = nil
	}
	err := apply(v.keys(), query)
	v.overlays.Camera, v.overlays.View, v.overlays.Where = v.draw.Camera, v.draw.View, v.draw.Where
	v.overlays.Rank, v.overlays.RankField = v.draw.Rank, v.draw.RankField
	return v, err
}

func apply(keys []viewKey, query url.Values) (first error) {
	for _, key := range keys {
		for _, text := range query[key.name] {
			if err := key.set(text); first == nil {
				first = badParam(key.name, text, err)
			}
		}
	}
	return first
}

// query returns the settings that the page has controls for, but for the layers.
func (v view) query() url.Values {
	var watches, uids []string
	for _, o := range v.overlays.Overlays {
		watches = append(watches, strings.TrimSuffix(o.Category+":"+o.Fragment+"."+o.Property, "."))
	}
	for _, uid := range v.overlays.UIDFilter {
		uids = append(uids, uid.String())
	}
	return url.Values{
		"shapes":         {formatSwitch(v.draw.Enable)},
		"budget":         {strconv.Itoa(v.draw.MaxCountPerCategory)},
		"distance":       {formatLength(v.draw.MaxDrawDistance)},
		"thickness":      {formatLength(v.draw.LineThickness)},
		"pooled":         {formatSwitch(v.draw.DrawPooledDimmed)},
		"find":           {v.draw.Where},
		"filter":         {formatSwitch(v.draw.Where != "")},
		"rank":           {parse.RankName(v.draw.Rank)},
		"by":             {v.draw.RankField},
		"overlays":       {formatSwitch(v.overlays.Enable)},
		"watch":          watches,
		"labels":         {strconv.Itoa(v.overlays.MaxCount)},
		"label_distance": {formatLength(v.overlays.MaxDist)},
		"label_step":     {formatLength(v.overlays.LineStepScale)},
		"uids":           {strings.Join(uids, ",")},
		"density":        {formatSwitch(v.density)},
		"share":          {strconv.Itoa(v.share)},
	}
}

func (v *view) setBudget(text string) error {
	if v.autoBudget = strings.EqualFold(text, autoBudget); v.autoBudget {
		return nil
	}
	return into(&v.draw.MaxCountPerCategory, parseCount)(text)
}

// dropUnknownLayers lets the rest be drawn when a link names a layer that this world lacks.
func (v *view) dropUnknownLayers(d *debugcore.Debugger, warn func(error)) {
	if len(v.draw.Layers) == 0 {
		return
	}
	var known []string
	for _, layer := range d.Describe().Layers {
		known = append(known, layer.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(v.draw.Layers)) {
		if !slices.ContainsFunc(known, func(layer string) bool { return strings.EqualFold(layer, strings.TrimSpace(name)) }) {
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
	if err == nil {
		v.overlays.Overlays = append(v.overlays.Overlays, overlay)
	}
	return err
}

func into[T any](field *T, read func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := read(text)
		if err == nil {
			*field = value
		}
		return err
	}
}
