package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Comparison holds the user's options for comparing worlds.
type Comparison struct {
	Skip, PairBy string
	Tolerance    float64
}

// Comparison returns the options that the debugger was attached with.
func (l *Loop) Comparison() Comparison { return l.config.Comparison }

// With merges the comparisons of two worlds. It fails if they contradict each other.
func (c Comparison) With(other Comparison) (Comparison, error) {
	if err := checkAgreement(c.Skip, other.Skip); err != nil {
		return c, err
	}
	if err := checkAgreement(c.PairBy, other.PairBy); err != nil {
		return c, err
	}
	if c.Tolerance != 0 && other.Tolerance != 0 && c.Tolerance != other.Tolerance {
		return c, checkAgreement(fmt.Sprint("the tolerance ", c.Tolerance), fmt.Sprint("the tolerance ", other.Tolerance))
	}
	return Comparison{
		Tolerance: cmp.Or(c.Tolerance, other.Tolerance),
		Skip:      cmp.Or(c.Skip, other.Skip),
		PairBy:    cmp.Or(c.PairBy, other.PairBy),
	}, nil
}

// checkAgreement fails if two worlds both set an option, but to different values.
func checkAgreement(a, b string) error {
	if a == "" || b == "" || a == b {
		return nil
	}
	return fmt.Errorf("one world is compared with %.80q and the other with %.80q; give both the same WithComparison",
		a, b)
}

// Rules is a comparison compiled for one schema. Naming a type that this world has not registered is not
// yet an error, since the other world may have the type; see [UnknownToBoth].
type Rules struct {
	compare.Rules
	// These hold the errors about unregistered types. If Skip names any, unknownInSkip has an entry for
	// each test in Skip, which is nil if the test's types are known.
	unknownPairBy error
	unknownInSkip []error
}

// Rules compiles a comparison.
func (c *Compiled) Rules(how Comparison, excluded compare.Exclusions) (Rules, error) {
	r := Rules{Rules: compare.Rules{
		Excluded:    excluded,
		IgnoreIndex: how.Skip != "" || how.PairBy != "",
		Tolerance:   how.Tolerance,
	}}
	if err := compare.CheckTolerance(how.Tolerance); err != nil {
		return r, err
	}
	if how.PairBy != "" {
		var err error
		r.PairBy, err = compare.PairBy(c.schema, how.PairBy)
		if isUnregistered(err) {
			r.unknownPairBy = err
		} else if err != nil {
			return r, err
		}
	}
	if how.Skip == "" {
		return r, nil
	}
	skip, err := search.Compile(c.schema, how.Skip, c.config.Workers)
	if isUnregistered(err) {
		var text string
		text, r.unknownInSkip = withoutUnregistered(c.schema, how.Skip)
		skip, err = search.Compile(c.schema, text, c.config.Workers)
	}
	if err != nil {
		return r, cannotSkip(how.Skip, err)
	}
	if !skip.IsSelfContained() {
		err := errors.New("it must go by an entity's own values at one tick, " +
			"without count or the previous tick, a total, a named entity or what an interface holds")
		return r, cannotSkip(how.Skip, err)
	}
	r.Skip = skipFilter{skip, how.Skip}
	return r, nil
}

// skipFilter is a search as a [compare.Filter].
type skipFilter struct {
	*search.Program
	text string
}

// Prepare looks for the values of the enum names in the search. It fails if the search needs one that is unknown,
// since that could skip every entity.
func (f skipFilter) Prepare(s *snapshot.Snapshot, driver *scan.Driver) error {
	if err := f.Program.Prepare(s, driver, nil, 0); err != nil {
		return err
	}
	for _, omission := range f.Omissions() {
		if omission.Kind == omit.UnknownValue {
			return cannotSkip(f.text, errors.New(omission.Text))
		}
	}
	return nil
}

func cannotSkip(text string, err error) error {
	return usage.Errorf("cannot skip %.80q: %w", text, err)
}

func isUnregistered(err error) bool { return errors.Is(err, snapshot.ErrNotRegistered) }

// withoutUnregistered rewrites a search, replacing each test that names an unregistered type with false,
// since no entity has that type. It also returns an error for each replaced test, and nil for each other.
func withoutUnregistered(schema *snapshot.Schema, text string) (string, []error) {
	var rewritten string
	var unknown []error
	copied := 0 // how much of text is accounted for in rewritten
	for _, test := range search.ConditionSpans(text) {
		// Indent the test, so that an error gives its column in the whole text.
		indent := strings.Repeat(" ", utf8.RuneCountInString(text[:test.Start]))
		_, err := search.Compile(schema, indent+text[test.Start:test.End], 1)
		if !isUnregistered(err) {
			unknown = append(unknown, nil)
			continue
		}
		unknown = append(unknown, cannotSkip(text, err))
		rewritten += text[copied:test.Start] + "false"
		copied = test.End
	}
	return rewritten + text[copied:], unknown
}

// UnknownToBoth returns an error about a type that neither of two worlds has registered, or nil.
func UnknownToBoth(a, b Rules) error {
	inA := slices.Concat([]error{a.unknownPairBy}, a.unknownInSkip)
	inB := slices.Concat([]error{b.unknownPairBy}, b.unknownInSkip)
	for i := range min(len(inA), len(inB)) {
		if inA[i] == nil || inB[i] == nil {
			continue
		}
		// Prefer the longer message: if only one of them suggests a name, it is that one.
		if len(inB[i].Error()) > len(inA[i].Error()) {
			return inB[i]
		}
		return inA[i]
	}
	return nil
}
