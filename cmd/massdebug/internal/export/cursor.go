package export

import (
	"strings"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/record"
)

// cursor reads any tick of a run, using the types and the UID field that the run had at its end. So a
// column means the same in every tick, even before its type was registered.
type cursor struct {
	*replay.Playhead
	workspace *loop.Workspace
}

func cursorAt(recording *record.Recording, tick int64) (cursor, error) {
	past, err := recording.At(tick)
	if err != nil {
		return cursor{}, err
	}
	return cursor{loop.Of(past).Replay(), loop.WorkspaceOf(past)}, nil
}

// locate finds the run in a file, stores its range of moments in r, and returns a cursor for it.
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
	if err != nil {
		return cursor{}, err
	}
	r.firstMoment = start.Number()
	r.lastMoment = end.Number()
	r.lastTick = last
	return end, nil
}

// cursor returns a new cursor for a run that locate has already found.
func (r *plannedRun) cursor(file *record.Recording) (cursor, error) {
	recording, err := file.Run(r.number)
	if err != nil {
		return cursor{}, err
	}
	return cursorAt(recording, r.lastTick)
}

// eachTick moves the cursor to the end of each tick that the request wants, and calls visit there.
func (c cursor) eachTick(run plannedRun, request *Request, visit func(tick int64) error) error {
	for moment := run.firstMoment; moment <= run.lastMoment; moment++ {
		if err := c.GoTo(moment); err != nil {
			return err
		}
		if c.Partial || !request.wants(c.Moment.Tick) {
			continue
		}
		if err := visit(c.Moment.Tick); err != nil {
			return err
		}
	}
	return nil
}

// filter compiles a search for the current pass. It returns nil if where is blank.
func (c cursor) filter(where string) (*search.Program, error) {
	if strings.TrimSpace(where) == "" {
		return nil, nil
	}
	return c.workspace.Program(where)
}
