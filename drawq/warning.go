package drawq

import "fmt"

// WarningKind says why a frame lacks something. Later releases may add kinds. The existing kinds keep
// their numbers, because golden files store them.
type WarningKind uint8

// The kinds of warning, with what [Warning.Count] counts.
const (
	NonFinite     WarningKind = iota // items dropped
	CallbackPanic                    // entities dropped, if any; Detail is the first panic
	SharedUIDs                       // entities drawn, more than twice the budget
	ItemLimit                        // entities cut from the end of the frame
	UnknownName                      // nothing; Detail has the name and similar ones that exist
	NoPosition                       // nothing; Detail says how to declare a position
	ImpureLayer                      // entities whose layer drew differently when run again
	InvalidCamera                    // nothing; Detail says what was ignored
	NotRecorded                      // nothing; Detail says what a recording lacks, or what Where passed over
	Unplaced                         // entities that a layer would draw, if they had a position
	LostDetail                       // nothing; Detail gives the origin that would keep nearby points apart
	RepeatedUID                      // nothing; Detail says that the guessed UID is not unique
)

// Warning reports one kind of omission. It is plain data, so that reporting allocates nothing.
type Warning struct {
	Kind WarningKind `json:"kind"`
	// Category is the key of the category concerned, or empty for the whole frame.
	Category string `json:"category"`
	Count    int    `json:"count"`
	Detail   string `json:"detail"`
}

// String returns the warning as a sentence.
func (w Warning) String() string {
	text := w.Detail
	switch {
	case w.Kind == NonFinite:
		text = "dropped " + plural(w.Count, "item", "items") + " with a non-finite number"
	case w.Kind == CallbackPanic && w.Count > 0:
		text = "dropped " + plural(w.Count, "entity", "entities") + " after a panic: " + w.Detail
	case w.Kind == SharedUIDs:
		text = fmt.Sprintf("drew %d entities, over twice the budget, because they share UIDs", w.Count)
	case w.Kind == Unplaced:
		text = "left out " + plural(w.Count, "entity", "entities") +
			" with no position; WithExtraPosition declares another kind"
	case w.Kind == ItemLimit:
		text = "cut " + plural(w.Count, "entity", "entities") + " at the limit on items in a frame"
	case w.Kind == ImpureLayer:
		text = "a layer is not pure: it drew " + plural(w.Count, "entity", "entities") +
			" differently when run again"
	}
	if w.Category == "" {
		return text
	}
	return w.Category + ": " + text
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
