package export

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// maxColumns bounds the table's width, and so also the work of expanding an endlessly nested type.
	maxColumns = 4096
	// maxElements is the length of the longest array that gets a column for each element.
	maxElements = 16
	// maxLookingBack limits the columns that read the previous tick. Between passes, a workspace is sure to keep that
	// for only 16 expressions, and the search and the list may be two more.
	maxLookingBack = 14
)

// readMode says how a column's value is derived from its field.
type readMode uint8

const (
	asNumber readMode = iota
	asTime
	asText
	asName       // the name of an enum's value
	asPrinted    // the text that the inspector shows
	asPresence   // whether the entity has a tag
	asEntity     // the index of a link's target
	asGeneration // the generation of a link's target
)

// origin says what a column's values are read from.
type origin uint8

const (
	fromField      origin = iota // a field of the row's entity, or of a resource
	fromElement                  // the row's element, or one of its keys
	fromExpression               // the path is an expression
)

// source says where one run stores the values of a column.
type source struct {
	// path identifies the column across all runs.
	path   string
	kind   kind
	mode   readMode
	origin origin
	// field is in a component or a resource, in a part of an element, or in an expression's value.
	field snapshot.Field
	// part indexes [elementRows.parts].
	part       int
	expression string
}

// title returns what the column is named after.
func (s *source) title() string {
	if s.origin == fromExpression {
		return operatorWords.Replace(s.path)
	}
	return s.path
}

// selection is a request's fields, resolved against the types of one run.
type selection struct {
	sources []source
	// nest is nil unless the elements of a list get the rows.
	nest *nest
	// An entity gets a row if it has any of the components, or in any case if everyEntity is set.
	components  []*snapshot.Component
	everyEntity bool
	// skipped lists the paths that got no column when a field was expanded.
	skipped []string
	// errs has an entry for each of the request's names, which is nil if the name was found.
	errs    []error
	uidKind kind
	// hasPooled reports that some category distinguishes active entities from pooled ones.
	hasPooled bool

	// lookingBack counts the expressions that read the previous tick.
	lookingBack int
	// next is what the sources that expand adds have in common.
	next source
}

// selectFields resolves a request's names in the cursor's current pass. Without names, it selects every component.
func selectFields(c *past.Cursor, s *snapshot.Snapshot, r *Request) *selection {
	sel := &selection{uidKind: uint32Kind}
	if s.UID != nil && s.UID.Type.IsSigned() {
		sel.uidKind = int64Kind
	} else if s.UID != nil && s.UID.Type.Size == 8 {
		sel.uidKind = uint64Kind
	}
	sel.hasPooled = slices.ContainsFunc(s.Categories, func(c *snapshot.Category) bool { return c.Active != nil })
	for _, name := range r.Fields {
		sel.errs = append(sel.errs, sel.addNamed(c, s, name))
	}
	if r.Each != "" {
		sel.errs = append(sel.errs, sel.addElements(c, s, r.Each))
	}
	if len(sel.errs) == 0 {
		for _, component := range s.Components {
			sel.addField(component.Whole(), false)
		}
	}
	return sel
}

// addNamed adds the columns of a field or, if name is not the path of one, of an expression.
func (sel *selection) addNamed(c *past.Cursor, s *snapshot.Snapshot, name string) error {
	f, isField := search.PlainField(s.Schema, name)
	if !isField {
		return sel.addExpression(c, name)
	}
	f.Path = f.Followed()
	if err := f.Readable(); err != nil {
		return err
	}
	sel.addField(f, true)
	return nil
}

func (sel *selection) addField(f snapshot.Field, named bool) {
	before := len(sel.sources)
	sel.next = source{origin: fromField}
	sel.expand(f, f.String(), nil, named)
	if len(sel.sources) > before {
		sel.addComponent(f.Component)
	}
}

func (sel *selection) addComponent(c *snapshot.Component) {
	if !c.Resource && c.Derived == 0 {
		sel.components = append(sel.components, c)
	}
}

func (sel *selection) addExpression(c *past.Cursor, text string) error {
	program, err := c.ColumnProgram(text)
	if err != nil {
		return fmt.Errorf("%.80q: %w", text, publicError(err))
	}
	if program.LooksBack() {
		sel.lookingBack++
	}
	if sel.lookingBack > maxLookingBack {
		return fmt.Errorf("over %d of the fields read the previous tick, which is the limit", maxLookingBack)
	}
	value := snapshot.Component{Name: text, Type: program.Type()}
	sel.next = source{origin: fromExpression, expression: text}
	sel.expand(value.Whole(), text, nil, true)
	sel.addComponentsOf(program)
	return nil
}

// addComponentsOf gives rows to the entities that an expression is about.
func (sel *selection) addComponentsOf(program *search.Program) {
	before := len(sel.components)
	for _, f := range program.Fields {
		sel.addComponent(f.Component)
	}
	if !program.OfWorld && len(sel.components) == before {
		sel.everyEntity = true // as for has(Player), which reads no field
	}
}

func (sel *selection) addElements(c *past.Cursor, s *snapshot.Snapshot, path string) error {
	n, err := resolveNest(c, s, path)
	if err != nil {
		return err
	}
	sel.nest = n
	sel.addComponentsOf(n.start)
	for i, level := range n.levels {
		sel.next = source{origin: fromElement, part: i}
		sel.expand(level.key, level.key.String(), nil, true)
	}
	sel.next = source{origin: fromElement, part: len(n.levels)}
	sel.expand(n.element, n.element.String(), nil, true)
	return nil
}

// includes reports whether the entities with a set of components may get rows.
func (sel *selection) includes(mask *ecs.Mask) bool {
	return sel.everyEntity || slices.ContainsFunc(sel.components, func(c *snapshot.Component) bool { return c.In(mask) })
}

func (sel *selection) tooMany() bool { return len(sel.sources)+len(sel.skipped) > maxColumns }

// expand adds a column for each scalar in a field. The types that enclose the field are in outer, to
// detect recursion.
//
// A value without a fixed shape, such as a list, can only be exported as printed text. Printing is
// slow and may truncate, so such a value gets a column only if the request named it.
func (sel *selection) expand(f snapshot.Field, path string, outer []*types.Type, named bool) {
	add := func(suffix string, kind kind, mode readMode) {
		added := sel.next
		added.path = path + suffix
		added.kind = kind
		added.mode = mode
		added.field = f
		sel.sources = append(sel.sources, added)
	}
	addLink := func() {
		add(" entity", uint32Kind, asEntity)
		add(" generation", uint32Kind, asGeneration)
	}
	f.Path = f.Followed()
	t := f.Type
	wholeComponent := sel.next.origin == fromField && f.Text == "" && !f.Component.Resource
	if wholeComponent && f.Component.Relation && t.Role != types.Entity {
		addLink()
		if t.Size == 0 {
			return
		}
	}
	if sel.tooMany() {
		return
	}
	number, err := types.AsNumber(f.Path)
	isNumber := err == nil
	switch {
	case wholeComponent && t.Size == 0:
		add("", boolKind, asPresence)
	case t.Role == types.Entity:
		addLink()
	case t.Role == types.Time:
		add("", timeKind, asTime)
	case t.Role == types.LeftOut || slices.Contains(outer, t):
		sel.skipped = append(sel.skipped, path)
	case isNumber:
		f.Path = number.Path
		add("", kindOf(number.Type), asNumber)
		if number.Type.Enum != nil && t.Role != types.Duration {
			add(" name", textKind, asName)
		}
	case t.Kind == reflect.String:
		add("", textKind, asText)
	case t.Standard != types.NotStandard || t.IsComplex():
		add("", textKind, asPrinted)
	case t.Kind == reflect.Struct:
		for _, m := range t.Members {
			innerPath := types.Join(path, m.Name)
			isWrapper := m.Embedded && len(t.Members) == 1 && m.Type.Role == types.Ordinary && isStruct(m.Type)
			if isWrapper {
				innerPath = path // gives Position.X rather than Position.Vec.X
			}
			readable := m.Type.Role != types.LeftOut
			sel.expandInner(f, m.Name, innerPath, append(outer, t), readable)
		}
	case t.Kind == reflect.Array && t.Len <= maxElements:
		for i := range t.Len {
			index := fmt.Sprintf("[%d]", i)
			sel.expandInner(f, index, path+index, append(outer, t), true)
		}
	case named:
		add("", textKind, asPrinted)
	default:
		sel.skipped = append(sel.skipped, path)
	}
}

// expandInner expands one member or element of f. The step is the member's name, or an index such as "[2]".
func (sel *selection) expandInner(f snapshot.Field, step, path string, outer []*types.Type, readable bool) {
	if sel.tooMany() {
		return
	}
	inner, err := f.Component.Field(types.Join(f.Text, step))
	if err != nil || !readable {
		sel.skipped = append(sel.skipped, path)
		return
	}
	sel.expand(inner, path, outer, false)
}

func isStruct(t *types.Type) bool { return types.Path{Type: t}.Followed().Type.Kind == reflect.Struct }

// kind is the type of a column.
type kind uint8

const (
	boolKind kind = iota
	int32Kind
	uint32Kind
	int64Kind
	uint64Kind
	float32Kind
	float64Kind
	timeKind
	textKind
)

func (k kind) String() string {
	return [...]string{"bool", "int32", "uint32", "int64", "uint64", "float32", "float64", "time", "text"}[k]
}

func kindOf(number *types.Type) kind {
	wide := number.Size == 8
	switch {
	case number.Kind == reflect.Bool:
		return boolKind
	case number.IsFloat() && wide:
		return float64Kind
	case number.IsFloat():
		return float32Kind
	case number.IsSigned() && wide:
		return int64Kind
	case wide:
		return uint64Kind
	case number.IsSigned() || number.Size < 4:
		return int32Kind
	}
	return uint32Kind
}

// join returns a kind that can hold every value of both kinds, or false if there is none. It is needed
// because a field's type may differ between builds of the recorded program.
func (k kind) join(other kind) (kind, bool) {
	lo, hi := min(k, other), max(k, other)
	switch {
	case lo == hi, lo == float32Kind && hi == float64Kind, lo == uint32Kind && hi == uint64Kind:
		return hi, true
	case lo >= int32Kind && hi <= int64Kind:
		return int64Kind, true
	}
	return k, false
}
