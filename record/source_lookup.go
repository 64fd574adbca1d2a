package record

import (
	"regexp"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/past"
)

// sourceLookup gathers the statements for one answer. Without a source it gathers none.
type sourceLookup struct {
	recording *Recording
	found     []Statements
	warning   string
}

func (l *sourceLookup) isOn() bool { return l.recording.source != nil }

// ask reports false if the source cannot be read.
func (l *sourceLookup) ask(q SourceQuery) (Statements, bool) {
	if !l.isOn() {
		return Statements{}, false
	}
	var s Statements
	s, l.warning = l.recording.source.Statements(q)
	return s, s.Action != ""
}

// isOfSystem reports whether some statements were found, and in the system that was asked about if that is known.
func (s Statements) isOfSystem() bool { return len(s.Lines) > 0 && (!s.WholeProgram || s.System == "") }

// add adds the statements for the first query that has any in its system, or else for the first.
func (l *sourceLookup) add(queries ...SourceQuery) {
	for _, q := range queries {
		if l.addIfOfSystem(q) {
			return
		}
	}
	if s, ok := l.ask(queries[0]); ok {
		l.keep(s)
	}
}

func (l *sourceLookup) addIfOfSystem(q SourceQuery) bool {
	s, _ := l.ask(q)
	if s.isOfSystem() {
		l.keep(s)
	}
	return s.isOfSystem()
}

// addCreation adds the statements that create an entity, going by the one of its components that the fewest do.
func (l *sourceLookup) addCreation(at past.Moment, components []string) {
	best, ok := l.ask(queryAt(at, Creates, ""))
	for _, component := range components {
		s, _ := l.ask(queryAt(at, Creates, component))
		if s.isOfSystem() && (len(s.Lines) < len(best.Lines) || !best.isOfSystem()) {
			best = s
		}
	}
	if ok {
		l.keep(best)
	}
}

func (l *sourceLookup) keep(s Statements) {
	if !slices.ContainsFunc(l.found, func(other Statements) bool { return other.SourceQuery == s.SourceQuery }) {
		l.found = append(l.found, s)
	}
}

func queryAt(at past.Moment, action Action, field string) SourceQuery {
	betweenTicks := at.Stage == past.Starting || at.Kind == past.BetweenTicks || at.Kind == past.Closing
	return SourceQuery{System: at.System, BetweenTicks: betweenTicks, Action: action, Field: field}
}

// changeKinds gathers changes by their kind, so that a thousand elements of one list are one question to the source.
type changeKinds struct {
	kinds []*changeKind
	byKey map[changeKey]*changeKind
}

type changeKey struct {
	// general has [*] for each index and key.
	general  SourceQuery
	linkDied bool
}

type changeKind struct {
	changeKey
	// query has the whole field, as long as only one field is of this kind.
	query SourceQuery
}

// subscript matches an index or a key of a path.
var subscript = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]`)

// add adds a change of an entity that lives on, or of a resource.
func (k *changeKinds) add(at past.Moment, c Change, layouts []inspect.Layout) {
	component := componentOf(c.Field, layouts)
	if component == "" {
		return // it stands for changes that are not listed
	}
	q := queryAt(at, Writes, c.Field)
	switch {
	case c.Field == component && c.Old == "absent":
		q.Action = AddsComponent
	case c.Field == component && c.New == "absent":
		q.Action = RemovesComponent
	}
	wasLink := strings.HasPrefix(c.Old, "#") || strings.HasPrefix(c.Old, "entity ")
	lostTarget := c.New == "none" && strings.HasSuffix(c.Field, "(target)")
	key := changeKey{general: q, linkDied: wasLink && (c.New == "dead" || lostTarget)}
	key.general.Field = component + subscript.ReplaceAllString(c.Field[len(component):], "[*]")
	kind := k.byKey[key]
	if kind == nil {
		kind = &changeKind{changeKey: key, query: q}
		if k.byKey == nil {
			k.byKey = map[changeKey]*changeKind{}
		}
		k.byKey[key] = kind
		k.kinds = append(k.kinds, kind)
	}
	if kind.query != q {
		kind.query = key.general
	}
}

// componentOf returns the name of the component or the resource that a path starts with, or "".
func componentOf(path string, layouts []inspect.Layout) string {
	longest := ""
	for _, layout := range layouts {
		rest, ok := strings.CutPrefix(path, layout.Name)
		if ok && len(layout.Name) > len(longest) && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			longest = layout.Name
		}
	}
	return longest
}

func (l *sourceLookup) addKind(kind *changeKind) {
	if !kind.linkDied {
		l.add(kind.query)
		return
	}
	// The system has removed the link's target, or else has written a link that leads nowhere.
	removal := kind.query
	removal.Action = Removes
	removal.Field = ""
	if !strings.HasSuffix(kind.query.Field, "(target)") {
		l.add(removal, kind.query)
		return
	}
	// A relation loses its target in the same way by either.
	wrote := l.addIfOfSystem(kind.query)
	if !l.addIfOfSystem(removal) && !wrote {
		l.add(kind.query)
	}
}

// maxPrintedStatements limits the text of an answer. Its JSON has all.
const maxPrintedStatements = 12

// withStatements adds statements to an answer's text. Fields with the same system and lines share a heading.
func withStatements(text string, list []Statements) string {
	var merged []Statements
	for _, s := range list {
		i := slices.IndexFunc(merged, func(other Statements) bool {
			isAlike := other.System == s.System && other.Action == s.Action && other.Note == s.Note
			return isAlike && s.Action != Creates && slices.Equal(other.Lines, s.Lines)
		})
		if i < 0 {
			merged = append(merged, s)
		} else if !slices.Contains(strings.Split(merged[i].Field, ", "), s.Field) {
			merged[i].Field += ", " + s.Field
		}
	}
	lines := append([]string{text}, texts(merged[:min(len(merged), maxPrintedStatements)])...)
	if more := len(merged) - maxPrintedStatements; more > 0 {
		fields := human.Plural(more, "more field", "more fields")
		lines = append(lines, "and the statements of "+fields+"; name a field to see its own")
	}
	return strings.Join(lines, "\n")
}
