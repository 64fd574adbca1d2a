package schema

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
)

// Field is a path inside a fragment.
type Field struct {
	Fragment *Fragment
	field.Path
}

// String returns the whole path, such as "Health.Current".
func (f Field) String() string { return field.Join(f.Fragment.Name, f.Text) }

// Whole returns the field that is all of the fragment.
func (f *Fragment) Whole() Field { return Field{f, field.Path{Type: f.Type}} }

// Field resolves a path that starts with the name of a fragment: "Position", "Health.Current" or
// "pkg.Health.Current". Before it gives up on that name it calls Refresh.
func (s *Schema) Field(path string) (Field, error) {
	if len(path) > field.MaxPathBytes {
		return Field{}, fmt.Errorf("a field path of %d bytes is over the limit of %d", len(path), field.MaxPathBytes)
	}
	path = strings.TrimSpace(path)
	f, err := s.resolve(path)
	if errors.Is(err, ErrNotRegistered) {
		s.Refresh()
		return s.resolve(path)
	}
	return f, err
}

// resolve tries each place where the fragment's name may end, since a dot may follow a package
// and a bracket may open type arguments.
func (s *Schema) resolve(path string) (Field, error) {
	var failure error
	ends := nameEnds(path)
	for _, end := range ends {
		fragment, err := s.find(path[:end])
		if fragment != nil {
			var inner field.Path
			if inner, err = resolveRest(fragment, path[end:]); err == nil {
				return Field{fragment, inner}, nil
			}
		}
		if err != nil {
			failure = err // that of the longest name is the most telling
		}
	}
	if failure != nil {
		return Field{}, failure
	}
	name := path[:ends[0]]
	if len(ends) > 1 && s.isPackage(name) {
		name = path[:ends[1]]
	}
	return Field{}, s.unknown(name)
}

func resolveRest(fragment *Fragment, rest string) (field.Path, error) {
	if rest == "." {
		return field.Path{}, fmt.Errorf("a field name must follow %q", fragment.Name+".")
	}
	name := strings.TrimPrefix(rest, ".")
	path, err := field.Resolve(fragment.Type, name)
	if err != nil && fragment.Type.Kind() != reflect.Struct && strings.EqualFold(strings.TrimSpace(name), "Value") {
		return fragment.Whole().Path, nil // the one property of a type that has no fields
	}
	return path, err
}

func nameEnds(path string) []int {
	var ends []int
	depth := 0
	for i := range len(path) {
		if depth == 0 && i > 0 && (path[i] == '.' || path[i] == '[') {
			ends = append(ends, i)
		}
		switch path[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
	}
	return append(ends, len(path))
}

func (s *Schema) isPackage(name string) bool {
	return slices.ContainsFunc(s.all, func(f *Fragment) bool { return strings.HasPrefix(f.Type.String(), name+".") })
}

// NameEnum declares that the i-th name stands for the value i of an integer field.
func (s *Schema) NameEnum(f Field, names []string) error {
	t := f.Followed().Type
	if !field.IsInteger(t.Kind()) {
		return fmt.Errorf("%s cannot have enum names: it is a %s, not an integer", f, f.Type)
	}
	bits := t.Bits()
	if field.IsSigned(t.Kind()) {
		bits--
	}
	if len(names) > 0 && uint64(len(names)-1)>>bits != 0 {
		return fmt.Errorf("%s is a %s, too small for %d enum names", f, t, len(names))
	}
	if slices.Equal(f.Fragment.enums[f.Route()], names) {
		return nil
	}
	// Printers that were handed out keep the map that they were made with.
	enums := map[string][]string{}
	maps.Copy(enums, f.Fragment.enums)
	enums[f.Route()] = slices.Clone(names)
	f.Fragment.enums, f.Fragment.printers = enums, nil
	s.version++
	return nil
}

// Enum returns the names of a field's values, or nil if it has neither declared names nor String.
func (s *Schema) Enum(f Field) *field.Enum { return s.Printer(f).Enum() }

// EnumValue returns the value that a name stands for in a field, sign-extended.
func (s *Schema) EnumValue(f Field, name string) (uint64, bool) {
	if enum := s.Enum(f); enum != nil {
		return enum.Value(name)
	}
	return 0, false
}

// maxPrinters bounds a fragment's cache, since slices and recursive types have endless paths.
const maxPrinters = 512

// Printer returns a printer for what f.At returns.
func (s *Schema) Printer(f Field) *field.Printer {
	key := printerKey{f.Route(), f.Type}
	if printer := f.Fragment.printers[key]; printer != nil {
		return printer
	}
	if f.Fragment.printers == nil || len(f.Fragment.printers) >= maxPrinters {
		f.Fragment.printers = map[printerKey]*field.Printer{}
	}
	printer := field.NewPrinter(f.Path, field.Style{
		Handle: s.storage.HandleType(),
		Split:  func(handle uint64) (uint32, uint32) { return s.storage.Split(ecs.Handle(handle)) },
		Names:  f.Fragment.enums,
	})
	f.Fragment.printers[key] = printer
	return printer
}
