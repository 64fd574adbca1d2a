package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Comparison is what the user said about comparing worlds.
type Comparison struct {
	Resources    bool
	Skip, PairBy string
}

// Comparison returns what the debugger was attached with.
func (l *Loop) Comparison() Comparison { return l.config.Comparison }

// With joins the comparisons of two worlds.
func (c Comparison) With(other Comparison) (Comparison, error) {
	for _, pair := range [...][2]string{{c.Skip, other.Skip}, {c.PairBy, other.PairBy}} {
		if pair[0] != "" && pair[1] != "" && pair[0] != pair[1] {
			return c, fmt.Errorf("one world is compared with %.80q and the other with %.80q; give both the same WithComparison", pair[0], pair[1])
		}
	}
	return Comparison{c.Resources || other.Resources, cmp.Or(c.Skip, other.Skip), cmp.Or(c.PairBy, other.PairBy)}, nil
}

// Rules is a comparison compiled for one schema. A type that the world has not registered is no
// error yet, since the other world may have it.
type Rules struct {
	compare.Rules
	// unknownPairBy and unknownInSkip say which those are. The latter has an entry for each test.
	unknownPairBy error
	unknownInSkip []error
}

// Rules compiles a comparison.
func (c *Compiled) Rules(how Comparison, excluded compare.Exclusions) (r Rules, err error) {
	r.Rules = compare.Rules{Excluded: excluded, Resources: how.Resources, IgnoreIndex: how.Skip != "" || how.PairBy != ""}
	if how.PairBy != "" {
		if r.PairBy, err = compare.PairBy(c.schema, how.PairBy); isUnregistered(err) {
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
	if err == nil && (skip.LooksBack() || skip.Counts()) {
		err = errors.New("it must go by an entity's own values at one tick, without count or the previous tick")
	}
	if err != nil {
		return r, cannotSkip(how.Skip, err)
	}
	r.Skip = skip
	return r, nil
}

func cannotSkip(text string, err error) error { return fmt.Errorf("cannot skip %.80q: %w", text, err) }

func isUnregistered(err error) bool { return errors.Is(err, snapshot.ErrNotRegistered) }

// withoutUnregistered puts false in place of each test in a search that names an unregistered type,
// since no entity has that. It returns the errors of those tests, and nil for each other.
func withoutUnregistered(schema *snapshot.Schema, text string) (rest string, unknown []error) {
	done := 0
	for _, test := range search.Tests(text) {
		// With blanks in front, an error has its column in the whole text.
		_, err := search.Compile(schema, strings.Repeat(" ", utf8.RuneCountInString(text[:test.Start]))+text[test.Start:test.End], 1)
		if unknown = append(unknown, nil); isUnregistered(err) {
			rest, done = rest+text[done:test.Start]+"false", test.End
			unknown[len(unknown)-1] = cannotSkip(text, err)
		}
	}
	return rest + text[done:], unknown
}

// UnknownToBoth returns an error about a type that neither of two worlds has registered, or nil.
func UnknownToBoth(a, b Rules) error {
	inA, inB := slices.Concat([]error{a.unknownPairBy}, a.unknownInSkip), slices.Concat([]error{b.unknownPairBy}, b.unknownInSkip)
	for i := range min(len(inA), len(inB)) {
		if inA[i] != nil && inB[i] != nil {
			// The longer one has a suggestion, if either does.
			return slices.MaxFunc([]error{inA[i], inB[i]}, func(x, y error) int { return len(x.Error()) - len(y.Error()) })
		}
	}
	return nil
}
