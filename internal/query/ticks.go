package query

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/record"
)

// Moment is the user's choice of one state of a world. In the zero value nothing is chosen.
type Moment struct {
	// Run counts from 1, and is 0 if none was chosen.
	Run     int
	Tick    int64
	HasTick bool
	// Step is how many of the tick's systems have run, or 0 for all.
	Step int
	// After names the last of the tick's systems that has run, in place of Step. Only the command sets it.
	After string
}

// Declare adds the parameters run, tick, and step or after, which set m.
func (m *Moment) Declare(p *Params) {
	p.run(runParam("the latest"), &m.Run)
	p.tick(Param{Name: "tick", Flag: "tick", Help: "N: which tick (default the last)"}, func(tick int64) {
		m.Tick = tick
		m.HasTick = true
	})
	step := p.Count(Param{Name: "step"}, 0, 0, NoLimit)
	after := Param{Flag: "after", Help: "SYSTEM: the world after this system of the tick; Move#2 is the second time Move ran"}
	p.Func(after, func(name string) error {
		m.After = strings.TrimSpace(name)
		if m.After == "" {
			return errors.New("want a system's name")
		}
		return nil
	})
	p.onCheck(func() error {
		m.Step = *step
		if m.Step > 0 && !m.HasTick {
			return errors.New("a step needs a tick")
		}
		return nil
	})
}

// Open returns a debugger on the moment or, without a tick, on the last tick. The caller has chosen the
// recording's run.
func (m Moment) Open(recording *record.Recording) (*debugcore.Debugger, error) {
	switch {
	case m.After != "" && !m.HasTick:
		_, last := recording.Ticks()
		return afterSystem(recording, last, m.After)
	case m.After != "":
		return afterSystem(recording, m.Tick, m.After)
	case !m.HasTick:
		return recording.Last()
	case m.Step > 0:
		return recording.AfterSystem(m.Tick, m.Step-1)
	}
	return recording.At(m.Tick)
}

// when is the moment that an answer is about.
type when struct {
	Tick  int64  `json:"tick,string"`
	After string `json:"after,omitempty"`
}

// of returns the chosen moment, given the debugger that was opened on it.
func (m Moment) of(world *debugcore.Debugger) when {
	return when{Tick: world.TickNumber(), After: m.After}
}

func (w when) String() string {
	if w.After == "" {
		return fmt.Sprintf("tick %d", w.Tick)
	}
	return fmt.Sprintf("tick %d, after %s", w.Tick, printable.Clean(w.After))
}

// Range is the user's choice of ticks to go through.
type Range struct {
	// Run counts from 1, and is 0 if none was chosen.
	Run int
	// From and To are both included.
	From, To int64
	// Chosen reports whether the user has given any of these.
	Chosen bool
}

var everyTick = Range{From: math.MinInt64, To: math.MaxInt64}

// Declare adds the parameters run, from, to and tick, which set r. The argument allRuns tells the help what the
// default is.
func (r *Range) Declare(p *Params, allRuns bool) {
	*r = everyTick
	runs := "the latest"
	if allRuns {
		runs = "all"
	}
	p.run(runParam(runs), &r.Run)
	from := Param{Name: "from", Flag: "from", Help: "N: the first tick to look at (default the first)"}
	to := Param{Name: "to", Flag: "to", Help: "N: the last tick to look at (default the last)"}
	p.tick(from, func(tick int64) { r.From = tick })
	p.tick(to, func(tick int64) { r.To = tick })
	p.tick(Param{Name: "tick", Flag: "tick", Help: "N: look only at this tick"}, func(tick int64) {
		r.From = tick
		r.To = tick
	})
	p.onCheck(func() error {
		r.Chosen = p.given("run", "from", "to", "tick")
		switch {
		case p.given("tick") && p.given("from", "to"):
			return fmt.Errorf("give %s, or else %s and %s", p.spell("tick"), p.spell("from"), p.spell("to"))
		case r.From > r.To:
			return fmt.Errorf("%s %d is after %s %d", p.spell("from"), r.From, p.spell("to"), r.To)
		}
		return nil
	})
}

func runParam(byDefault string) Param {
	return Param{Name: "run", Flag: "run", Help: "N: which run, if the tick numbers started again (default " + byDefault + ")"}
}

// InRun returns one run of a recording. For 0 it returns the recording itself.
func InRun(recording *record.Recording, run int) (*record.Recording, error) {
	if run == 0 {
		return recording, nil
	}
	return recording.Run(run)
}
