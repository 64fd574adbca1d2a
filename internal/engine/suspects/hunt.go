// Package suspects learns what is usual in a recording, and lists what broke it.
//
//   - To go through a recording, call [Hunt.Read]; to learn from a healthy one first, [Hunt.Learn].
//   - To get the suspects, best first, call [Hunt.Rank].
//
// The idea is that of DIDUCE and Daikon: guess many simple rules from what the program does, and drop each when it is
// broken. A rule that had held for long is then a lead. A recording knows the system behind each write, so here most
// rules are about one system: a habit, such as "Fly changes Position.X by at most 5".
//
//	moments ──▶ writes.Step ──▶ rules ──▶ findings ──▶ suspects
//	                            learn      broken       one for each moment, with
//	                            habits     habits       its symptoms folded under it
//
// To add a rule, write a file with a type that implements [rule], list it in newRules, and give it a bug in
// rules_test.go. Keep it only if it finds bugs in worlds that it was not written for; see package planted. A rule keeps
// a fixed amount for each habit, so memory does not grow with the ticks.
// Some rules run beside the others; see [selfContained].
package suspects

import (
	"errors"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// A rule learns one kind of habit.
type rule interface {
	// observe is given every step in order. It calls report for each habit that the step breaks. If the step has
	// Restart set, the rule must forget the entities that it knows, but not its habits.
	observe(s *step)
}

// newRules lists the rules, in the order in which they see a step.
func (h *Hunt) newRules() []rule {
	return []rule{
		new(notFinite), &h.oddValues, &h.jumps, new(transitions), new(rareWriters), new(missedWrites),
		new(together), new(totals), new(orders), new(danglingLinks), new(repeats), new(filing),
		new(restores), new(outcomes), new(rounds),
		new(nils), new(stays), new(leaks), &h.aftermath, &h.ending,
	}
}

// step is what one system did in one tick.
type step struct {
	*writes.Step
	*Hunt
	moment past.Moment
	// system numbers the moment's system. It is the same in all recordings of a hunt.
	system int
	// endsTick is set for the last step of each tick, and endsRun for that of a recording.
	endsTick, endsRun bool
	// breach is the memory of the last result of [extent.widen].
	breach breach
	// reported has the findings that are not on the board yet.
	reported []*Finding
}

// A Hunt holds the habits of a program. The zero value is ready for use, on one goroutine.
type Hunt struct {
	sites   writes.Sites
	systems map[string]int
	rules   []rule
	lanes   lanes
	// clock counts the ticks that have been read, from 1.
	clock int64
	// learning is set while findings are not wanted.
	learning bool
	// wasOutrun is set if a recorder dropped some ticks before they were read.
	wasOutrun bool

	// extents has where each site's numbers have been.
	extents byID[extent]
	// These rules have what others need too.
	oddValues oddValues
	jumps     jumps
	aftermath aftermath
	ending    ending
	// tick has the moments of the current tick so far.
	tick []past.Moment

	catalogue
	novelties
	board
}

// Learn reads a healthy recording. Its habits go on in the next one, and nothing in it is a suspect.
func (h *Hunt) Learn(recording *past.Recording, timeline past.Timeline, walk past.Walk) error {
	h.learning = true
	defer func() { h.learning = false }()
	return h.Read(recording, timeline, walk)
}

// Read goes through the moments of a timeline.
func (h *Hunt) Read(recording *past.Recording, timeline past.Timeline, walk past.Walk) error {
	if h.rules == nil {
		h.rules = h.newRules()
		h.lanes.divide(h.rules)
		h.systems = map[string]int{}
	}
	pair := recording.NewPair()
	defer pair.Close()
	reader := writes.NewReader(pair, &h.sites)
	h.noteEnding(recording.Player.Tape.Definitions().Marks)
	first, exists := timeline.First()
	if !exists {
		return nil
	}
	last, _ := timeline.Last()
	s := &step{Hunt: h}
	visit := func(changes *writes.Step) {
		s.Step = changes
		h.observe(s, pair)
	}
	next := int64(tape.NoMoment)
	h.clock++
	// A range starts with the writes of its first system, so the world before those is read first.
	if earlier, exists := timeline.Before(first); exists && earlier.Seq == first.Seq-1 {
		s.moment = earlier
		s.system = h.numberOf(earlier.System)
		err := past.ReadPair(pair, earlier, func() error { return reader.Jump(earlier.Seq, visit) })
		if err == nil {
			next = first.Seq
		} else if !errors.Is(err, tape.ErrForgotten) {
			return err
		}
	}
	return walk.Forward(timeline, func() { h.wasOutrun = true }, func(m past.Moment) error {
		follows := m.Seq == next && m.Kind != past.Gap && !m.AfterReset() && m.Run == s.moment.Run
		s.moment = m
		s.system = h.numberOf(m.System)
		s.endsTick = !m.Within
		s.endsRun = m.Seq == last.Seq
		if m.Step == 1 {
			h.tick = h.tick[:0]
		}
		h.tick = append(h.tick, m)
		next = tape.NoMoment
		err := past.ReadPair(pair, m, func() error {
			if follows {
				return reader.Next(visit)
			}
			return reader.Jump(m.Seq, visit)
		})
		if err == nil {
			next = m.Seq + 1
		}
		if s.endsTick {
			h.clock++
		}
		return err
	})
}

func (h *Hunt) numberOf(system string) int {
	number, known := h.systems[system]
	if !known {
		number = len(h.systems)
		h.systems[system] = number
	}
	return number
}

func (h *Hunt) observe(s *step, pair *replay.Pair) {
	h.noteFields(s)
	h.noteNovelties(s)
	s.reported = s.reported[:0]
	if countValues(s) >= minParallelValues {
		h.lanes.observe(s, pair)
	} else {
		for _, r := range h.rules {
			r.observe(s)
		}
	}
	for _, f := range s.reported {
		s.post(f)
	}
}

// Omissions lists what the hunt has passed over.
func (h *Hunt) Omissions() omit.List {
	list := h.sites.Omissions()
	if h.wasOutrun {
		list.Addf(omit.Forgotten, "the recorder forgot some ticks before they were read")
	}
	return list
}

// actor returns the name of the step's system for a sentence.
func (s *step) actor() string { return nameOfSystem(s.moment) }

func nameOfSystem(m past.Moment) string {
	if m.System == "" || m.System == tape.Outside {
		return "the program"
	}
	return m.System
}

// panicked is the kind of a moment that a system did not finish, so that anything may be missing.
const panicked = past.Panic

// isRegular reports whether the step is a system's first turn in a tick that counts.
func (s *step) isRegular() bool {
	isSameSystem := func(m past.Moment) bool { return m.System == s.moment.System }
	isInTick := s.moment.Kind == past.System || s.moment.Kind == past.End
	return isInTick && s.moment.Stage != past.Starting && slices.IndexFunc(s.tick, isSameSystem) == len(s.tick)-1
}

// momentOf returns the moment of a system in the current tick, or else the current one.
func (s *step) momentOf(system string) past.Moment {
	if i := slices.IndexFunc(s.tick, func(m past.Moment) bool { return m.System == system }); i >= 0 {
		return s.tick[i]
	}
	return s.moment
}

// isAtLimit reports whether a number is the least or the greatest that its site has had.
func (s *step) isAtLimit(site *writes.Site, x float64) bool {
	known := s.extents.at(site.ID)
	return x == known.limit(low) || x == known.limit(high)
}
