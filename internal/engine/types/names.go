package types

import (
	"reflect"
	"slices"
	"strings"
)

// selectable is a field of a struct, or of a struct that is embedded in it.
type selectable struct {
	Field
	index []int  // the number of the field at each level
	path  string // with every embedded field spelt out
	// libraryState says that walks leave it out as Private.
	libraryState bool
}

// selectableFields lists a struct's fields, each embedded one followed by its own. Some of them
// may be shadowed or ambiguous.
func selectableFields(t *Type) []selectable { return appendSelectable(nil, t, selectable{}, nil) }

func appendSelectable(all []selectable, t *Type, via selectable, outer []*Type) []selectable {
	const most = 1 << 14 // structs that embed pointers to each other have very many paths
	if len(all) > most || slices.ContainsFunc(outer, t.Same) {
		return all
	}
	for i, f := range t.Fields {
		if f.Name == "_" {
			continue
		}
		private := slices.ContainsFunc(t.Members, func(m Field) bool { return m.Type.Reason == Private && m.Name == f.Name })
		s := selectable{f, append(slices.Clip(via.index), i), Join(via.path, f.Name), via.libraryState || private}
		if all = append(all, s); f.Embedded {
			all = appendSelectable(all, f.Type.pointee(), s, append(outer, t))
		}
	}
	return all
}

// shallowest applies Go's rule for selectors: the name is valid if exactly one field is returned.
func shallowest(all []selectable, matches func(name string) bool) (found []selectable) {
	for _, f := range all {
		switch {
		case !matches(f.Name):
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

// Names lists the paths in a type that are worth offering in a picker: its fields, promoted ones
// included, and theirs to a depth of three. What is private to another package, such as the
// insides of a time.Time, is left out, though Resolve finds it.
func Names(root *Type) []string {
	root = root.pointee()
	lister := nameLister{home: root.Package}
	lister.add(root, "", 1)
	return lister.names
}

type nameLister struct {
	names []string
	home  string // the package of the root's own private fields
}

func (l *nameLister) add(t *Type, prefix string, depth int) {
	all := selectableFields(t)
	for _, f := range all {
		own := depth == 1 && len(f.index) == 1
		if f.libraryState || isStandardLibrary(f.PrivateTo) || f.PrivateTo != "" && !own && f.PrivateTo != l.home {
			continue
		}
		if len(f.index) > 1 {
			if found := shallowest(all, func(name string) bool { return name == f.Name }); len(found) > 1 || found[0].path != f.path {
				continue
			}
		}
		inner := f.Type.pointee()
		promotes := f.Embedded && inner.Kind == reflect.Struct
		if promotes && (inner.Size == 0 || len(t.Fields) == 1) {
			continue // a marker, or the whole of its owner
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

// isStandardLibrary goes by the first part of a package's path. A program's own may have no dot in
// that either, so the absence of one is not enough.
func isStandardLibrary(pkg string) bool {
	root, _, _ := strings.Cut(pkg, "/")
	return slices.Contains(standardRoots, root)
}

var standardRoots = strings.Fields("bufio bytes container context crypto database encoding errors hash image io log math net os " +
	"reflect regexp strings sync text time unique weak")
