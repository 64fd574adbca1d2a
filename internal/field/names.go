package field

import "reflect"

const (
	nameDepth = 3
	maxNames  = 512
)

// Names lists the paths in a type that are worth offering in a picker: its fields, promoted ones
// included, and theirs to a depth of three. What is private to another package, such as the
// insides of a time.Time, is left out, though Resolve finds it.
func Names(root reflect.Type) []string {
	root = pointee(root)
	lister := nameLister{}
	lister.add(root, "", 1)
	return lister.names
}

type nameLister struct {
	names []string
	home  string // the package of the root's own private fields
}

func (l *nameLister) add(t reflect.Type, prefix string, depth int) {
	if t.Kind() != reflect.Struct {
		return
	}
	if depth == 1 {
		l.home = t.PkgPath()
	}
	for _, f := range reflect.VisibleFields(t) {
		own := depth == 1 && len(f.Index) == 1
		if f.Name == "_" || !f.IsExported() && !own && f.PkgPath != l.home {
			continue
		}
		inner := pointee(f.Type)
		promotes := f.Anonymous && inner.Kind() == reflect.Struct
		if promotes && (inner.Size() == 0 || t.NumField() == 1) {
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
