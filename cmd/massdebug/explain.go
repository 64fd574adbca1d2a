package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// notInRecording rewords what is said of a name that no type has. A live world may yet register the
// type, but a run that is read with the types of its end never will.
var notInRecording = strings.NewReplacer(snapshot.ErrNotRegistered.Error(), "not in the recording")

type reworded struct{ error }

func (e reworded) Error() string { return notInRecording.Replace(e.error.Error()) }
func (e reworded) Unwrap() error { return e.error }

// explain fits an error to a command that goes through the ticks of a file.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, tape.ErrDamaged):
		return fmt.Errorf("%w; -to an earlier tick leaves that out", err)
	}
	return reworded{err}
}
