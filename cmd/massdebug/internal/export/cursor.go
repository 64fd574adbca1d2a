package export

import (
	"strings"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/record"
)

// cursor reads any tick of a run under the types and the UID of the run's end. So a column means the
// same throughout, even before its type was registered.
type cursor struct {
	*replay.Tick
	reader *loop.Workspace
}

func cursorAt(recording *record.Recording, tick int64) (cursor, error) {
	past, err := recording.At(tick)
	if err != nil {
		return cursor{}, err
	}
	return cursor{loop.Of(past).Replay(), loop.WorkspaceOf(past)}, nil
}

// locate finds the run's moments in a file, and returns a cursor for them.
func (r *plannedRun) locate(file *record.Recording) (cursor, error) {
	recording, err := file.Run(r.number)
	if err != nil {
		return cursor{}, err
	}
	first, last := recording.Ticks()
	start, err := cursorAt(recording, first)
	if err != nil {
		return cursor{}, err
	}
	end, err := cursorAt(recording, last)
	if err == nil {
		r.first, r.last, r.lastTick = start.Number(), end.Number(), last
	}
	return end, err
}

// cursor is locate for a run that has been planned.
func (r *plannedRun) cursor(file *record.Recording) (cursor, error) {
	recording, err := file.Run(r.number)
	if err != nil {
		return cursor{}, err
	}
	return cursorAt(recording, r.lastTick)
}

// eachTick moves to the end of each tick that is wanted.
func (c cursor) eachTick(run plannedRun, request *Request, visit func(tick int64) error) error {
	for moment := run.first; moment <= run.last; moment++ {
		err := c.GoTo(moment)
		if err == nil && !c.Partial && request.wants(c.Moment.Tick) {
			err = visit(c.Moment.Tick)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// filter returns a search for the current pass, or nil if the text is blank.
func (c cursor) filter(where string) (*search.Program, error) {
	if strings.TrimSpace(where) == "" {
		return nil, nil
	}
	return c.reader.Program(where)
}
