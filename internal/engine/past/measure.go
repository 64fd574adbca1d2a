package past

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Measure is one expression of a series: a value of package search, perhaps after the name of an entity. A recording
// evaluates it at each of its ticks, and a debugger on the world as it is now.
type Measure struct {
	// Entity names the entities to read the value from. It is nil if the expression names none.
	Entity *EntityRef
	// Omitted has what the evaluations so far have passed over.
	Omitted omit.List

	text, value string
	// overMany reports that the value is summarized over all entities. Evaluate sets it, because it depends
	// on the world's types.
	overMany bool
}

// ParseMeasure cuts off an expression's entity. The value is not checked until it is evaluated.
func ParseMeasure(text string) (*Measure, error) {
	text = strings.TrimSpace(text)
	m := &Measure{text: text, value: text}
	ref, rest, hasRef := snapshot.CutRef(text)
	// People also write "#42.Health.Current" and "#42: Health.Current".
	value := strings.TrimLeft(rest, ".: \t\n")
	first, _ := utf8.DecodeRuneInString(value)
	isMarked := strings.HasPrefix(text, "#") || (hasRef && strings.HasPrefix(text, "entity"))
	switch {
	case isMarked && !hasRef:
		_, err := snapshot.ParseRef(text)
		return nil, err
	case isMarked && value == "":
		return nil, usage.Errorf("%.80q names no value; write it as in #42 Health.Current", text)
	case strings.HasPrefix(value, "==") || strings.HasPrefix(value, "!="):
		return m, nil // the entity is compared with a link
	case strings.HasPrefix(rest, ".") && strings.ContainsFunc(value, endsFieldPath):
		return m, nil // as in a search, only the path that starts at the entity is about it
	case isMarked:
	case hasRef && ref.HasHandle && value != rest && (unicode.IsLetter(first) || first == '_'):
	default:
		return m, nil // it may start with a number, as "7.0 * Health.Current" does
	}
	m.Entity = &ref
	m.value = value
	return m, nil
}

func endsFieldPath(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.'
}

// Names returns a name for each figure that Evaluate appends. Call it only after Evaluate.
func (m *Measure) Names() []string {
	if m.overMany {
		return []string{"min " + m.text, "mean " + m.text, "max " + m.text}
	}
	return []string{m.text}
}

// NamesFor returns a name for the value of each of the entities that the expression names. If there are
// several, each name is an expression for that one entity.
func (m *Measure) NamesFor(entities []EntityRef) []string {
	if len(entities) <= 1 {
		return []string{m.text}
	}
	var names []string
	for _, entity := range entities {
		names = append(names, entity.String()+" "+m.value)
	}
	return names
}

// Evaluate appends the figures of an expression that names no entity: its one value for the world, or else its min,
// mean and max over the entities. Call it inside a pass of the workspace.
func (m *Measure) Evaluate(row []search.Figure, w *loop.Workspace, s *snapshot.Snapshot) ([]search.Figure, error) {
	value, err := m.program(w)
	if err != nil {
		return row, err
	}
	defer m.noteOmissions(value)
	m.overMany = m.overMany || !value.OfWorld
	if !m.overMany {
		return append(row, value.FigureAt(s, w.Driver, search.Hit{})), w.Driver.CheckDeadline()
	}
	figures, err := value.MinMeanMax(s, w.Driver)
	return append(row, figures[:]...), err
}

// EvaluateFor is Evaluate for an expression that names entities. It appends a figure for each hit, of which a
// nil one stands for an entity that is not alive.
func (m *Measure) EvaluateFor(
	row []search.Figure, w *loop.Workspace, s *snapshot.Snapshot, hits []*search.Hit,
) ([]search.Figure, error) {
	value, err := m.program(w)
	if err != nil {
		return row, err
	}
	for _, hit := range hits {
		figure := search.NoFigure
		if hit != nil {
			figure = value.FigureAt(s, w.Driver, *hit)
		}
		row = append(row, figure)
	}
	m.noteOmissions(value)
	return row, w.Driver.CheckDeadline()
}

func (m *Measure) program(w *loop.Workspace) (*search.Program, error) {
	value, err := w.NumberProgram(m.value)
	if err == nil && value.IsText() {
		return nil, usage.Errorf("%s is text, and a series needs a number; compare it with something, or count the matches",
			m.value)
	}
	return value, err
}

// noteOmissions leaves out the lack of a previous tick, which shows as a missing value.
func (m *Measure) noteOmissions(program *search.Program) {
	for _, omission := range program.Omissions() {
		if omission.Kind != omit.NoPrevious {
			m.Omitted.Add(omission)
		}
	}
}
