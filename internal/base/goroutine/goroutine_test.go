package goroutine

import (
	"io"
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

func TestTheOwnerIsWhoeverClaimedLast(t *testing.T) {
	var owner Owner
	for range 100 {
		owner.Claim()
		require.True(t, owner.IsCaller())
		claimed := make(chan bool)
		go func() {
			owner.Claim()
			claimed <- owner.IsCaller()
		}()
		require.True(t, <-claimed)
		require.False(t, owner.IsCaller())
	}
	for range 100 { // each of these is likely to get the stack of the last
		claimed := make(chan bool)
		go func() {
			owner.Claim()
			claimed <- owner.IsCaller()
		}()
		require.True(t, <-claimed)
	}
	require.Zero(t, testing.AllocsPerRun(100, owner.Claim))
}

type closer struct {
	panicking, canRecover bool
	stack                 string
}

func (c *closer) close() {
	c.panicking, c.canRecover = Panicking()
	c.stack = PanicStack()
}

func stumble() { panic("stumbled") }

func TestPanickingTellsHowACallWasDeferred(t *testing.T) {
	var direct, wrapped, calm, exiting closer
	require.Panics(t, func() {
		defer direct.close()
		defer func() { wrapped.close() }()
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

func TestTryFailsAfterAnErrorOrAPanic(t *testing.T) {
	require.True(t, Try(func() error { return nil }))
	require.False(t, Try(func() error { return io.EOF }))
	require.False(t, Try(func() error { panic("locked") }))
}
