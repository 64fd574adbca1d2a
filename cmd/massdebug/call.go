package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/record"
)

// call is one invocation of a command.
type call struct {
	ctx            context.Context
	stdout, stderr io.Writer
	files          []*record.Recording // to close when the call ends
	// declared has the options that flags have given, for every file that the call opens.
	declared []debugcore.Option
	// sourceDir is nil for a command that reads no source.
	sourceDir     *string
	sourceTrouble sourceTrouble
}

// declareFields adds the flags that name the position and the UID.
func (c *call) declareFields(params *query.Params) {
	declarePosition := debugcore.WithPosition
	position := query.Param{Flag: "position",
		Help: "FIELD: the position, in place of the file's; repeat it for the entities that lack the first"}
	params.Repeated(position, func(path string) error {
		c.declared = append(c.declared, declarePosition(path))
		declarePosition = debugcore.WithExtraPosition
		return checkNotEmpty(path)
	})
	uid := query.Param{Flag: "uid", Help: "FIELD: the integer that identifies an entity, in place of the file's UID"}
	params.Func(uid, func(path string) error {
		c.declared = append(c.declared, debugcore.WithUID(path))
		return checkNotEmpty(path)
	})
}

func checkNotEmpty(path string) error {
	if strings.TrimSpace(path) == "" {
		return errors.New("want a field; massdebug info lists them")
	}
	return nil
}

// open returns one run of a file, or all of it if run is 0. The file stays open until the call ends.
func (c *call) open(path string, run int, options ...debugcore.Option) (*record.Recording, error) {
	file, err := await(c, "opening "+path, func(*progress) (*record.Recording, error) {
		return record.Open(path, slices.Concat(c.declared, options)...)
	})
	if err != nil {
		return nil, err
	}
	c.files = append(c.files, file)
	c.useSource(file, path)
	info := file.Info()
	if info.Damage != "" {
		c.warn("%q ends early, at tick %d: %s", path, finalTick(info), info.Damage)
	}
	chosen, err := query.InRun(file, run)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	return chosen, nil
}

// finalTick returns the tick that a file ends in, finished or not, which is the one that answers name.
func finalTick(info record.Info) int64 {
	if len(info.Runs) == 0 {
		return 0
	}
	run := info.Runs[len(info.Runs)-1]
	if run.Unfinished != nil {
		return *run.Unfinished
	}
	return run.Last
}

func (c *call) closeFiles() {
	for _, file := range c.files {
		file.Close()
	}
}

// readMoment calls read on the chosen moment of a run. If no tick was chosen, that is the last moment or, if
// that is damaged, the last tick that is not.
func readMoment[T any](
	c *call, activity string, r *record.Recording, chosen query.Moment, read func(*debugcore.Debugger) (T, error),
) (T, error) {
	readAt := func(at query.Moment) (T, error) {
		return await(c, activity, func(*progress) (T, error) {
			past, err := at.Open(r)
			if err != nil {
				var zero T
				return zero, err
			}
			return read(past)
		})
	}
	chosenResult, chosenErr := readAt(chosen)
	if chosen.HasTick || !errors.Is(chosenErr, record.ErrDamaged) {
		return chosenResult, chosenErr
	}
	// The last tick gets a try of its own, since the last moment may have come after that tick's end.
	first, tick := r.Ticks()
	for {
		result, err := readAt(query.Moment{Tick: tick, HasTick: true, After: chosen.After})
		if err == nil {
			c.warn("showing tick %d, since the later ones cannot be read: %v", tick, chosenErr)
		}
		if !errors.Is(err, record.ErrDamaged) {
			return result, err
		}
		if tick <= first {
			return chosenResult, chosenErr
		}
		tick, _ = r.TickAtOrBefore(tick - 1)
	}
}

func (c *call) warn(format string, args ...any) {
	cli.Complain(c.stderr, program, fmt.Errorf("warning: "+format, args...))
}

func (c *call) println(text string) error {
	if _, err := io.WriteString(c.stdout, text); err != nil {
		return err
	}
	_, err := io.WriteString(c.stdout, "\n")
	return err
}
