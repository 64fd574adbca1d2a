package record

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/replay"
)

// afterSystem is how the world looked when a system ended.
type afterSystem struct {
	tick         int64
	system, look string
}

// shepherd runs systems on a pasture, and lists the moments that a recording should have.
type shepherd struct {
	*pasture
	want []afterSystem
}

func (s *shepherd) system(name string, run func()) {
	s.d.BeginSystem(name)
	run()
	s.want = append(s.want, afterSystem{s.tick + 1, name, s.look(s.d)})
}

func (s *shepherd) tend(ticks int) {
	for range ticks {
		s.system("Walk", s.walk)
		s.system("Idle", func() {})
		s.system("Cull", func() { s.remove(1); s.spawn(1) })
		s.tick++
		s.d.Tick()
	}
}

// atMoment returns a debugger on any moment of the tape.
func (r *Recording) atMoment(seq int64) (*debugcore.Debugger, error) {
	return r.debuggerAt(past.Moment{Position: replay.Position{Seq: seq, Previous: seq - 1}})
}

// startTending takes account of the first moment, which is the starting state.
func startTending(p *pasture, options Options) (*shepherd, *Recorder) {
	options.EachSystem = true
	return &shepherd{p, []afterSystem{{0, "", p.look(p.d)}}}, p.start(options)
}

func (s *shepherd) moments(r *Recording, from, to int64) (all []afterSystem) {
	for moment := range r.oneRun().Between(from, to).All() {
		d, err := r.debuggerAt(moment)
		require.NoError(s.t, err)
		all = append(all, afterSystem{moment.Tick, moment.System, s.look(d)})
	}
	return all
}

func (s *shepherd) allMoments(r *Recording) []afterSystem {
	return s.moments(r, math.MinInt64, math.MaxInt64)
}

func TestThereIsAMomentAfterEachSystem(t *testing.T) {
	s, rec := startTending(newPasture(t, 20), Options{})
	s.tend(2)
	s.walk()
	s.want = append(s.want, afterSystem{3, debugcore.OutsideSystems, s.look(s.d)})
	s.tend(1)
	require.EqualValues(t, 3, rec.Status().Recorded)
	s.everywhere(rec, func(r *Recording) {
		require.Equal(t, s.want, s.allMoments(r))
		require.Equal(t, s.want[4:7], s.moments(r, 2, 2))
		require.Equal(t, []string{"Walk", "Idle", "Cull"}, r.Info().Systems)
	})
}

func TestInAPauseOnlyChangesAreMoments(t *testing.T) {
	s, rec := startTending(newPasture(t, 20), Options{})
	s.tend(1)
	for i := range 50 {
		if s.d.BeginSystem("Draw"); i == 20 {
			s.system("Edit", s.walk)
			s.want[len(s.want)-1].tick = 1 // the clock stands still, so the change is not the next tick's
		}
		s.d.Tick()
	}
	s.system("Walk", s.walk)
	s.tick++
	s.d.Tick()
	s.tend(1)
	s.everywhere(rec, func(r *Recording) { require.Equal(t, s.want, s.allMoments(r)) })
}

func TestTheSystemsOfARunsFirstTickBelongToIt(t *testing.T) {
	s, rec := startTending(newPasture(t, 20), Options{})
	s.tend(3)
	before := s.want
	s.reset(5)
	s.want = []afterSystem{{1, debugcore.OutsideSystems, s.look(s.d)}}
	s.tend(2)
	s.everywhere(rec, func(r *Recording) {
		require.Equal(t, s.want, s.allMoments(r))
		first, err := r.Run(1)
		require.NoError(t, err)
		require.Equal(t, before, s.allMoments(first))
	})
}

func TestAPanicIsTheLastMoment(t *testing.T) {
	s, rec := startTending(newPasture(t, 20), Options{})
	s.tend(2)
	require.PanicsWithValue(t, "lost", func() {
		defer rec.SaveOnPanic(s.path("crash.mdrec"))
		s.system("Walk", s.walk)
		s.system("Cull", func() {
			s.walk()
			s.want = append(s.want, afterSystem{3, "Cull", s.look(s.d)})
			panic("lost")
		})
	})
	r := s.open("crash.mdrec")
	require.Equal(t, s.want, s.allMoments(r))
	require.Equal(t, "ticks 1 to 2", fmt.Sprintf("ticks %d to %d", r.Info().Runs[0].First, r.Info().Runs[0].Last))
	mark := r.Info().Runs[0].Marks[0]
	require.Equal(t, Mark{Tick: 2, Kind: PanicMark, Text: "panic: lost", System: "Cull", Stack: mark.Stack}, mark)
	require.Regexp(t, `^\S+TestAPanicIsTheLastMoment\S*\(.*\n\t.*moments_test.go:\d+`, mark.Stack)
	require.Regexp(t, `\n  in tick 3, in Cull: panic: lost\n    \S+ at \S+moments_test.go:\d+\n`, r.Info().String())
}

func TestSystemsAreForgottenOneByOne(t *testing.T) {
	s, rec := startTending(newPasture(t, 10_000), Options{Memory: scantMemory})
	s.tend(100)
	s.everywhere(rec, func(r *Recording) {
		got := s.allMoments(r)
		require.Less(t, len(got), len(s.want))
		require.Equal(t, s.want[len(s.want)-len(got):], got)
		first, _ := r.Ticks()
		require.Equal(t, first, got[0].tick)
	})
}

func TestNoSystemIsBlamedForAGap(t *testing.T) {
	p := newPasture(t, 10_000)
	s, rec := startTending(p, Options{Memory: scantMemory, SaveOnTrip: p.path("trip.mdrec"), SkipWhenBehind: true})
	resume := stall(rec)
	for rec.Status().Skipped < 2 {
		s.tend(1)
	}
	resume()
	s.tend(2)
	s.everywhere(rec, func(r *Recording) {
		require.Equal(t, []Gap{{s.tick - 4, s.tick - 1, "the disk was behind"}}, r.Info().Runs[0].Gaps)
		last := s.want[len(s.want)-4:]
		last[0].system = ""
		require.Equal(t, last, s.moments(r, s.tick-3, s.tick))
	})
}
