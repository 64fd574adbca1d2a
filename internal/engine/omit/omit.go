// Package omit lists what an answer has passed over.
//
// Every pass collects its omissions in a [List]. The LeftOut fields of the public results are printed
// from those lists, and a check takes its [Verdict] from them, so no answer can skip data in silence.
package omit

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the reason for an omission.
type Kind uint8

// The kinds of omission.
const (
	// Private is data in the private fields of a library's object.
	Private Kind = iota + 1
	// Locked is data beside a lock, or a map beside another sign that goroutines share it.
	Locked
	// Closed is a type that the user has closed.
	Closed
	// NotRecorded is a type that the recorder's options left out.
	NotRecorded
	// UnseenName is a name that no value of an enum has had, or a UID that no entity has. It matches nothing,
	// which is right even if it is misspelt, unless the value that was meant has occurred.
	UnseenName
	// MisspeltName is an UnseenName that is very like a name that has occurred.
	MisspeltName
	// UnknownValue is a name whose value a comparison needs, and which cannot be found.
	UnknownValue
	// AnonymousLink is a link whose target cannot be paired with an entity of another world.
	AnonymousLink
	// OtherOwner is shared data whose changes are listed under another entity or resource.
	OtherOwner
	// Opaque is a func, a channel or an unsafe.Pointer, of which only whether it is nil is known.
	Opaque
	// NoPrevious means that an expression looks back, and there is no previous tick.
	NoPrevious
	// FewTicks means that an expression looks further back than a live world's values have been kept.
	FewTicks
	// Overflow is a whole number that was computed, and does not fit 64 bits.
	Overflow
	// InResource is a match in a resource, which a search of the entities does not count.
	InResource
	// Skipped is ticks that were never recorded.
	Skipped
	// Forgotten is ticks that a recorder dropped before they were read.
	Forgotten
	// Damaged is the part of a file that cannot be read.
	Damaged
	// OtherRuns is the runs of a recording that a question did not look at.
	OtherRuns
	// OverLimit is results that did not fit an answer.
	OverLimit
	// Failed is a check that ended in an error.
	Failed
)

// Omission is one thing that was passed over.
type Omission struct {
	Kind Kind
	// Text is a phrase for people that names the thing and the reason.
	Text string
}

// List holds omissions in the order that they were met, each once. The zero value is empty.
type List []Omission

// Add appends the omissions that the list does not have yet.
func (l *List) Add(omissions ...Omission) {
	for _, omission := range omissions {
		if !slices.Contains(*l, omission) {
			*l = append(*l, omission)
		}
	}
}

// Addf is Add for one omission with a formatted text.
func (l *List) Addf(kind Kind, format string, args ...any) {
	l.Add(Omission{kind, fmt.Sprintf(format, args...)})
}

// Has reports whether the list has an omission of a kind.
func (l List) Has(kind Kind) bool {
	return slices.ContainsFunc(l, func(o Omission) bool { return o.Kind == kind })
}

// Texts returns the text of each omission, or nil for an empty list.
func (l List) Texts() []string {
	var texts []string
	for _, omission := range l {
		texts = append(texts, omission.Text)
	}
	return texts
}

// String joins the texts with semicolons. It allocates only if there are several.
func (l List) String() string {
	if len(l) == 1 {
		return l[0].Text
	}
	return strings.Join(l.Texts(), "; ")
}

// Verdict is the outcome of a check that something never happens.
type Verdict uint8

// The verdicts.
const (
	// Pass means that the check saw all of its data, and found nothing.
	Pass Verdict = iota
	// Fail means that the check found something.
	Fail
	// Unknown means that the check found nothing, but did not see all of its data.
	Unknown
)

// Verdict judges a check that has passed over the things in the list. What the user has chosen to
// leave out casts no doubt on it, and nor does a name that has never occurred.
func (l List) Verdict(found bool) Verdict {
	if found {
		return Fail
	}
	for _, omission := range l {
		if omission.Kind != Closed && omission.Kind != NotRecorded && omission.Kind != UnseenName {
			return Unknown
		}
	}
	return Pass
}
