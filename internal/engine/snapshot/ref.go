package snapshot

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/usage"
)

// EntityRef names an entity, as answers print it and questions take it.
//
// With a run, a handle and the declared UID, it stands for one entity. With less, as in "#42", it may stand
// for several. A guessed UID finds entities that have no other name in the reference, and is otherwise only a
// label; see [Identity].
type EntityRef struct {
	// Run counts from 1. It is 0 for any run.
	Run int

	Index, Generation uint32
	HasHandle         bool

	UID    drawq.UID
	HasUID bool
}

// String returns text that [ParseRef] reads: "#42 (entity 7.0)", "#42" or "entity 7.0", and then perhaps
// " in run 2".
func (ref EntityRef) String() string {
	text := fmt.Sprintf("entity %d.%d", ref.Index, ref.Generation)
	switch {
	case ref.HasUID && ref.HasHandle:
		text = fmt.Sprintf("#%s (%s)", ref.UID, text)
	case ref.HasUID:
		text = "#" + ref.UID.String()
	}
	if ref.Run != 0 {
		text += " in run " + strconv.Itoa(ref.Run)
	}
	return text
}

const (
	uidPattern    = `(?P<uid>[-+]?\d(?:[\d,_]*\d)?)`
	handlePattern = `(?P<index>\d+)\.(?P<generation>\d+)`
	// People paste whole lines, which may go on to give the entity's position.
	endPattern = `(?:\s+at \([^)]*\))?(?:,?\s+in run (?P<run>\d+))?`
)

// refForms has the longer forms first.
var refForms = []*regexp.Regexp{
	regexp.MustCompile(`^#?` + uidPattern + `\s*\(entity\s+` + handlePattern + `\)` + endPattern),
	regexp.MustCompile(`^` + handlePattern + `\s*\((?:#` + uidPattern + `|dead)\)` + endPattern),
	regexp.MustCompile(`^(?:entity\s+)?` + handlePattern + `(?::` + uidPattern + `)?` + endPattern),
	regexp.MustCompile(`^#?\s*` + uidPattern + endPattern),
}

// wholeForms would be ambiguous before an expression. They are the first two cells of a row of matches, and a UID with
// the value that a diff pairs it by.
var wholeForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?:#` + uidPattern + `|-)\s+` + handlePattern + endPattern + `$`),
	regexp.MustCompile(`^#` + uidPattern + `\s+".*"$`),
}

var refStart = regexp.MustCompile(`^\s*([-+#\d]|entity\s+\d)`)

// LooksLikeRef reports whether text is meant as an entity, rather than as the name of a type.
func LooksLikeRef(text string) bool { return refStart.MatchString(text) }

// ParseRef reads a reference. Besides what [EntityRef.String] prints, it takes a UID as "42" or "#1,053", a
// handle as "7.0", both as "7.0:42" or "#42 7.0", and a link as "7.0 (#42)" or "7.0 (dead)".
func ParseRef(text string) (EntityRef, error) {
	ref, rest, ok := cutRef(text, slices.Concat(wholeForms, refForms))
	if !ok || strings.TrimSpace(rest) != "" {
		return EntityRef{}, usage.Errorf(
			"%.80q is no entity; write a UID such as 42, or an index and a generation such as 7.0", text)
	}
	return ref, nil
}

// CutRef reads the reference that text starts with, and returns the rest.
func CutRef(text string) (ref EntityRef, rest string, ok bool) { return cutRef(text, refForms) }

func cutRef(text string, forms []*regexp.Regexp) (ref EntityRef, rest string, ok bool) {
	text = strings.TrimSpace(text)
	for _, form := range forms {
		parts := form.FindStringSubmatch(text)
		if parts == nil {
			continue
		}
		part := func(name string) string {
			if i := form.SubexpIndex(name); i >= 0 {
				return parts[i]
			}
			return ""
		}
		ref, err := newRef(part("uid"), part("index"), part("generation"), part("run"))
		return ref, text[len(parts[0]):], err == nil
	}
	return EntityRef{}, text, false
}

// newRef converts the parts of a reference, each of which may be empty.
func newRef(uid, index, generation, run string) (EntityRef, error) {
	ref := EntityRef{HasUID: uid != "", HasHandle: index != ""}
	var numbers [3]uint32
	for i, digits := range [...]string{index, generation, run} {
		n, err := strconv.ParseUint(cmp.Or(digits, "0"), 10, 32)
		if err != nil {
			return EntityRef{}, err
		}
		numbers[i] = uint32(n)
	}
	ref.Index = numbers[0]
	ref.Generation = numbers[1]
	ref.Run = int(numbers[2])
	if !ref.HasUID {
		return ref, nil
	}
	var err error
	ref.UID, err = drawq.ParseUID(human.Ungroup(uid))
	return ref, err
}

// IsNilName reports whether a word stands for a nil reference, or for no entity.
func IsNilName(word string) bool { return word == "nil" || word == "none" || word == "null" }
