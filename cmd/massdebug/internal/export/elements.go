package export

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// eachMark stands for every element in a path, as in Squad.Members[].Route.
const eachMark = "[]"

// maxLevels limits how deep lists may be nested, since a list may be of its own type.
const maxLevels = 8

// nest is a path through lists and maps, whose innermost elements each get a row. A grid has two levels.
type nest struct {
	// start is the expression up to the first level. It must be prepared again, from startText, for each tick.
	start     *search.Program
	startText string
	levels    []level
	// element leads from an element of the last level to what is exported of it.
	element snapshot.Field
}

// level is one list or map of a nest.
type level struct {
	// list leads to it from the value of start or, after the first level, from an element of the level before.
	list snapshot.Field
	// key stands for an element's index, or its key in a map.
	key snapshot.Field
}

// resolveNest resolves the path of [Request.Each]. Unless that ends in the eachMark, it goes on through any
// further lists and maps at its end.
func resolveNest(c *past.Cursor, s *snapshot.Snapshot, path string) (*nest, error) {
	steps := stepsOfNest(s, path)
	start, err := c.ColumnProgram(steps[0])
	if err != nil {
		return nil, fmt.Errorf("%.80q: %w", steps[0], publicError(err))
	}
	value := snapshot.Component{Name: steps[0], Type: start.Type()}
	if f, isField := search.PlainField(s.Schema, steps[0]); isField {
		value.Name = f.String()
	}

	n := &nest{start: start, startText: steps[0], element: value.Whole()}
	for _, step := range steps[1:] {
		if err := n.enter(); err != nil {
			return nil, err
		}
		n.element, err = n.element.Component.Field(strings.TrimPrefix(step, "."))
		if err != nil {
			return nil, err
		}
	}
	goesOn := steps[len(steps)-1] != ""
	for len(n.levels) == 0 || (goesOn && hasElements(n.element.Inner().Type)) {
		if err := n.enter(); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// stepsOfNest splits the path of [Request.Each] at each eachMark.
func stepsOfNest(s *snapshot.Snapshot, path string) []string {
	if _, isField := search.PlainField(s.Schema, path); isField {
		return []string{path} // any mark is in the name of a type, such as []int
	}
	return strings.Split(path, eachMark)
}

func hasElements(t *types.Type) bool {
	isContainer := t.Kind == reflect.Slice || t.Kind == reflect.Array || t.Kind == reflect.Map
	return isContainer && t.Role == types.Ordinary && t.Standard == types.NotStandard
}

// enter makes a further level of the list or the map that the nest ends at.
func (n *nest) enter() error {
	list := n.element.Inner()
	if err := list.Readable(); err != nil {
		return err
	}
	if !hasElements(list.Type) {
		return fmt.Errorf("%s is a %s, not a list or a map", list, list.Type)
	}
	if len(n.levels) == maxLevels {
		return fmt.Errorf("the lists are nested deeper than the limit of %d; end the path with %s", maxLevels, eachMark)
	}
	name := n.element.String() + eachMark
	key := snapshot.Component{Name: name + " index", Type: types.Int64}
	if list.Type.Kind == reflect.Map {
		key = snapshot.Component{Name: name + " key", Type: list.Type.Key}
	}
	element := snapshot.Component{Name: name, Type: list.Type.Elem}
	n.levels = append(n.levels, level{list: list, key: key.Whole()})
	n.element = element.Whole()
	return nil
}

// elementRows collects the elements that are to become rows.
type elementRows struct {
	// parts has a list for the keys of each level, and a last one for the elements.
	parts [][]types.Value
	// indices stores the keys that are indices of a list, by level.
	indices [][kernel.BlockRows]int64
	// path has the key at each level of the element that is being visited. It has no Type for an index.
	path      []types.Value
	pathIndex []int
	sorter    types.Printer
	// starts has the value of the nest's start for each row of the current block.
	starts [kernel.BlockRows]types.Value
}

func newElementRows(levels int) *elementRows {
	return &elementRows{
		parts:     make([][]types.Value, levels+1),
		indices:   make([][kernel.BlockRows]int64, levels),
		path:      make([]types.Value, levels),
		pathIndex: make([]int, levels),
	}
}

// collect adds the elements in a value of the nest's start, in the order of their indices and keys. After each
// it calls added, which must empty the rows before they exceed a block.
func (r *elementRows) collect(n *nest, start types.Value, added func() error) error {
	return r.descend(n, 0, n.levels[0].list.At(start.Column(), 0), added)
}

func (r *elementRows) descend(n *nest, depth int, list types.Value, added func() error) error {
	if !list.Exists() {
		return nil
	}
	visit := func(element types.Value) error {
		if next := depth + 1; next < len(n.levels) {
			return r.descend(n, next, n.levels[next].list.At(element.Column(), 0), added)
		}
		r.add(element)
		return added()
	}
	if list.Type.Kind == reflect.Map {
		r.sorter = types.Printer{}
		r.sorter.Allow(math.MaxInt)
		entries, _ := r.sorter.FirstEntries(list, list.Len())
		for _, entry := range entries {
			r.path[depth] = entry.Key
			if err := visit(entry.Value); err != nil {
				return err
			}
		}
		return nil
	}
	r.path[depth] = types.Value{}
	for i := range list.Len() {
		r.pathIndex[depth] = i
		if err := visit(list.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *elementRows) add(element types.Value) {
	last := len(r.path)
	row := len(r.parts[last])
	for depth, key := range r.path {
		if key.Type == nil {
			r.indices[depth][row] = int64(r.pathIndex[depth])
			key = types.Int64.At(kernel.ColumnOf(r.indices[depth][:]), row)
		}
		r.parts[depth] = append(r.parts[depth], key)
	}
	r.parts[last] = append(r.parts[last], element)
}

func (r *elementRows) reset() {
	for i := range r.parts {
		r.parts[i] = slices.Delete(r.parts[i], 0, len(r.parts[i]))
	}
}
