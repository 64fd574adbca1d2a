package panel

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
)

// hues remembers which name has which colour of the palette, so that colours do not swap as groups come and go. It
// holds a short hash of each name, at that name's index in the palette, so that it fits in the page's address.
type hues []string

func hashOf(name string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(name))), 36)
}

// of returns a name's index in the palette, or -1.
func (h *hues) of(name string) int { return slices.Index(*h, hashOf(name)) }

// inUse says which hues belong to the names of a frame.
func (h *hues) inUse(counts map[string]int) (used [len(palette)]bool) {
	for name := range counts {
		if hue := h.of(name); hue >= 0 {
			used[hue] = true
		}
	}
	return used
}

// assign returns a name's index in the palette, and assigns one if the name is new. When the palette is full, a new
// name takes a hue that is not in use. It returns false if no hue is free, and for the empty name.
func (h *hues) assign(name string, inUse *[len(palette)]bool) (int, bool) {
	hue := h.of(name)
	switch {
	case name == "":
		return 0, false
	case hue >= 0:
		return hue, true
	case len(*h) < len(palette):
		hue = len(*h)
		*h = append(*h, "")
	default:
		hue = slices.Index(inUse[:], false)
	}
	if hue < 0 {
		return 0, false
	}
	(*h)[hue] = hashOf(name)
	inUse[hue] = true
	return hue, true
}

// save returns the hues as text, after a hash of what they are for.
func (h *hues) save(c coloring) string { return hashOf(c.groupBy()) + "." + strings.Join(*h, ".") }

// load takes over what save returned, unless that is for another colouring.
func (h *hues) load(c coloring, text string) {
	list, matches := strings.CutPrefix(text, hashOf(c.groupBy())+".")
	hashes := strings.FieldsFunc(list, func(r rune) bool { return r == '.' })
	if matches && len(hashes) <= len(palette) {
		*h = hashes
	}
}
