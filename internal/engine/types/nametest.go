package types

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/base/suggest"
)

// maxTestedValues is how many values a NameTest remembers. It looks up the name of any other each time.
const maxTestedValues = 256

// NameTest tells whether String gives a value a certain name. It remembers its answers as sets, which a kernel
// can test. It is safe for concurrent use.
type NameTest struct {
	enum *Enum
	name string

	adding  sync.Mutex
	answers atomic.Pointer[NameAnswers]
}

// NameAnswers is what a NameTest has found so far. It never changes.
type NameAnswers struct {
	// Passed is the values in Tested that have the name.
	Tested, Passed *ValueSet
	// Doubt says why the name looks misspelt, or is empty.
	Doubt string
}

// NewNameTest returns a test for a name of an enum.
func NewNameTest(enum *Enum, name string) *NameTest {
	t := &NameTest{enum: enum, name: name}
	t.answers.Store(&NameAnswers{Tested: new(ValueSet), Passed: new(ValueSet)})
	return t
}

// Answers returns what the test has found so far.
func (t *NameTest) Answers() *NameAnswers { return t.answers.Load() }

// Passes tests a value that the world holds, widened to 64 bits.
func (t *NameTest) Passes(value uint64) bool {
	answers := t.Answers()
	if answers.Tested.Has(value) {
		return answers.Passed.Has(value)
	}
	name, _ := t.enum.Name(value)
	if len(answers.Tested.Values) < maxTestedValues {
		t.remember(value, name)
	}
	return SameName(name, t.name)
}

func (t *NameTest) remember(value uint64, name string) {
	t.adding.Lock()
	defer t.adding.Unlock()
	answers := *t.Answers()
	format := t.enum.typ.Format()
	answers.Tested = NewValueSet(format, append(answers.Tested.Values, value))
	switch {
	case SameName(name, t.name):
		answers.Passed = NewValueSet(format, append(answers.Passed.Values, value))
		answers.Doubt = ""
	case len(answers.Passed.Values) == 0 && suggest.IsTypo(t.name, name):
		answers.Doubt = fmt.Sprintf("no value has had the name %q; did you mean %q?", t.name, name)
	}
	t.answers.Store(&answers)
}
