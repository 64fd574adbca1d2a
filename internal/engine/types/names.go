package types

import (
	"reflect"
	"slices"
	"strings"
)

// selectable is a field of a struct, or of a struct that is embedded in it.
type selectable struct {
	Field
	index []int  // the index of the field at each level of embedding
	path  string // with every embedded field spelt out
	// libraryState says that walks leave the field out as Private.
	libraryState bool
}

// selectableFields lists a struct's fields. Each embedded field is followed by its own fields. Some
// of the fields may be shadowed or ambiguous.
func selectableFields(t *Type) []selectable { return appendSelectable(nil, t, selectable{}, nil) }

// appendSelectable appends the fields of t, which was reached through the embedded field via. outer
// lists the structs that embed t.
func appendSelectable(all []selectable, t *Type, via selectable, outer []*Type) []selectable {
	const maxFields = 1 << 14 // structs that embed pointers to each other have very many paths
	if len(all) > maxFields || slices.ContainsFunc(outer, t.Same) {
		return all
	}
	for i, f := range t.Fields {
		if f.Name == "_" {
			continue
		}
		private := slices.ContainsFunc(t.Members, func(m Field) bool {
			return m.Type.Reason == Private && m.Name == f.Name
		})
		s := selectable{
			Field:        f,
			index:        append(slices.Clip(via.index), i),
			path:         Join(via.path, f.Name),
			libraryState: via.libraryState || private,
		}
		all = append(all, s)
		if f.Embedded {
			all = appendSelectable(all, f.Type.pointee(), s, append(outer, t))
		}
	}
	return all
}

// shallowest returns the matching fields that are embedded least deeply. By Go's rule for selectors,
// a name is valid if exactly one field is returned.
func shallowest(all []selectable, matches func(name string) bool) []selectable {
	var found []selectable
	for _, f := range all {
		switch {
		case !matches(f.Name):
			continue
		case len(found) == 0 || len(f.index) < len(found[0].index):
			found = []selectable{f}
		case len(f.index) == len(found[0].index):
			found = append(found, f)
		}
	}
	return found
}

const (
	nameDepth = 3
	maxNames  = 512
)

// Names lists the paths in a type that are worth offering in a picker: its fields, including promoted
// ones, and their fields to a depth of three. It omits fields that are private to another package,
// such as the insides of a time.Time, although Resolve finds them.
func Names(root *Type) []string {
	root = root.pointee()
	lister := nameLister{home: root.Package}
	lister.add(root, "", 1)
	return lister.names
}

type nameLister struct {
	names []string
	home  string // the root type's package, whose private fields are listed
}

func (l *nameLister) add(t *Type, prefix string, depth int) {
	all := selectableFields(t)
	for _, f := range all {
		promoted := len(f.index) > 1
		declaredInRoot := depth == 1 && !promoted
		privateToOther := f.PrivateTo != "" && f.PrivateTo != l.home && !declaredInRoot
		if f.libraryState || isStandardLibrary(f.PrivateTo) || privateToOther {
			continue
		}
		if promoted {
			found := shallowest(all, func(name string) bool { return name == f.Name })
			if len(found) > 1 || found[0].path != f.path {
				continue // ambiguous or shadowed
			}
		}
		inner := f.Type.pointee()
		promotes := f.Embedded && inner.Kind == reflect.Struct
		if promotes && (inner.Size == 0 || len(t.Fields) == 1) {
			continue // a marker, or the struct's only field
		}
		if len(l.names) >= maxNames && depth > 1 {
			return
		}
		name := Join(prefix, f.Name)
		l.names = append(l.names, name)
		if !promotes && depth < nameDepth {
			l.add(inner, name, depth+1)
		}
	}
}

// isStandardLibrary looks the first element of a package path up in a list. Testing that it has no dot
// would not be enough, since a program's own module path may have no dot either.
func isStandardLibrary(pkg string) bool {
	root, _, _ := strings.Cut(pkg, "/")
	return slices.Contains(standardRoots, root)
}

var standardRoots = strings.Fields(`archive bufio bytes compress container context crypto database debug embed encoding
	errors expvar flag fmt go hash html image index internal io iter log math mime net os plugin reflect regexp runtime
	sort strconv strings sync syscall testing text time unicode unique vendor weak`)
