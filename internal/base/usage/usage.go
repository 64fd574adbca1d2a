// Package usage marks an error as a mistake in a question, such as a misspelt field. A command tells those from other
// failures by its exit code.
package usage

import (
	"errors"
	"fmt"
)

// ErrMayBeConstant is a cause of the error about a name that the recorded program's source may have as a constant.
var ErrMayBeConstant = errors.New("the name may be that of a constant")

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Mark returns an error with the same text and causes, for which [IsMistake] is true. It returns nil for nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return mistake{err}
}

// Errorf is [fmt.Errorf] for a mistake.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// IsMistake reports whether an error, or one that it wraps, has been marked.
func IsMistake(err error) bool { return errors.As(err, new(mistake)) }
