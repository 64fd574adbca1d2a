package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// overlayNames works out which overlay each label comes from, so that the page can name the rows of a stack. An item
// does not say, and an entity has no row for a component that it lacks.
type overlayNames struct {
	// names has a name for each overlay, or "" if it is the only one of its category.
	names []string
	// rows has, for each item, its overlay's index plus one, or 0 if that is not known.
	rows   []uint8
	groups debugcore.Groups
	// holders has, for an overlay's index, the entities that have its component. It is filled on demand.
	holders map[int]map[uint32]bool
}

// maxNamedOverlays is what fits in an item's byte; see wire.go.
const maxNamedOverlays = 254

// find runs inside Tick. A frame has each entity's rows together, in the order of the overlays.
func (o *overlayNames) find(d *debugcore.Debugger, overlays []debugcore.Overlay, frame *drawq.Frame) {
	items := frame.Items
	o.names = make([]string, len(overlays))
	o.rows = append(o.rows[:0], make([]uint8, len(items))...)
	o.holders = map[int]map[uint32]bool{}
	if len(overlays) < 2 || len(overlays) > maxNamedOverlays {
		return
	}
	byCategory := make([][]int, len(frame.Categories))
	for category, count := range frame.Categories {
		for i, overlay := range overlays {
			if strings.EqualFold(overlay.Category, count.Key) {
				byCategory[category] = append(byCategory[category], i)
			}
		}
		o.nameStack(overlays, byCategory[category])
	}
	for start, end := range entitySpans(items) {
		stack := byCategory[items[start].Category]
		if end-start < len(stack) {
			lacks := func(i int) bool { return !o.holdersOf(d, overlays, i, items)[items[start].Entity] }
			stack = slices.DeleteFunc(slices.Clone(stack), lacks)
		}
		if end-start == len(stack) {
			for row, i := range stack {
				o.rows[start+row] = uint8(i + 1)
			}
		}
	}
}

// nameStack names the overlays of one category by the last part of each path or, if two are alike, by the whole.
func (o *overlayNames) nameStack(overlays []debugcore.Overlay, stack []int) {
	if len(stack) < 2 {
		return
	}
	ends := map[string]bool{}
	for _, i := range stack {
		path := pathOf(overlays[i])
		o.names[i] = path[strings.LastIndexByte(path, '.')+1:]
		ends[o.names[i]] = true
	}
	if len(ends) < len(stack) {
		for _, i := range stack {
			o.names[i] = pathOf(overlays[i])
		}
	}
}

func pathOf(overlay debugcore.Overlay) string {
	return strings.TrimSuffix(overlay.Fragment+"."+overlay.Property, ".")
}

// holdersOf returns the labelled entities that have a row for one of the overlays.
func (o *overlayNames) holdersOf(
	d *debugcore.Debugger, overlays []debugcore.Overlay, i int, items []drawq.Item,
) map[uint32]bool {
	if known, ok := o.holders[i]; ok {
		return known
	}
	holders := map[uint32]bool{}
	o.holders[i] = holders
	// The fragment may be a package's name. An overlay that names nothing known labels every entity.
	component := fmt.Sprintf("has(%q)", overlays[i].Fragment)
	field := fmt.Sprintf("has(field(%q))", pathOf(overlays[i]))
	for _, condition := range []string{component, field, "true"} {
		groups, err := d.Group(o.groups, items, condition)
		if err != nil {
			continue
		}
		o.groups = groups
		for row, name := range groups.Names {
			holders[groups.Entities[row]] = name == "true"
		}
		break
	}
	return holders
}
