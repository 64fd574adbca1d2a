package goroutine

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachGoroutineHasItsOwnID(t *testing.T) {
	other := make(chan int64)
	go func() { other <- ID() }()
	own := ID()
	require.Positive(t, own)
	require.Equal(t, own, ID())
	require.NotEqual(t, own, <-other)
}

type closer struct {
	panicking, canRecover bool
	stack                 string
}

func (c *closer) close() error {
	c.panicking, c.canRecover = Panicking()
	c.stack = PanicStack()
	return nil
}

func stumble() { panic("stumbled") }

func TestPanickingTellsHowACallWasDeferred(t *testing.T) {
	var direct, wrapped, calm, exiting closer
	require.Panics(t, func() {
		defer direct.close()
		defer func() { _ = wrapped.close() }()
		defer func() { panic(recover()) }() // a second panic does not hide the first one's stack
		stumble()
	})
	func() { defer calm.close() }()
	done := make(chan bool)
	go func() {
		defer close(done)
		defer exiting.close()
		runtime.Goexit()
	}()
	<-done

	require.Equal(t, []bool{true, true}, []bool{direct.panicking, direct.canRecover})
	require.Equal(t, []bool{true, false}, []bool{wrapped.panicking, wrapped.canRecover})
	require.False(t, calm.panicking || exiting.panicking)
	topFrame, _, _ := strings.Cut(direct.stack, "\n")
	require.Contains(t, topFrame, "goroutine.stumble(")
}
