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
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const defaultDiffLimit = 20

// DiffOptions configures [Diff]. The zero value compares everything, in all ticks that both recordings
// have.
type DiffOptions struct {
	// Skip and PairBy are as in [debugcore.Comparison].
	Skip, PairBy string
	// Tolerance allows for rounding, as in [debugcore.Comparison].
	Tolerance float64
	// Exclude names the components, resources and fields to leave out. A field may also be named by its struct, as
	// in "B2World.M_profile", which leaves it out wherever that struct occurs.
	Exclude []string
	// Limit is the most differences to list. Zero means 20.
	Limit int
}

// Diff finds where two recorded runs diverge. It reports the first tick at whose end their entities or
// resources differ, the system that caused the difference, and the values. It then measures how far the
// difference has spread at some later ticks. It hashes every tick in turn, so it also finds a difference
// that later disappears, and each time that the runs part again. It compares the starting states too, and what
// changed while the clock stood still.
//
// The recordings may come from different processes, architectures or builds. Types and fields are
// matched by name, and any that only one recording has are reported once; see docs/reference/diff.md.
//
// Diff stays within the [Recording.Between] ranges of both recordings, and reports progress to the
// [Recording.WithProgress] function of a. It is an error if they have no tick in common. Ticks that a live recorder
// forgets meanwhile are left out, with a note.
func Diff(ctx context.Context, a, b *Recording, options DiffOptions) (DiffResult, error) {
	if options.Limit < 0 {
		return DiffResult{}, fmt.Errorf("the limit of a diff is %d; it must be 0 or more", options.Limit)
	}
	d := &differ{
		recordings: [2]*Recording{a, b},
		options:    options,
		how: loop.Comparison{
			Skip:      strings.TrimSpace(options.Skip),
			PairBy:    strings.TrimSpace(options.PairBy),
			Tolerance: options.Tolerance,
		},
		result: DiffResult{Schema: []string{}, LeftOut: []string{}, Notes: []string{}},
	}
	if err := d.compareRecordings(ctx); err != nil {
		return DiffResult{}, exportError(err)
	}
	d.noteSchemaChanges()
	d.result.LeftOut = appendUnique(d.result.LeftOut, d.omissions.List().Texts()...)
	slices.Sort(d.result.Schema)
	return d.result, nil
}

// differ holds the state of one call of Diff. In every array of two, index 0 is recording A and index 1
// is B. That index is called the side.
type differ struct {
	recordings [2]*Recording
	options    DiffOptions
	how        loop.Comparison

	sides     [2]*question
	cursors   cursorPair
	gained    compare.Exclusions // the types that only one build has
	pair      *compare.Pair      // cached for the schemas that were last compared
	omissions compare.Omissions
	order     orderTracker
	result    DiffResult
}

// momentPair holds a moment of each of the two recordings.
type momentPair [2]past.Moment

func (d *differ) compareRecordings(ctx context.Context) error {
	if err := d.ask(ctx); err != nil {
		return err
	}
	ticks, err := d.findSharedTicks()
	if err != nil {
		return err
	}
	if err := d.checkTypes(ticks.at(0)); err != nil {
		return err
	}
	if err := d.compareTicks(ticks); err != nil {
		return err
	}
	d.partAtPanic()
	return nil
}

// partAtPanic makes the runs part where one panics and the other goes on, unless they have parted before.
func (d *differ) partAtPanic() {
	for side, q := range d.sides {
		_, last, _ := q.timeline.Ends()
		_, otherLast, _ := d.sides[1-side].timeline.Ends()
		from, to := d.bounds()
		if last.Stage != past.Panicked || last.Tick < from || last.Tick > to {
			continue
		}
		otherPanicsToo := otherLast.Stage == past.Panicked && otherLast.Tick == last.Tick && otherLast.Step <= last.Step
		if otherLast.Tick < last.Tick || otherPanicsToo {
			continue
		}
		mark := q.recording.panicIn(last.Run)
		p := d.result.Parting
		if p == nil {
			p = &Parting{Suspects: []string{}, Differences: []debugcore.Difference{}, Spread: []Spread{}}
			p.Stretches = []Stretch{}
			p.Tick = last.Tick
			p.Unfinished = true
			p.System = mark.System
			d.result.Parting = p
		}
		if p.Tick == last.Tick {
			p.Panic = fmt.Sprintf("%s ends in a %s", sideNames[side], mark.Text)
		}
	}
}

// ask starts a question on each side. Each moment is read with its own types, because a type that only one run
// has registered is a difference too.
func (d *differ) ask(ctx context.Context) error {
	for side, r := range d.recordings {
		q, err := r.Between(math.MinInt64, math.MaxInt64).ask(ctx, latestRun)
		if err != nil {
			return fmt.Errorf("recording %s: %w", sideNames[side], err)
		}
		q.cursor.Head.Names.Schema = replay.Own
		d.sides[side] = q
		d.cursors[side] = q.cursor
	}
	return nil
}

func (d *differ) notef(format string, args ...any) {
	d.result.Notes = appendUnique(d.result.Notes, fmt.Sprintf(format, args...))
}

func appendUnique(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// cursorPair has a cursor on each of two recordings, or two cursors on the same recording.
type cursorPair [2]*past.Cursor

// read runs a pass on two moments.
func (p cursorPair) read(at momentPair, pass func(a, b compare.World) error) error {
	return p[0].Read(at[0], func(a *snapshot.Snapshot) error {
		return p[1].Read(at[1], func(b *snapshot.Snapshot) error {
			worldA := compare.World{Snapshot: a, Driver: p[0].Driver}
			worldB := compare.World{Snapshot: b, Driver: p[1].Driver}
			return pass(worldA, worldB)
		})
	})
}

// checkTypes validates the options against the types that the recordings have at their ends. It also
// fills in d.gained, with the types that one recording has at the first shared tick and the other never
// has. A type that only one side registers later in its run is still compared, since it may be the first
// sign that the runs have diverged.
func (d *differ) checkTypes(first sharedTick) error {
	var final [2]*snapshot.Schema
	var last momentPair
	for side, q := range d.sides {
		last[side], _ = q.timeline.Last()
	}
	err := d.cursors.read(last, func(a, b compare.World) error {
		if uidName(a) != uidName(b) {
			// One run may have ended before its UID could be guessed. Until they part, both had the same guess.
			d.cursors[0].Head.Names.UID = replay.Own
			d.cursors[1].Head.Names.UID = replay.Own
		}
		final = [2]*snapshot.Schema{a.Snapshot.Schema, b.Snapshot.Schema}
		_, err := compare.Exclude(d.options.Exclude, final[:]...)
		rulesA, errA := d.cursors[0].Rules(d.how, nil)
		rulesB, errB := d.cursors[1].Rules(d.how, nil)
		return cmp.Or(err, errA, errB, loop.UnknownToBoth(rulesA, rulesB))
	})
	if err != nil {
		return err
	}
	err = d.cursors.read(first.ends, func(a, b compare.World) error {
		for side, w := range [...]compare.World{a, b} {
			gained, notes := compare.Gained(w.Snapshot.Schema, final[1-side], side)
			d.gained = append(d.gained, gained...)
			d.result.Schema = appendUnique(d.result.Schema, notes...)
		}
		return nil
	})
	if errors.Is(err, tape.ErrForgotten) {
		return nil
	}
	return err
}

// compareAt runs a pass on two moments, with d.pair ready for their schemas. Afterwards it notes what the
// pair left out.
func (d *differ) compareAt(at momentPair, pass func(a, b compare.World) error) error {
	if err := d.sides[0].walk.Context.Err(); err != nil {
		return err
	}
	return d.cursors.read(at, func(a, b compare.World) error {
		if err := d.preparePair(a, b); err != nil {
			return err
		}
		if err := pass(a, b); err != nil {
			return err
		}
		d.omissions.AddPair(d.pair, a, b)
		return nil
	})
}

// preparePair rebuilds d.pair, unless it was built for the schemas of these two worlds.
func (d *differ) preparePair(a, b compare.World) error {
	if d.pair != nil && d.pair.Suits(a, b) {
		return nil
	}
	excluded := slices.Clone(d.gained)
	for _, path := range d.options.Exclude {
		// checkTypes has validated the path, so an error means that its type is not registered yet.
		fields, _ := compare.Exclude([]string{path}, a.Snapshot.Schema, b.Snapshot.Schema)
		excluded = append(excluded, fields...)
	}
	rulesA, errA := d.cursors[0].Rules(d.how, excluded)
	rulesB, errB := d.cursors[1].Rules(d.how, excluded)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	d.noteSchemaChanges()
	d.pair = compare.NewPair(a, b, rulesA.Rules, rulesB.Rules)
	return nil
}

// noteSchemaChanges adds how the types differ that d.pair has met. Call it once the pair has been used for the last time.
func (d *differ) noteSchemaChanges() {
	if d.pair != nil {
		d.result.Schema = appendUnique(d.result.Schema, d.pair.SchemaChanges()...)
	}
}

// differencesAt lists the differences between two moments. It compares fingerprints first, since a full
// diff has to sort both worlds.
func (d *differ) differencesAt(at momentPair) (compare.Result, error) {
	var found compare.Result
	err := d.compareAt(at, func(a, b compare.World) error {
		equal, err := d.pair.SameFingerprints(a, b)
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
