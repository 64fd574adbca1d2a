package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
)

// The key columns, which identify a row. They come first, in this order. A table may lack the later ones.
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

// layout describes the table's columns, merged over all runs.
type layout struct {
	// columns holds the key columns, followed by a column for each of fields and then of labels.
	columns []column
	keys    int // the number of key columns

	fields    []field
	byPath    map[string]int // indices into fields
	labels    []string       // the names of the labels that any of the files has
	uid       field
	skipped   []string
	hasPooled bool
	// perEntity is false if only resources were chosen. Then each tick has one row.
	perEntity bool
	// missing has an entry for each name in the request.
	missing []missingName
}

type field struct {
	path string
	// title is what the column is named after.
	title string
	kind  kind
	// firstRun is the name of the first run that has the field.
	firstRun string
}

// missingName counts the runs that lack a requested name. It keeps the first such run, and its error.
type missingName struct {
	runs     int
	firstRun string
	err      error
}

// add merges one run's selection into the layout.
func (l *layout) add(run string, sel *selection) error {
	if l.byPath == nil {
		l.byPath = map[string]int{}
		l.uid = field{path: "the UID", kind: sel.uidKind, firstRun: run}
		l.missing = make([]missingName, len(sel.errs))
	}
	for _, s := range sel.sources {
		i, known := l.byPath[s.path]
		if !known {
			i = len(l.fields)
			l.byPath[s.path] = i
			l.fields = append(l.fields, field{path: s.path, title: s.title(), kind: s.kind, firstRun: run})
		}
		if err := l.fields[i].widen(s.kind); err != nil {
			return err
		}
	}
	l.perEntity = l.perEntity || sel.everyEntity || len(sel.components) > 0
	if sel.tooMany() || len(l.fields) > maxColumns {
		limit := human.Count(maxColumns)
		return FieldError{fmt.Errorf("the fields are over the limit of %s; choose some with -fields", limit)}
	}
	for i, err := range sel.errs {
		if err == nil {
			continue
		}
		m := &l.missing[i]
		m.runs++
		if m.runs == 1 {
			m.firstRun = run
			m.err = err
		}
	}
	for _, path := range sel.skipped {
		if !slices.Contains(l.skipped, path) {
			l.skipped = append(l.skipped, path)
		}
	}
	l.hasPooled = l.hasPooled || sel.hasPooled
	if !l.perEntity {
		return nil
	}
	return l.uid.widen(sel.uidKind)
}

func (f *field) widen(to kind) error {
	wider, ok := f.kind.join(to)
	if !ok {
		return fmt.Errorf("%s is %v, but %v in %s, and no column holds both; export the two apart",
			f.path, to, f.kind, f.firstRun)
	}
	f.kind = wider
	return nil
}

// finishLayout reports missing and skipped fields, and names the columns. Call it after the last run
// has been added.
func (p *Plan) finishLayout() error {
	l := &p.layout
	for i, m := range l.missing {
		if m.runs == len(p.runs) {
			return FieldError{m.err}
		}
		if m.runs > 0 {
			p.warn("%s is empty in %d of %d runs; in %s: %v",
				p.request.names()[i], m.runs, len(p.runs), m.firstRun, m.err)
		}
	}
	l.skipped = slices.DeleteFunc(l.skipped, func(path string) bool {
		_, hasColumn := l.byPath[path]
		return hasColumn
	})
	if n := len(l.skipped); n > 0 {
		const maxListed = 8
		list := strings.Join(l.skipped[:min(n, maxListed)], ", ")
		if n > maxListed {
			list += fmt.Sprintf(" and %d more", n-maxListed)
		}
		p.warn("no column for %s; if it was recorded, -each gives a row for each element of a list or a map, "+
			"and -fields takes one element or the whole", list)
	}
	if len(l.fields) == 0 {
		reasons := ""
		for _, warning := range p.Warnings {
			reasons += "; " + warning
		}
		return FieldError{fmt.Errorf("there is no value to export%s", reasons)}
	}

	l.columns = []column{
		{"run", textKind},
		{"tick", int64Kind},
		{"uid", l.uid.kind},
		{"entity", uint32Kind},
		{"generation", uint32Kind},
		{"pooled", boolKind},
	}
	taken := map[string]bool{}
	for _, key := range l.columns {
		taken[key.name] = true
	}
	if !l.perEntity {
		l.columns = l.columns[:uidColumn]
	} else if !l.hasPooled {
		l.columns = l.columns[:pooledColumn]
	}
	l.keys = len(l.columns)
	for _, f := range l.fields {
		l.columns = append(l.columns, column{columnName(f.title, taken), f.kind})
	}
	for _, run := range p.runs {
		l.labels = slices.AppendSeq(l.labels, maps.Keys(run.labels))
	}
	slices.Sort(l.labels)
	l.labels = slices.Compact(l.labels)
	for _, name := range l.labels {
		l.columns = append(l.columns, column{columnName(name, taken), textKind})
	}
	return nil
}
