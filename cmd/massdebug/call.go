package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

// call is one invocation of a command. It holds the flags that several commands share.
type call struct {
	ctx            context.Context
	stdout, stderr io.Writer
	files          []*record.Recording // to close when the call ends

	json     bool
	run      int    // 0 for the latest
	tick     *int64 // nil for the last
	from, to *int64
}

func (c *call) jsonFlag(flags *flag.FlagSet) {
	flags.BoolVar(&c.json, "json", false, ": print one JSON object")
}

func (c *call) runFlag(flags *flag.FlagSet) {
	runFlag(flags, &c.run, "run", "N: which run, if the tick numbers started again (default the latest)")
}

func runFlag(flags *flag.FlagSet, run *int, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		number, err := parse.Run(text)
		*run = number
		return err
	})
}

func tickFlag(flags *flag.FlagSet, tick **int64, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		number, err := parse.Tick(text)
		*tick = &number
		return err
	})
}

// limitFlag declares -limit, whose default is the current value of *limit.
func limitFlag(flags *flag.FlagSet, limit *int, minimum int, usage string) {
	flags.Func("limit", fmt.Sprintf("N: %s (default %d)", usage, *limit), func(text string) error {
		if err := (*cli.Count)(limit).Set(text); err != nil {
			return err
		}
		if *limit < minimum {
			return fmt.Errorf("want %d or more", minimum)
		}
		return nil
	})
}

// open returns one run of a file, or the latest if run is 0. The file stays open until the call ends.
func (c *call) open(path string, run int, options ...debugcore.Option) (*record.Recording, error) {
	file, err := await(c, "opening "+path, func(*progress) (*record.Recording, error) {
		return record.Open(path, options...)
	})
	if err != nil {
		return nil, err
	}
	c.files = append(c.files, file)
	if damage := file.Info().Damage; damage != "" {
		_, last := file.Ticks()
		c.warn("%q ends early, at tick %d: %s", path, last, damage)
	}
	if run == 0 {
		return file, nil
	}
	chosen, err := file.Run(run)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	return chosen, nil
}

func (c *call) closeFiles() {
	for _, file := range c.files {
		file.Close()
	}
}

// readChosenTick calls read on the tick that -tick names. Without that flag, it uses the last tick
// that is not damaged.
func readChosenTick[T any](c *call, r *record.Recording, read func(*debugcore.Debugger) (T, error)) (T, error) {
	readAt := func(tick int64) (T, error) {
		return await(c, fmt.Sprint("reading tick ", tick), func(*progress) (T, error) {
			past, err := r.At(tick)
			if err != nil {
				var zero T
				return zero, err
			}
			return read(past)
		})
	}
	if c.tick != nil {
		return readAt(*c.tick)
	}
	first, tick := r.Ticks()
	lastResult, lastErr := readAt(tick)
	if !errors.Is(lastErr, tape.ErrDamaged) {
		return lastResult, lastErr
	}
	for tick > first {
		tick, _ = r.TickAtOrBefore(tick - 1)
		result, err := readAt(tick)
		if err == nil {
			c.warn("showing tick %d, since the later ones cannot be read: %v", tick, lastErr)
		}
		if !errors.Is(err, tape.ErrDamaged) {
			return result, err
		}
	}
	return lastResult, lastErr
}

func (c *call) warn(format string, args ...any) {
	cli.Complain(c.stderr, program, fmt.Errorf("warning: "+format, args...))
}

func (c *call) println(text string) error {
	_, err := fmt.Fprintln(c.stdout, text)
	return err
}

// print writes an answer as text or, with -json, as JSON.
func (c *call) print(answer fmt.Stringer) error {
	if !c.json {
		return c.println(answer.String())
	}
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(answer)
}
