// Package query defines each question once, for the command and the panel's routes alike: its parameters, their
// defaults, its help and its errors. It calls only the public API.
//
// To add a question, write a [Question] and list it in [Questions]. It is then a command and a route.
//
// The command and the panel both take the same steps, and differ only in where the recordings come from:
//
//	Question.NewRequest ──▶ set the Params ──▶ open the world or the recording ──▶ AskWorld or AskRecording
package query

import (
	"context"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// Questions lists the questions, in the order of the command's help.
var Questions = []*Question{&suspects, &info, &find, &show, &first, &history, &series, &systems, &diff}

// Question is a command, and a route of the panel.
type Question struct {
	// Name is the command's name. Route is the path under /api/, and the key of the answer in the route's JSON.
	Name, Route string
	// Summary is one line of help, and About is a paragraph.
	Summary, About string
	Examples       []Example
	// Activity names the work in reports of progress.
	Activity string
	// File names the command's first operand, if "FILE" will not do.
	File string

	Reads Scope
	// AllRuns says that the question covers every run unless one is chosen. Otherwise it covers the latest.
	AllRuns bool
	// Live says that a running world can answer by itself, without a recorder, if no ticks are chosen.
	Live bool
	// CSV says that the route has a twin that ends in ".csv", whose answer is a [*CSVFile].
	CSV bool

	// declare adds the question's own parameters, and returns the function to call once they are set.
	declare func(*Request) askFunc
}

// Example is a command's arguments, and what they are for.
type Example struct{ Args, Meaning string }

// Scope says how much of a recording a question reads, and so which parameters choose that.
type Scope uint8

// The scopes.
const (
	// Index reads no tick.
	Index Scope = iota
	// OneTick reads the world at a [Moment], or a live world.
	OneTick
	// ManyTicks goes through a [Range].
	ManyTicks
)

type askFunc func(context.Context, input) (Answer, error)

// input is what a question is about. Only one of its fields is set.
type input struct {
	world     *debugcore.Debugger
	recording *record.Recording
}

// Answer is a result that can be encoded as JSON. An answer for the command also has a String method.
type Answer any

// Warner is an answer that may have something to say on standard error.
type Warner interface {
	// Warning returns "" if there is nothing to say.
	Warning() string
}

// Checker is an answer that passes or fails, which the command's exit code reports.
type Checker interface{ Failed() bool }

// Request is one asking of a question.
type Request struct {
	*Params
	// Moment is what a [OneTick] question reads, and Range is what the others do.
	Moment Moment
	Range  Range
	// File is the path of the command's first file, for an answer that must tell several apart.
	File string

	ask    askFunc
	others []*other
}

// NewRequest returns a request whose parameters have their defaults.
func (q *Question) NewRequest(from Surface) *Request {
	r := &Request{Params: NewParams(from), Range: everyTick}
	switch q.Reads {
	case OneTick:
		r.Moment.Declare(r.Params)
	case ManyTicks:
		r.Range.Declare(r.Params, q.AllRuns)
	}
	r.ask = q.declare(r)
	return r
}

// other is a recording that a question needs besides the one that it is about.
type other struct {
	// name is a file for the command, and a world for the panel.
	name      *string
	run       *int
	recording *record.Recording // set by OpenOthers
}

func (r *Request) needOther(name *string, run *int) *other {
	needed := &other{name: name, run: run}
	r.others = append(r.others, needed)
	return needed
}

// OpenOthers gets the further recordings that the parameters name. Call it before AskRecording. The function open
// gets the name of a file or a world, and a run, which is 0 if none was chosen.
func (r *Request) OpenOthers(open func(name string, run int) (*record.Recording, error)) error {
	for _, needed := range r.others {
		var err error
		needed.recording, err = open(*needed.name, *needed.run)
		if err != nil {
			return err
		}
	}
	return nil
}

// AskWorld answers a [OneTick] or a Live question. The answer shares no memory with the debugger.
// A pass over one world cannot be cancelled.
func (r *Request) AskWorld(world *debugcore.Debugger) (Answer, error) {
	return r.ask(context.Background(), input{world: world})
}

// AskRecording answers an [Index] or a [ManyTicks] question. The caller has chosen the recording's run.
func (r *Request) AskRecording(ctx context.Context, recording *record.Recording) (Answer, error) {
	answer, err := r.ask(ctx, input{recording: recording.Between(r.Range.From, r.Range.To)})
	if errors.Is(err, record.ErrDamaged) && r.canStopBeforeDamage(ctx, recording) {
		err = fmt.Errorf("%w; set %s to an earlier tick to leave that out", err, r.spell("to"))
	}
	return answer, err
}

// canStopBeforeDamage reports whether the question escapes the damage if it looks only at the first tick of its range.
func (r *Request) canStopBeforeDamage(ctx context.Context, recording *record.Recording) bool {
	firstTick, found := recording.TickAtOrAfter(r.Range.From)
	if !found || firstTick >= r.Range.To {
		return false
	}
	_, err := r.ask(ctx, input{recording: recording.Between(r.Range.From, firstTick)})
	return err == nil || errors.Is(err, debugcore.ErrGone) // the entity may appear before the damage
}
