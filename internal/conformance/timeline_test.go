package conformance

import (
	"github.com/massdebug/massdebug/debugcore"
)

// moment is a scene as a question sees it.
type moment struct {
	*scene
	// run and system are what an answer calls the scene's. The system is empty if it cannot be known.
	run    int
	system string
	// before is the moment that this one was made from, and previousTick is the last moment of the tick before. Each
	// is nil if this world has none.
	before, previousTick *moment
	// isState marks the moment that stands for its tick: the last call of Tick, or else the last. isLast marks the last.
	isState, isLast bool
	// finished says that the moment's tick has an end.
	finished bool
}

// startsTick reports whether the moment is the first of its tick.
func (m *moment) startsTick() bool { return m.before == nil || m.before.tick != m.tick }

// timeline is some moments, in order.
type timeline []*moment

// recordedScenes returns the scenes that a recorder should keep.
func (s *story) recordedScenes() []*scene {
	var kept []*scene
	hasTick := false // the last tick that has ended was kept
	lastRun := 1     // of a tick that was kept
	for i, sc := range s.scenes {
		keep := false
		switch {
		case i == 0 || sc.kind == atPanic:
			keep = true
		case !sc.callsTick():
			keep = s.plot.eachSystem && (sc.system != debugcore.OutsideSystems || !sc.idle)
		case sc.kind == endOfPause && hasTick:
			keep = !sc.idle
		default:
			keep = sc.tick%s.plot.every == 0 || sc.tripped || sc.run != lastRun || sc == s.last()
			hasTick = keep
			lastRun = sc.run
		}
		if keep {
			kept = append(kept, sc)
		}
	}
	return kept
}

// everyRun returns all moments of the story's recording.
func (s *story) everyRun() timeline {
	var all timeline
	moments := map[*scene]*moment{}
	for _, sc := range s.recordedScenes() {
		m := &moment{scene: sc, run: sc.run}
		for at := sc; m.before == nil && at.parent != nil && !at.afterReset; at = at.parent {
			m.before = moments[at.parent]
		}
		// The first moment after a rollback also has whatever the rollback failed to restore.
		if s.plot.eachSystem && !sc.afterRollback {
			m.system = sc.system
		}
		m.previousTick = m.before
		if !m.startsTick() {
			m.previousTick = m.before.previousTick
		}
		moments[sc] = m
		all = append(all, m)
	}
	for _, steps := range all.ticks() {
		last := len(steps) - 1
		end := -1
		for i, m := range steps {
			if m.callsTick() && (m.beat != finalChange || end < 0) {
				end = i
			}
		}
		for i, m := range steps {
			m.finished = end >= 0
			m.isLast = i == last
			m.isState = i == end || end < 0 && i == last
		}
	}
	return all
}

// oneRun returns the moments of a run, and of the ticks that it continues.
func (s *story) oneRun(run int) timeline {
	all := s.everyRun()
	own := all.where(func(m *moment) bool { return m.run == run })
	// runs has the ancestors of the run's last moment. The ticks that a rollback goes back to become the later run's.
	runs := map[*scene]int{}
	for sc := own[len(own)-1].scene; sc != nil; sc = sc.parent {
		runs[sc] = run
		if sc.afterReset && sc.parent != nil && sc.parent.run != sc.run {
			run = sc.parent.run
		}
	}
	for _, m := range all {
		m.run = runs[m.scene]
	}
	return all.where(func(m *moment) bool { return m.run != 0 })
}

func (line timeline) where(test func(*moment) bool) timeline {
	var kept timeline
	for _, m := range line {
		if test(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

// ticks groups the moments by tick.
func (line timeline) ticks() []timeline {
	var ticks []timeline
	for i, m := range line {
		if i == 0 || m.tick != line[i-1].tick || m.scene.run != line[i-1].scene.run {
			ticks = append(ticks, nil)
		}
		ticks[len(ticks)-1] = append(ticks[len(ticks)-1], m)
	}
	return ticks
}

func (line timeline) last() *moment { return line[len(line)-1] }
