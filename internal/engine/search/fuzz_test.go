package search

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

func FuzzCompile(f *testing.F) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 40 {
		f.Add(randomCondition(r, 2).text)
		f.Add(randomLookBack(r).text)
		f.Add(randomValueTest(r).text + " && " + randomListTest(r).text)
		f.Add(plainPrev(randomDerivedNumber(r, 1)).text)
		f.Add(randomPathNumber(r, 1).text)
		f.Add("held(" + randomPathTest(r).text + ", 2)")
	}
	for _, seed := range []string{"", "((", `state("a")`, "alive(Aim.Target) || Aim.Owner != nil", "Wide.I8 < 0x1p-99999 * 1e99999", "Wide.Speed",
		"#1,053", "1.0.Health.Current > 0", "ChildOf.(target) == self", "any(Depot.Plan.Post, it > prev(Health.Current))", "not Furious", "Life.Host", `prev(Life.Born + "1s")`, "any(Bag.Path, any(Life.Key, changed(Bag) || it > count()))", "prev(Life).Coins // c\n> 1"} {
		f.Add(seed)
	}
	w := smallWorld(f)
	f.Fuzz(func(t *testing.T, text string) { checkAnyText(t, w, text) })
}

var (
	anyOperands = strings.Fields(`Health.Current Health Position Wide.Speed Wide.Mood Wide.Awake Wide.U64 Wide.I32 Bag Bag.Name Bag.Path Bag.Level
		Bag.Path[1] Life Life.Fuse Life.Born Life.Key Life.Coins Life.Host Life.Hits Life.Friend Life.Squad Clock Clock.Tick Dying ChildOf Furious
		Living active Angry it it.X nil none true 0 -2.5 1e400 time.Second "" "5s" "2026-01-01" "::1" count()
		Depot Depot.Goods Depot.Prices Depot.Grid Depot.Plan Depot.Note Depot.Plan.Post Depot.Name Wide.I64 self #3 1.0 dangling() {X:1}`)
	anyForms = strings.Split("(_ == _);(_ != _);(_ < _);(_ >= _);(_ + _);(_ - _);(_ * _);(_ / _);(_ & _);(_ | _);(_ && _);(_ || _);!_;(-_);"+
		"prev(_);prev(_);prev(_).X;prev(_)[0];changed(_);added(_);removed(_);count(_);len(_);abs(_);nan(_);has(_);alive(_);dangling(_);"+
		"any(_, _);any(Bag.Path, _);any(Life.Key, _);contains(_, _);(_ % _);int(_);sum(_);mean(_);min(_);max(_);sum(_, _);max(Depot.Grid, _);count(_, _);"+
		"(_ where _);_[_];Depot.Grid[_];Depot.Goods[_];Depot.Prices[_];_.Health;_.Depot.Plan;_.ChildOf;_.Load;_.(Guard);held(_, 2);links(_);links(_, #3)", ";")
)

// anyText puts forms together without regard to their types.
func anyText(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, anyOperands)
	}
	parts := strings.Split(pick(r, anyForms), "_")
	for i := range parts[1:] {
		parts[i] += anyText(r, r.IntN(depth))
	}
	return strings.Join(parts, "")
}

func TestNoMixtureOfFormsPanics(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	emptied := randomWorld(r, 1)
	for _, e := range emptied.records {
		emptied.arche.RemoveEntity(e.entity)
	}
	views := []*view{smallWorld(t), look(t, emptied.arche, 1, kernel.Best())}
	for i := range rounds(4000) {
		text := anyText(r, 1+r.IntN(4))
		require.NotPanics(t, func() { checkAnyText(t, views[i%2], text) }, text)
	}
}

// prepares prepares a value. What an interface holds may turn out not to suit the expression.
func prepares(t *testing.T, w *view, value *Program, text string) bool {
	err := w.prepare(value)
	if err != nil {
		require.NotContains(t, err.Error(), "a worker panicked:", text)
	}
	return err == nil
}

// checkAnyText uses text in every way. It may be refused, but what compiles must run.
func checkAnyText(t *testing.T, w *view, text string) {
	total := w.Entities
	if summary, err := w.summarize("", text); err == nil {
		require.LessOrEqual(t, summary.Count, max(total, 1), text)
	} else {
		require.NotContains(t, err.Error(), "a worker panicked:", text)
	}
	if value, err := AsValue.Compile(w.Schema, text, 1); err == nil && prepares(t, w, value, text) {
		_, hits, err := Sorted(&w.Snapshot, w.driver, nil, value, true, 3)
		require.NoError(t, err, text)
		require.NoError(t, value.Show(&w.Snapshot, w.driver, hits, func(_ int, v types.Value) { new(types.Printer).Append(nil, v, 100) }))
	}
	program, err := w.compile(text)
	if failure, ok := errors.AsType[*Error](err); ok {
		require.True(t, 1 <= failure.Column && failure.Column <= utf8.RuneCountInString(text)+1)
		return
	}
	if err != nil {
		require.Contains(t, err.Error(), "entities are #", text)
		return
	}
	matched, hits, err := w.find(program, 3)
	require.NoError(t, err, text)
	for _, hit := range hits {
		program.Derived(&w.Snapshot, &hit, func(r Reading) { require.Contains(t, program.DerivedNames(), r.Name, text) })
	}
	program.Derived(&w.Snapshot, nil, func(Reading) {})
	if opposite, err := w.compile("!(" + text + ")"); err == nil {
		rest, _, err := w.find(opposite, 0)
		require.NoError(t, err, text)
		if program.OfWorld {
			require.Equal(t, 1, matched+rest, text)
		} else {
			require.Equal(t, total, matched+rest, text)
		}
	}
}
