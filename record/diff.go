package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const defaultDiffLimit = 20

// DiffOptions configures [Diff]. The zero value compares everything, in all ticks that both have.
type DiffOptions struct {
	// Skip and PairBy are those of a [debugcore.Comparison].
	Skip, PairBy string
	// Exclude names the components, resources and fields to leave out.
	Exclude []string
	// Limit is the most differences to list. Zero means 20.
	Limit int
}

// Diff finds where two runs part: the first tick at whose end their entities or resources differ,
// the system that made them differ, and the values. It then counts how far the difference has spread
// at some later ticks. It hashes every tick in turn, so it also finds a difference that heals later.
//
// The recordings may come from different processes, architectures or builds. Their types and fields
// are matched by name, and what only one has is reported once; see docs/comparing.md. It keeps to the
// [Recording.Between] of both, and reports to the [Recording.WithProgress] of a.
func Diff(ctx context.Context, a, b *Recording, options DiffOptions) (DiffResult, error) {
	if options.Limit < 0 {
		return DiffResult{}, fmt.Errorf("the limit of a diff is %d; it must be 0 or more", options.Limit)
	}
	d := &runDiffer{
		ctx: ctx, runs: [2]*Recording{a, b}, options: options,
		how:    loop.Comparison{Resources: true, Skip: strings.TrimSpace(options.Skip), PairBy: strings.TrimSpace(options.PairBy)},
		result: DiffResult{Schema: []string{}, LeftOut: []string{}, Notes: []string{}},
	}
	if err := d.run(); err != nil {
		return DiffResult{}, exportError(err)
	}
	slices.Sort(d.result.Schema)
	slices.Sort(d.result.LeftOut)
	return d.result, nil
}

// runDiffer is one call of Diff.
type runDiffer struct {
	ctx     context.Context
	runs    [2]*Recording
	options DiffOptions
	how     loop.Comparison

	cursors cursorPair
	gained  compare.Exclusions // the types that only one build has
	pair    *compare.Pair      // for the schemas that were last compared
	result  DiffResult
}

// momentPair is the number of a moment in each recording.
type momentPair [2]int64

func (d *runDiffer) run() error {
	ticks, err := d.sharedTicks()
	if err != nil {
		return err
	}
	last := momentPair{d.runs[0].lastMoment(), d.runs[1].lastMoment()}
	if d.cursors, err = newCursorPair(d.runs, last); err != nil {
		return err
	}
	if err := d.checkTypes(ticks[0], last); err != nil {
		return err
	}
	return d.compareTicks(ticks)
}

func (d *runDiffer) notef(format string, args ...any) {
	d.result.Notes = addNew(d.result.Notes, fmt.Sprintf(format, args...))
}

func addNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// cursorPair reads a moment of each of two recordings, which may be the same one.
type cursorPair [2]*cursor

// newCursorPair needs only moments that the recordings hold. It may then read any others.
func newCursorPair(runs [2]*Recording, at momentPair) (pair cursorPair, err error) {
	for i := 0; i < len(pair) && err == nil; i++ {
		pair[i], err = runs[i].cursorAt(at[i])
	}
	return pair, err
}

// read runs a pass on two moments. Each has its own types and UID, since a change in those is a
// difference too.
func (p cursorPair) read(at momentPair, pass func(a, b compare.World) error) error {
	if err := cmp.Or(p[0].tick.Reopen(at[0]), p[1].tick.Reopen(at[1])); err != nil {
		return err
	}
	return p[0].reader.Read(loop.Search, func(a *snapshot.Snapshot) error {
		return p[1].reader.Read(loop.Search, func(b *snapshot.Snapshot) error {
			return pass(compare.World{Snapshot: a, Driver: p[0].reader.Driver}, compare.World{Snapshot: b, Driver: p[1].reader.Driver})
		})
	})
}

// checkTypes holds the options to the types that the runs have in the end, and finds those that one
// build has gained. A type that one registers only in the course of its run is compared: it may well
// be the first sign that the runs have parted.
func (d *runDiffer) checkTypes(first sharedTick, last momentPair) error {
	var final [2]*snapshot.Schema
	err := d.cursors.read(last, func(a, b compare.World) error {
		final = [2]*snapshot.Schema{a.Snapshot.Schema, b.Snapshot.Schema}
		_, err := compare.Exclude(d.options.Exclude, final[:]...)
		rulesA, errA := d.cursors[0].reader.Rules(d.how, nil)
		rulesB, errB := d.cursors[1].reader.Rules(d.how, nil)
		return cmp.Or(err, errA, errB, loop.UnknownToBoth(rulesA, rulesB))
	})
	if err != nil {
		return err
	}
	err = d.cursors.read(first.ends(), func(a, b compare.World) error {
		for i, w := range [...]compare.World{a, b} {
			gained, notes := compare.Gained(w.Snapshot.Schema, final[1-i], i)
			d.gained, d.result.Schema = append(d.gained, gained...), addNew(d.result.Schema, notes...)
		}
		return nil
	})
	if errors.Is(err, ring.ErrForgotten) {
		return nil
	}
	return err
}

// lastMoment returns the number of the run's last, which after a panic is within a tick.
func (r *Recording) lastMoment() int64 {
	_, newest, _ := r.ends()
	last := newest.number
	for m := range r.moments(newest.Tick, math.MaxInt64) {
		last = m.number
	}
	return last
}

// compareAt runs a pass with a pair that suits two moments.
func (d *runDiffer) compareAt(at momentPair, pass func(a, b compare.World) error) error {
	if err := d.ctx.Err(); err != nil {
		return err
	}
	return d.cursors.read(at, func(a, b compare.World) error {
		if d.pair == nil || !d.pair.Suits(a, b) {
			excluded := slices.Clone(d.gained)
			for _, path := range d.options.Exclude {
				some, _ := compare.Exclude([]string{path}, a.Snapshot.Schema, b.Snapshot.Schema) // none, until its type is registered
				excluded = append(excluded, some...)
			}
			rulesA, errA := d.cursors[0].reader.Rules(d.how, excluded)
			rulesB, errB := d.cursors[1].reader.Rules(d.how, excluded)
			if err := cmp.Or(errA, errB); err != nil {
				return err
			}
			d.pair = compare.NewPair(a, b, rulesA.Rules, rulesB.Rules)
		}
		if err := pass(a, b); err != nil {
			return err
		}
		d.result.LeftOut, d.result.Schema = addNew(d.result.LeftOut, d.pair.LeftOut(a, b)...), addNew(d.result.Schema, d.pair.SchemaChanges()...)
		return nil
	})
}

// differencesAt sorts the worlds only if their fingerprints differ.
func (d *runDiffer) differencesAt(at momentPair) (found compare.Result, err error) {
	err = d.compareAt(at, func(a, b compare.World) error {
		equal, err := d.pair.Equal(a, b)
		if err != nil || equal {
			return err
		}
		if uidA, uidB := uidName(a), uidName(b); uidA != uidB {
			d.notef("entities go by %s in A and by %s in B; declare the UID, or pair them by a field", uidA, uidB)
		}
		found, err = d.pair.Diff(a, b, cmp.Or(d.options.Limit, defaultDiffLimit))
		return err
	})
	return found, err
}

func uidName(w compare.World) string {
	if w.Snapshot.UID == nil {
		return "index"
	}
	return w.Snapshot.UID.String()
}

func (d *runDiffer) compareTicks(ticks []sharedTick) error {
	ends := make([]moment, len(ticks))
	for i, tick := range ticks {
		ends[i] = tick.moments[0][len(tick.moments[0])-1]
	}
	var found compare.Result
	var rest []sharedTick // from the one at which they part
	noteSkip := func() { d.notef("a recorder forgot some ticks before they were compared") }
	err := d.runs[0].forward(d.ctx, ends, noteSkip, func(i int) (err error) {
		if found, err = d.differencesAt(ticks[i].ends()); err != nil {
			return err
		}
		if len(found.List) > 0 {
			rest = ticks[i:]
			return errEnough
		}
		if r := &d.result; !ticks[i].unfinished {
			if r.Equal, r.To = r.Equal+1, ticks[i].number; r.Equal == 1 {
				r.From = r.To
			}
		}
		return nil
	})
	if err == nil && rest != nil {
		if err = d.part(rest[0], found); err == nil {
			err = d.spread(rest)
		}
		err = atTick(ends[len(ticks)-len(rest)], err)
	}
	if err != nil {
		return err
	}
	return d.runs[0].reportProgress(d.ctx, len(ticks), len(ticks))
}

// part reports the tick at whose end the runs first differ.
func (d *runDiffer) part(tick sharedTick, atEnd compare.Result) error {
	found, systems, err := d.blame(tick, atEnd)
	p := &Parting{Tick: tick.number, Unfinished: tick.unfinished, Suspects: []string{}, Cut: found.Cut, Spread: []Spread{}}
	if len(systems) == 1 {
		p.System = systems[0]
	} else {
		p.Suspects = append(p.Suspects, systems...)
	}
	for _, difference := range found.List {
		p.Differences = append(p.Differences, debugcore.Difference(difference))
	}
	if d.result.Parting = p; d.result.Equal == 0 && len(systems) == 0 {
		d.notef("tick %d is the first that was compared, so they may have parted before it", tick.number)
	}
	return err
}

// spread counts the differences at the first of some ticks, at ever later ones, and at the last.
func (d *runDiffer) spread(ticks []sharedTick) error {
	ticks = slices.DeleteFunc(slices.Clone(ticks), func(t sharedTick) bool { return t.unfinished })
	for i := 0; i < len(ticks); i = min(max(1, 10*i), max(len(ticks)-1, i+1)) {
		var counts compare.Spread
		err := d.compareAt(ticks[i].ends(), func(a, b compare.World) (err error) {
			counts, err = d.pair.Spread(a, b)
			return err
		})
		if err != nil && (d.ctx.Err() != nil || i == 0) {
			return err
		} else if err != nil { // damage later in a file must not cost the answer
			d.notef("the spread ends at tick %d: %v", ticks[i].number, err)
			return nil
		}
		s := Spread{ticks[i].number, counts.Entities, counts.Only[0], counts.Only[1], []ComponentSpread{}, append([]string{}, counts.Resources...)}
		for name, entities := range counts.Components {
			s.Components = append(s.Components, ComponentSpread{name, entities})
		}
		slices.SortFunc(s.Components, func(x, y ComponentSpread) int { return cmp.Or(y.Entities-x.Entities, cmp.Compare(x.Name, y.Name)) })
		d.result.Parting.Spread = append(d.result.Parting.Spread, s)
	}
	return nil
}
