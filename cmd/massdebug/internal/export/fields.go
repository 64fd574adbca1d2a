package export

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// maxColumns also bounds the work on types that branch without end.
	maxColumns = 4096
	// maxElements is the length of the longest array that gets a column for each element.
	maxElements = 16
)

// reading says what a column takes from its field.
type reading uint8

const (
	asNumber reading = iota
	asTime
	asText
	asName     // of an enum's value
	asPrinted  // as the inspector shows it
	asPresence // of a tag
	asEntity   // the index of a link's target
	asGeneration
)

// source is where one run has the values of a column.
type source struct {
	// path tells the column from all others, in every run.
	path    string
	kind    kind
	field   snapshot.Field
	reading reading
}

// choice is the fields of a request, as one run has them.
type choice struct {
	sources []source
	// skipped has the paths that were passed over in opening up a struct.
	skipped []string
	// faults goes with the names in the request. It is nil for one that was found.
	faults []error
	uid    kind
	// pools says that some category tells active entities from pooled ones.
	pools bool
}

func choose(s *snapshot.Snapshot, names []string) *choice {
	c := &choice{uid: uint32Kind, faults: make([]error, len(names))}
	if s.UID != nil && s.UID.Type.IsSigned() {
		c.uid = int64Kind
	} else if s.UID != nil && s.UID.Type.Size == 8 {
		c.uid = uint64Kind
	}
	c.pools = slices.ContainsFunc(s.Categories, func(category *snapshot.Category) bool { return category.Active != nil })
	for i, name := range names {
		f, err := s.Field(name)
		if err == nil {
			f.Path = f.Followed()
			err = f.Readable()
		}
		if c.faults[i] = err; err == nil {
			c.open(f, f.String(), nil, true)
		}
	}
	if len(names) == 0 {
		for _, component := range s.Components {
			c.open(component.Whole(), component.Name, nil, false)
		}
	}
	return c
}

func (c *choice) tooMany() bool { return len(c.sources)+len(c.skipped) > maxColumns }

// open adds a column for each plain value in a field. What has no fixed shape, such as a list, can
// only be printed. That is slow and may be cut, so it is done only if it was named.
func (c *choice) open(f snapshot.Field, path string, outer []*types.Type, named bool) {
	add := func(suffix string, kind kind, reading reading) {
		c.sources = append(c.sources, source{path + suffix, kind, f, reading})
	}
	addLink := func() {
		add(" entity", uint32Kind, asEntity)
		add(" generation", uint32Kind, asGeneration)
	}
	f.Path = f.Followed()
	t, whole := f.Type, f.Text == "" && !f.Component.Resource
	if whole && f.Component.Relation && t.Role != types.Entity {
		if addLink(); t.Size == 0 {
			return
		}
	}
	switch number, err := types.AsNumber(f.Path); {
	case c.tooMany():
	case whole && t.Size == 0:
		add("", boolKind, asPresence)
	case t.Role == types.Entity:
		addLink()
	case t.Role == types.Time:
		add("", timeKind, asTime)
	case t.Role == types.LeftOut || slices.Contains(outer, t):
		c.skipped = append(c.skipped, path)
	case err == nil:
		f.Path = number.Path
		if add("", kindOf(number.Type), asNumber); number.Type.Enum != nil && t.Role != types.Duration {
			add(" name", textKind, asName)
		}
	case t.Kind == reflect.String:
		add("", textKind, asText)
	case t.Standard != types.NotStandard || t.IsComplex():
		add("", textKind, asPrinted)
	case t.Kind == reflect.Struct:
		for _, m := range t.Members {
			inner := types.Join(path, m.Name)
			if m.Embedded && len(t.Members) == 1 && m.Type.Role == types.Ordinary && isStruct(m.Type) {
				inner = path // so that a wrapped vector has an X of its own
			}
			c.openInner(f, m.Name, inner, append(outer, t), m.Type.Role != types.LeftOut)
		}
	case t.Kind == reflect.Array && t.Len <= maxElements:
		for i := range t.Len {
			index := fmt.Sprintf("[%d]", i)
			c.openInner(f, index, path+index, append(outer, t), true)
		}
	case named:
		add("", textKind, asPrinted)
	default:
		c.skipped = append(c.skipped, path)
	}
}

func (c *choice) openInner(f snapshot.Field, step, path string, outer []*types.Type, readable bool) {
	if c.tooMany() {
		return
	}
	if inner, err := f.Component.Field(types.Join(f.Text, step)); err == nil && readable {
		c.open(inner, path, outer, false)
	} else {
		c.skipped = append(c.skipped, path)
	}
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
	switch wide := number.Size == 8; {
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

// join returns a kind that holds every value of two, as a field may differ between builds.
func (k kind) join(other kind) (kind, bool) {
	switch lo, hi := min(k, other), max(k, other); {
	case lo == hi, lo == float32Kind && hi == float64Kind, lo == uint32Kind && hi == uint64Kind:
		return hi, true
	case lo >= int32Kind && hi <= int64Kind:
		return int64Kind, true
	}
	return k, false
}
