package loop

import (
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// Unsound is how an adapter passes on a panic of the ECS that has left the world unusable, as with
// a mutex held. To recover from it would turn a clear message into a deadlock, so nothing does.
type Unsound struct{ Value any }

func (u Unsound) Error() string { return fmt.Sprint(u.Value) }

// panicError returns the value of a panic as an error, unless the panic must go on.
func panicError(value any) error {
	if _, unsound := value.(Unsound); unsound {
		panic(value)
	}
	err, isError := value.(error)
	switch {
	case errors.Is(err, ecs.ErrReplaced):
		return err
	case isError:
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %s", printable.Clean(fmt.Sprint(value)))
}

// Guard calls the user's code, and returns its panic as an error.
func Guard(call func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError(value)
		}
	}()
	call()
	return nil
}
