package loop

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/parallel"
)

// Unsound is the panic value with which an adapter passes on a panic in the ECS that has left the world
// unusable, for example with a mutex held. The debugger always lets such a panic continue, since
// recovering would turn a clear message into a deadlock.
type Unsound struct{ Value any }

func (u Unsound) Error() string { return fmt.Sprint(u.Value) }

// panicError converts a recovered value to an error. If the value is [Unsound], it panics again.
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

// Guard calls the user's code, and returns a panic in it as an error.
func Guard(call func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError(value)
		}
	}()
	call()
	return nil
}

// memoryFault is the runtime's error for reading an address that is not mapped.
type memoryFault interface {
	runtime.Error
	Addr() uintptr
}

// explainFault says what to do about a pass that has read unmapped memory, on any worker. It returns any other
// error unchanged.
func explainFault(err error) error {
	_, isFault := errors.AsType[memoryFault](err)
	if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
		_, isFault = panicked.Value.(memoryFault)
	}
	if !isFault {
		return err
	}
	return fmt.Errorf("a value in the world points to freed memory; attach with WithClosed for its type: %w", err)
}
