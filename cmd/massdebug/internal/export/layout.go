package export

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/massdebug/massdebug/internal/base/human"
)

// The columns that say whose row it is. They come first, in this order, as far as a table has them.
const (
	runColumn = iota
	tickColumn
	uidColumn
	entityColumn
	generationColumn
	pooledColumn
)

type column struct {
	name string
	kind kind
}

// layout is the columns of all runs together.
type layout struct {
	// columns has the keys, and from there on goes with fields.
	columns []column
	keys    int

	fields  []field
	byPath  map[string]int
	uid     field
	skipped []string
	pools   bool
	// perEntity is false if only resources were chosen. Then a tick has one row.
	perEntity bool
	// missing goes with the names in the request.
	missing []absence
}

type field struct {
	path string
	kind kind
	// run is the first that has it.
	run string
}

// absence counts the runs that lack a name, and has the first of them.
type absence struct {
	runs  int
	run   string
	fault error
}

func (l *layout) add(run string, c *choice) error {
	if l.byPath == nil {
		l.byPath, l.uid, l.missing = map[string]int{}, field{"the UID", c.uid, run}, make([]absence, len(c.faults))
	}
	for _, s := range c.sources {
		i, known := l.byPath[s.path]
		if !known {
			i, l.byPath[s.path], l.fields = len(l.fields), len(l.fields), append(l.fields, field{s.path, s.kind, run})
		}
		if err := l.fields[i].widen(s.kind); err != nil {
			return err
		}
		l.perEntity = l.perEntity || !s.field.Component.Resource
	}
	if c.tooMany() || len(l.fields) > maxColumns {
		return FieldError{fmt.Errorf("the fields are over the limit of %s; choose some with -fields", human.Count(maxColumns))}
	}
	for i, fault := range c.faults {
		if m := &l.missing[i]; fault != nil {
			if m.runs++; m.runs == 1 {
				m.run, m.fault = run, fault
			}
		}
	}
	for _, path := range c.skipped {
		if !slices.Contains(l.skipped, path) {
			l.skipped = append(l.skipped, path)
		}
	}
	if l.pools = l.pools || c.pools; !l.perEntity {
		return nil
	}
	return l.uid.widen(c.uid)
}

func (f *field) widen(to kind) error {
	wider, ok := f.kind.join(to)
	if !ok {
		return fmt.Errorf("%s is %v, but %v in %s, and no column holds both; export the two apart", f.path, to, f.kind, f.run)
	}
	f.kind = wider
	return nil
}

// finishLayout names the columns, once all runs have been added.
func (p *Plan) finishLayout() error {
	l := &p.layout
	for i, m := range l.missing {
		if m.runs == len(p.runs) {
			return FieldError{m.fault}
		} else if m.runs > 0 {
			p.warn("%s is empty in %d of %d runs; in %s: %v", p.request.Fields[i], m.runs, len(p.runs), m.run, m.fault)
		}
	}
	l.skipped = slices.DeleteFunc(l.skipped, func(path string) bool { _, named := l.byPath[path]; return named })
	if n := len(l.skipped); n > 0 {
		const most = 8
		list := strings.Join(l.skipped[:min(n, most)], ", ")
		if n > most {
			list += fmt.Sprintf(" and %d more", n-most)
		}
		p.warn("no column for %s; name a list, a map or an element in -fields to have it, if it was recorded", list)
	}
	if len(l.fields) == 0 {
		return FieldError{fmt.Errorf("there is no value to export%s", strings.Join(append([]string{""}, p.Warnings...), "; "))}
	}

	l.columns = []column{{"run", textKind}, {"tick", int64Kind}, {"uid", l.uid.kind}, {"entity", uint32Kind}, {"generation", uint32Kind}, {"pooled", boolKind}}
	taken := map[string]bool{}
	for _, key := range l.columns {
		taken[key.name] = true
	}
	if !l.perEntity {
		l.columns = l.columns[:uidColumn]
	} else if !l.pools {
		l.columns = l.columns[:pooledColumn]
	}
	l.keys = len(l.columns)
	for _, f := range l.fields {
		l.columns = append(l.columns, column{columnName(f.path, taken), f.kind})
	}
	return nil
}

// columnName makes a name that needs no quotes in SQL, and differs from the others in more than case.
func columnName(path string, taken map[string]bool) string {
	words := strings.FieldsFunc(path, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	base := strings.Join(words, "_")
	name := base
	for n := 2; name == "" || taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(base, "_", n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
