package guess

import (
	"slices"
	"strings"
)

// words splits a Go name or path into lower-case words, without digits or type arguments:
// "Body.WorldPos2D" gives body, world, pos, d.
func words(name string) []string {
	name, _, _ = strings.Cut(name, "[")
	var found []string
	start := -1
	flush := func(end int) {
		if start >= 0 {
			found = append(found, strings.ToLower(name[start:end]))
		}
		start = -1
	}
	lower := func(i int) bool { return i >= 0 && i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	upper := func(i int) bool { return i >= 0 && i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
	for i := range len(name) {
		if !lower(i) && (!upper(i) || lower(i-1) || lower(i+1)) {
			flush(i)
		}
		if start < 0 && (lower(i) || upper(i)) {
			start = i
		}
	}
	flush(len(name))
	return slices.DeleteFunc(found, func(word string) bool { return len(word) == 1 || filler.has(word) })
}

type wordList []string

func wordsOf(list string) wordList { return strings.Fields(list) }

func (l wordList) has(word string) bool { return slices.Contains(l, word) }

func (l wordList) hasAny(words []string) bool { return slices.ContainsFunc(words, l.has) }

var (
	filler = wordsOf("component comp fragment data value val current")

	// elsewhere marks a place or an ID as some other thing's, or some other moment's.
	elsewhere = wordsOf(`target goal dest destination waypoint home spawn start end initial
		origin prev previous last old next desired wanted predicted offset delta velocity vel
		camera mouse cursor parent owner leader enemy source link ref min max tex texture uv atlas`)

	places = wordsOf(`position pos location loc locating translation coord coords coordinate
		coordinates xy xyz`)
	// spots and bodies are weaker hints: they often hold a position, and often something else.
	spots    = wordsOf("center centre point cell tile hex place placement")
	bodies   = wordsOf("transform body pose particle boid agent sprite motion kinematics spatial physics")
	onScreen = wordsOf("screen ui gui hud button widget menu minimap")
	global   = wordsOf("world global absolute abs")
	local    = wordsOf("local relative rel")
	// quantities are vectors that are no place at all.
	quantities = wordsOf(`speed acceleration accel acc force impulse momentum gravity wind thrust steering
		direction dir heading facing forward normal axis rotation rot orientation quat quaternion
		scale size extent extents bounds dimensions range input move movement drift color colour`)

	uniqueIDs = wordsOf("uid uuid guid unique serial")
	identity  = wordsOf("identity ident identifier entity net network")
)
