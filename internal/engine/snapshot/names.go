package snapshot

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// ErrNotRegistered is wrapped by the error for a name that no type has yet.
var ErrNotRegistered = errors.New("not registered yet")

// notRecorded is a recording's wording of [ErrNotRegistered].
type notRecorded string

func (e notRecorded) Error() string        { return string(e) }
func (e notRecorded) Is(target error) bool { return target == ErrNotRegistered }

// errMissing says why no type has a name. A live world may yet register the type, but a recording will not.
func (s *Schema) errMissing() error {
	switch recording := s.Catalog.Recording; {
	case recording == nil:
		return ErrNotRegistered
	case recording.GainsTypes:
		return notRecorded("not in the recording at this tick")
	}
	return notRecorded("not in the recording")
}

// A spelling is one of the names that refer to a component.
type spelling struct {
	text      string
	component *Component
}

var (
	importPath      = regexp.MustCompile(`[^\s\[\],*()]*/`)
	qualifier       = regexp.MustCompile(`[^\s\[\],*()]*\.`)
	localTypeSuffix = regexp.MustCompile(`·\d+`) // the compiler adds it to a type declared in a function
)

// spellingsOf returns the names that may be shown for a type, shortest first, and further names that
// are only accepted as input.
func spellingsOf(t *types.Type) (shown, accepted []string) {
	full := localTypeSuffix.ReplaceAllString(t.Text, "")
	qualified := importPath.ReplaceAllString(full, "")
	bare := qualifier.ReplaceAllString(qualified, "")
	if t.Name == "" || t.Package == "" {
		return []string{qualified}, []string{bare}
	}
	pkg, short, _ := strings.Cut(qualified, ".")
	generic, _, _ := strings.Cut(short, "[")
	withImportPath := t.Package + "." + localTypeSuffix.ReplaceAllString(t.Name, "")
	shown = []string{short, qualified, withImportPath}
	accepted = []string{bare, pkg + "." + bare, generic, pkg + "." + generic, full}
	return shown, accepted
}

// chooseNames indexes every spelling. It then names each component by its first spelling that refers
// to no other type.
func (s *Schema) chooseNames() {
	s.spellings = map[string][]spelling{}
	shown := map[*Component][]string{}
	for _, c := range s.all {
		var accepted []string
		shown[c], accepted = spellingsOf(c.Type)
		for _, text := range append(accepted, shown[c]...) {
			s.addSpelling(text, c)
		}
	}
	// The types that the declarations could refer to are named first, so that a later type cannot
	// change their "#n" suffixes.
	inScope := slices.DeleteFunc(slices.Clone(s.all), func(c *Component) bool { return !s.wasRegistered(c) })
	everything := s.AsOf(s.Known())
	namesakes := map[string]int{}
	for _, c := range slices.Concat(inScope, s.announced, s.all) {
		if c.Name != "" {
			continue
		}
		names := shown[c]
		unambiguous := func(text string) bool { return slices.Equal(everything.bestMatches(text), []*Component{c}) }
		if i := slices.IndexFunc(names, unambiguous); i >= 0 {
			c.Name = names[i]
			continue
		}
		// No spelling is unique, so the name gets a number. This happens when two functions of a package
		// declare types of the same name, or when a type is both a component and a resource.
		namesakes[names[0]]++
		c.Name = names[0] + "#" + strconv.Itoa(namesakes[names[0]])
		s.addSpelling(c.Name, c)
	}
}

func (s *Schema) addSpelling(text string, c *Component) {
	entry := spelling{withoutSpaces(text), c}
	if key := strings.ToLower(entry.text); !slices.Contains(s.spellings[key], entry) {
		s.spellings[key] = append(s.spellings[key], entry)
	}
}

// withoutSpaces drops the spaces that people put around a name and between type arguments.
func withoutSpaces(name string) string { return strings.ReplaceAll(strings.TrimSpace(name), ", ", ",") }

// bestMatches returns the types that match a name best. A match in exact letter case beats any other,
// and after that a component beats a resource.
func (s *Schema) bestMatches(name string) []*Component {
	found := s.spelt(withoutSpaces(name))
	if components := slices.DeleteFunc(slices.Clone(found), s.wasResource); len(components) > 0 {
		return components
	}
	return found
}

// AllNamed returns every type that a name could mean. Unlike Lookup, it does not prefer a component to a resource.
func (s *Schema) AllNamed(name string) []*Component {
	name = withoutSpaces(name)
	found := s.spelt(name)
	if len(found) == 0 && hasLeadingF(name) {
		found = s.spelt(name[1:])
	}
	return found
}

// spelt returns the types that have a name in exact letter case, or else those that have it in any.
func (s *Schema) spelt(name string) []*Component {
	var exact, others []*Component
	for _, entry := range s.spellings[strings.ToLower(name)] {
		c := entry.component
		switch {
		case !c.announced && !s.wasRegistered(c):
		case entry.text == name && !slices.Contains(exact, c):
			exact = append(exact, c)
		case !slices.Contains(others, c):
			others = append(others, c)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return others
}

// hasLeadingF reports whether a name has an F in front, as Unreal writes it. An F that could start a word counts only
// if a capital follows, as in FLight. Otherwise Flight would mean Light, and Faction would mean Action.
func hasLeadingF(name string) bool {
	if len(name) < 2 || name[0] != 'F' && name[0] != 'f' {
		return false
	}
	rest := name[1:]
	couldStartWord := strings.ContainsAny(strings.ToLower(rest[:1]), "aeiouyjlr")
	isCapitalized := rest[:1] != strings.ToLower(rest[:1]) && rest != strings.ToUpper(rest)
	return !couldStartWord || isCapitalized
}

// find is like Lookup, but returns nil and no error if no type has the name.
func (s *Schema) find(name string) (*Component, error) {
	name = strings.TrimSpace(name)
	found := s.bestMatches(name)
	if len(found) == 0 && hasLeadingF(name) {
		found = s.bestMatches(name[1:])
	}
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("component %q is ambiguous; write %s", name, suggest.Either(namesOf(found)))
}

// Lookup finds a type by name, ignoring case and surrounding spaces. It tries the name as typed, and
// then without a leading F. The name may be qualified by its package or its import path.
func (s *Schema) Lookup(name string) (*Component, error) {
	if len(name) > types.MaxPathBytes {
		return nil, fmt.Errorf("a name of %d bytes is over the limit of %d", len(name), types.MaxPathBytes)
	}
	c, err := s.find(name)
	if c == nil && err == nil {
		err = s.unknownNameError(name)
	}
	return c, err
}

func (s *Schema) unknownNameError(name string) error {
	name = strings.TrimSpace(name)
	if name == "" {
		return errors.New("the component name is empty")
	}
	const maxFields = 3
	fields := s.FieldsNamed(name)
	fields = fields[:min(len(fields), maxFields)]
	suggestions := slices.Concat(fields, suggest.Nearest(name, s.Names()))
	if len(suggestions) == 0 {
		return fmt.Errorf("component %q is %w", name, s.errMissing())
	}
	return fmt.Errorf("component %q is %w; did you mean %s?", name, s.errMissing(), suggest.Either(suggestions))
}

// FieldsNamed returns the full path of every field with a name, ignoring case, shallowest first.
func (s *Schema) FieldsNamed(name string) []string {
	var found []string
	for _, c := range s.all {
		for _, path := range types.Names(c.Type) {
			lastName := path[strings.LastIndexByte(path, '.')+1:]
			if strings.EqualFold(lastName, name) {
				found = append(found, types.Join(c.Name, path))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	return found
}

// Names lists the name of every type, announced ones included.
func (s *Schema) Names() []string { return namesOf(s.all) }

func namesOf(components []*Component) []string {
	names := make([]string, len(components))
	for i, c := range components {
		names[i] = c.Name
	}
	return names
}
