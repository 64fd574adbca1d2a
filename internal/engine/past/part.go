package past

import (
	"cmp"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Part is a tape that has some ticks of a recording, and gives the same answers about them.
//
// An answer about a tick may look one moment back, for prev or for the changes of the first system. So each stretch
// of ticks has a lead-in: the last moment of the tick that it continues. In a part of one run, that is the starting
// state. The format has only one of those, so in a part of several runs the lead-ins are ticks.
type Part struct {
	whole   tape.Tape
	defined tape.Definitions
	moments []partMoment
}

type partMoment struct {
	seq    int64 // on the whole tape
	header tape.Moment
}

// partTick is a tick of the whole recording that a part has.
type partTick struct {
	index    int
	isLeadIn bool
	// followsRollback says that the host went back to an earlier tick before this one.
	followsRollback bool
}

// Part returns the ticks of one of the recording's timelines, which must have some.
func (r *Recording) Part(t Timeline) *Part {
	ticks := t.partTicks()
	p := &Part{whole: t.recorded, defined: *t.defined}
	p.defined.World = new(*t.defined.World)
	if numbering := r.numbering(); numbering >= 0 {
		p.defined.World.Numbering = &numbering
	}
	first := t.tick(ticks[0].index)
	last := t.tick(ticks[len(ticks)-1].index)
	hasStart := first.stage == Starting || ticks[0].isLeadIn && first.run == last.run
	if hasStart {
		p.defined.World.StartTick = first.number
	}
	var moments int64
	for _, kept := range ticks {
		tk := t.tick(kept.index)
		moments += tk.last - max(tk.first, t.oldest) + 1
	}
	p.moments = make([]partMoment, 0, moments)
	lowest := first.number
	for i, kept := range ticks {
		tk := t.tick(kept.index)
		if kept.isLeadIn {
			p.addLeadIn(tk, i == 0 && hasStart, lowest)
		} else {
			p.addTick(&t, kept)
		}
		lowest = min(lowest, tk.number)
	}
	p.defined.Marks = t.marksOf(ticks, p.moments[len(p.moments)-1].header)
	if t.endsWith(ticks) && r.file != nil && r.file.Damage() != nil {
		p.markEarlyEnd(r.file.Damage())
	}
	return p
}

// partTicks returns the timeline's ticks and their lead-ins, in the order of the recording.
func (t *Timeline) partTicks() []partTick {
	ticks := make([]partTick, 0, t.Len()+len(t.spans))
	for number, s := range t.spans {
		first, end := t.within(s)
		if first == end {
			continue
		}
		before := s.origin
		if first > s.first {
			before = first - 1
		}
		if before != noTick && !t.includes(t.tick(before)) {
			ticks = append(ticks, partTick{index: before, isLeadIn: true})
		}
		for i := first; i < end; i++ {
			ticks = append(ticks, partTick{index: i, followsRollback: t.followsRollback(place{number, i})})
		}
	}
	slices.SortFunc(ticks, func(a, b partTick) int { return cmp.Compare(a.index, b.index) })
	return slices.Compact(ticks)
}

// addLeadIn adds the last moment of a tick. lowest is the lowest tick number so far.
func (p *Part) addLeadIn(tk *tick, asStart bool, lowest int64) {
	p.defined.World.LacksEarlier = p.defined.World.LacksEarlier || tk.stage != Starting
	own, _ := p.whole.Moment(tk.last) // if a recorder has forgotten it, reading it will say so
	header := tape.Moment{Run: tk.run, Tick: tk.number, StateBytes: own.StateBytes}
	if asStart {
		header.Tick = tape.BeforeTicks
		header.Partial = true
		header.Start = true
	}
	// A run continues the ticks before its first, but those in the part need not be the ones that led here.
	header.AfterGap = lowest < tk.number
	// The run before may have ended in the middle of a tick, which this moment must not finish.
	header.AfterReset = p.endsMidTick()
	p.moments = append(p.moments, partMoment{tk.last, header})
}

func (p *Part) addTick(t *Timeline, kept partTick) {
	tk := t.tick(kept.index)
	// A rollback that resets the world is known by the ticks that it drops, which the part may lack.
	hidesReset := kept.followsRollback && !p.endsMidTick()
	for seq := max(tk.first, t.oldest); seq <= tk.last; seq++ {
		header, _ := p.whole.Moment(seq)
		header.AfterReset = header.AfterReset && !hidesReset
		p.moments = append(p.moments, partMoment{seq, header})
	}
}

func (p *Part) endsMidTick() bool {
	if len(p.moments) == 0 {
		return false
	}
	kind := kindOf(p.moments[len(p.moments)-1].header)
	return kind == System || kind == Panic
}

// markEarlyEnd keeps a part of a damaged file from looking like the end of a run.
func (p *Part) markEarlyEnd(damage error) {
	last := p.moments[len(p.moments)-1].header
	text := "it was trimmed from a file that ends early: " + damage.Error()
	p.defined.Marks = append(p.defined.Marks, tape.Mark{Kind: tape.GapMark, Run: last.Run, Tick: last.Tick, Text: text})
}

// endsWith reports whether the last of some ticks is the recording's last.
func (t *Timeline) endsWith(ticks []partTick) bool {
	return ticks[len(ticks)-1].index == t.tickCount()-1
}

// marksOf returns the marks that belong to the ticks of a part, given the header of its last moment.
func (t *Timeline) marksOf(ticks []partTick, last tape.Moment) []tape.Mark {
	find := func(index int) (partTick, bool) {
		at, found := slices.BinarySearchFunc(ticks, index, func(kept partTick, i int) int { return kept.index - i })
		if !found {
			return partTick{}, false
		}
		return ticks[at], true
	}
	belongs := func(mark tape.Mark) bool {
		switch mark.Kind {
		case tape.CloseMark:
			return t.endsWith(ticks)
		case tape.DoubtMark:
			return true
		case tape.GapMark: // one after the last moment would say that the part ends early
			isEarlier := mark.Run < last.Run || mark.Run == last.Run && mark.Tick < last.Tick
			return isEarlier || t.endsWith(ticks)
		case tape.PanicMark:
			kept, found := find(t.tickOfPanic(mark))
			return found && !kept.isLeadIn
		}
		_, found := find(t.tickAfter(mark) - 1)
		from, to := t.bounds()
		return found && from <= mark.Tick && mark.Tick <= to
	}
	return slices.DeleteFunc(slices.Clone(t.defined.Marks), func(mark tape.Mark) bool { return !belongs(mark) })
}

// tickAfter returns the index of the first tick after that of a mark, which may be past the last.
func (t *Timeline) tickAfter(mark tape.Mark) int {
	return sort.Search(t.tickCount(), func(i int) bool {
		tk := t.tick(i)
		return tk.run > mark.Run || tk.run == mark.Run && tk.number > mark.Tick && tk.stage != Starting
	})
}

// tickOfPanic returns the index of the tick that panicked or, if its run has none, of the last tick before the panic.
func (t *Timeline) tickOfPanic(mark tape.Mark) int {
	next := t.tickAfter(mark)
	if next < t.tickCount() && t.tick(next).run == mark.Run {
		return next
	}
	return next - 1
}

// Span implements [tape.Tape].
func (p *Part) Span() (first, end int64) { return 0, int64(len(p.moments)) }

// Moment implements [tape.Tape].
func (p *Part) Moment(n int64) (tape.Moment, error) {
	_, err := p.whole.Moment(p.moments[n].seq)
	return p.moments[n].header, err
}

// Definitions implements [tape.Tape].
func (p *Part) Definitions() tape.Definitions { return p.defined }

// Restore implements [tape.Tape].
func (p *Part) Restore(windows []tape.Window, from, to int64) error {
	if from != tape.NoMoment {
		from = p.moments[from].seq
	}
	return p.whole.Restore(windows, from, p.moments[to].seq)
}

// AppendDelta implements [tape.Tape].
func (p *Part) AppendDelta(dst []byte, n int64) ([]byte, error) {
	if n == 0 || p.moments[n].seq != p.moments[n-1].seq+1 {
		return dst, tape.ErrNoDelta
	}
	return p.whole.AppendDelta(dst, p.moments[n].seq)
}

// AppendDeltaAcross is for a moment that has no delta because the part leaves out those before it. It adds up their
// deltas, so that a file need not store the whole world again. It reports false if that would take longer than
// writing a few worlds of the given size, or if a delta cannot be read.
func (p *Part) AppendDeltaAcross(dst []byte, n, worldBytes int64) ([]byte, bool) {
	const (
		maxMoments = 4096
		maxWorlds  = 6
	)
	if n == 0 || p.moments[n].seq-p.moments[n-1].seq > maxMoments {
		return dst, false
	}
	kernels := kernel.Best()
	limit := maxWorlds * worldBytes
	var sum tape.DeltaSum
	var readBytes int64
	var patches []byte
	for seq := p.moments[n-1].seq + 1; seq <= p.moments[n].seq; seq++ {
		var err error
		patches, err = p.whole.AppendDelta(patches[:0], seq)
		readBytes += int64(len(patches))
		if err != nil || readBytes > limit || !sum.Add(kernels, patches, limit) {
			return dst, false
		}
	}
	return sum.Drain(dst, kernels), true
}
