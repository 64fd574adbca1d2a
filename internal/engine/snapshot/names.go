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

// ErrNotRegistered is in the error for a name that no type has, though one may have it later.
var ErrNotRegistered = errors.New("not registered yet")

// A spelling is one of the names that a component answers to.
type spelling struct {
	text      string
	component *Component
}

var (
	importPath = regexp.MustCompile(`[^\s\[\],*()]*/`)
	qualifier  = regexp.MustCompile(`[^\s\[\],*()]*\.`)
	localMark  = regexp.MustCompile(`·\d+`) // the compiler's mark on a type declared in a function
)

// spellingsOf returns the names to show for a type, shortest first, and those only to accept.
func spellingsOf(t *types.Type) (shown, accepted []string) {
	full := localMark.ReplaceAllString(t.Text, "")
	qualified := importPath.ReplaceAllString(full, "")
	bare := qualifier.ReplaceAllString(qualified, "")
	if t.Name == "" || t.Package == "" {
		return []string{qualified}, []string{bare}
	}
	pkg, short, _ := strings.Cut(qualified, ".")
	generic, _, _ := strings.Cut(short, "[")
	return []string{short, qualified, t.Package + "." + localMark.ReplaceAllString(t.Name, "")},
		[]string{bare, pkg + "." + bare, generic, pkg + "." + generic, full}
}

// chooseNames lists every spelling, and then names each component by one that leads back to it.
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
	// The types that declarations know keep their numbers, so they go first.
	order := slices.DeleteFunc(slices.Clone(s.all), func(c *Component) bool { return !s.wasRegistered(c) })
	everything, namesakes := s.AsOf(s.Known()), map[string]int{}
	for _, c := range slices.Concat(order, s.announced, s.all) {
		if c.Name != "" {
			continue
		}
		names := shown[c]
		at := slices.IndexFunc(names, func(text string) bool { return slices.Equal(everything.bestMatches(text), []*Component{c}) })
		if at >= 0 {
			c.Name = names[at]
			continue
		}
		// Types from two functions of a package, or one type as component and as resource.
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

// bestMatches returns the best owners of a name: exact case beats another, and then a component
// beats a resource.
func (s *Schema) bestMatches(name string) []*Component {
	name = withoutSpaces(name)
	var best []*Component
	bestRank := -1
	for _, entry := range s.spellings[strings.ToLower(name)] {
		if !entry.component.announced && !s.wasRegistered(entry.component) {
			continue
		}
		rank := 0
		if entry.text == name {
			rank += 2
		}
		if !s.wasResource(entry.component) {
			rank++
		}
		if rank > bestRank {
			best, bestRank = best[:0], rank
		}
		if rank == bestRank && !slices.Contains(best, entry.component) {
			best = append(best, entry.component)
		}
	}
	return best
}

// find returns nil and no error for a name that nothing answers to.
func (s *Schema) find(name string) (*Component, error) {
	name = strings.TrimSpace(name)
	found := s.bestMatches(name)
	if len(found) == 0 && name != "" && (name[0] == 'F' || name[0] == 'f') {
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

// Lookup finds a type by name, ignoring case and surrounding spaces, as typed and then without
// one leading F. The name may have its package, or its import path, in front.
func (s *Schema) Lookup(name string) (*Component, error) {
	if len(name) > types.MaxPathBytes {
		return nil, fmt.Errorf("a name of %d bytes is over the limit of %d", len(name), types.MaxPathBytes)
	}
	c, err := s.find(name)
	if c == nil && err == nil {
		err = s.unknown(name)
	}
	return c, err
}

func (s *Schema) unknown(name string) error {
	name = strings.TrimSpace(name)
	if name == "" {
		return errors.New("the component name is empty")
	}
	const maxFields = 3
	fields := s.FieldsNamed(name)
	meant := slices.Concat(fields[:min(len(fields), maxFields)], suggest.Nearest(name, s.Names()))
	if len(meant) == 0 {
		return fmt.Errorf("component %q is %w", name, ErrNotRegistered)
	}
	return fmt.Errorf("component %q is %w; did you mean %s?", name, ErrNotRegistered, suggest.Either(meant))
}

// FieldsNamed returns the whole path of every field with a name, in any case, shallowest first.
func (s *Schema) FieldsNamed(name string) []string {
	var found []string
	for _, c := range s.all {
		for _, path := range types.Names(c.Type) {
			if strings.EqualFold(path[strings.LastIndexByte(path, '.')+1:], name) {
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
