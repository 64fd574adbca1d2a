package guess

import (
	"slices"
	"strings"
)

// words splits a Go name or path into lower-case words: "Body.WorldPos2D" gives body, world and pos.
// It drops digits, type arguments, single letters and fillerWords.
func words(name string) []string {
	name, _, _ = strings.Cut(name, "[")
	var found []string
	start := -1 // of the current word; -1 between words
	flush := func(end int) {
		if start >= 0 {
			found = append(found, strings.ToLower(name[start:end]))
		}
		start = -1
	}
	lower := func(i int) bool { return i >= 0 && i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	upper := func(i int) bool { return i >= 0 && i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
	for i := range len(name) {
		isLetter := lower(i) || upper(i)
		startsWord := upper(i) && (lower(i-1) || lower(i+1)) // as the P in "worldPos" or "UIPos"
		if !isLetter || startsWord {
			flush(i)
		}
		if start < 0 && isLetter {
			start = i
		}
	}
	flush(len(name))
	return slices.DeleteFunc(found, func(word string) bool { return len(word) == 1 || fillerWords.has(word) })
}

type wordList []string

func wordsOf(list string) wordList { return strings.Fields(list) }

func (l wordList) has(word string) bool { return slices.Contains(l, word) }

func (l wordList) hasAny(words []string) bool { return slices.ContainsFunc(words, l.has) }

var (
	fillerWords = wordsOf("component comp fragment data value val current")

	// elsewhereWords mark a position or an ID that belongs to something else, or to another moment.
	elsewhereWords = wordsOf(`target goal dest destination waypoint home spawn start end initial
		origin prev previous last old next desired wanted predicted offset delta velocity vel
		camera mouse cursor parent owner leader enemy source link ref min max tex texture uv atlas`)

	positionWords = wordsOf(`position pos location loc locating translation coord coords coordinate
		coordinates xy xyz`)
	// pointWords and bodyWords are weaker hints: they often name a position, but often something else.
	pointWords  = wordsOf("center centre point cell tile hex place placement")
	bodyWords   = wordsOf("transform body pose particle boid agent sprite motion kinematics spatial physics")
	screenWords = wordsOf("screen ui gui hud button widget menu minimap")
	globalWords = wordsOf("world global absolute abs")
	localWords  = wordsOf("local relative rel")
	// quantityWords name vectors that are not positions.
	quantityWords = wordsOf(`speed acceleration accel acc force impulse momentum gravity wind thrust steering
		direction dir heading facing forward normal axis rotation rot orientation quat quaternion
		scale size extent extents bounds dimensions range input move movement drift color colour`)

	uniqueWords   = wordsOf("uid uuid guid unique serial")
	identityWords = wordsOf("identity ident identifier entity net network")
)
