package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// notInRecording rewords the error about an unknown type name. A live world may still register the
// type later, but a recording is read with the types that it had at its end, so it never will.
var notInRecording = strings.NewReplacer(snapshot.ErrNotRegistered.Error(), "not in the recording")

// reworded is an error whose message goes through notInRecording.
type reworded struct{ error }

func (e reworded) Error() string { return notInRecording.Replace(e.error.Error()) }
func (e reworded) Unwrap() error { return e.error }

// explain adapts an error's message to a command that reads many ticks of a file.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, tape.ErrDamaged):
		return fmt.Errorf("%w; -to an earlier tick leaves that out", err)
	}
	return reworded{err}
}
