package types

import (
	"context"
	"log"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

type spin uint32

func (*spin) Lock()   {}
func (*spin) Unlock() {}

type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// beside has a map, text and a number beside a field of the type T.
type beside[T any] struct {
	Field  T
	Map    map[int]int
	Text   string
	Number int
}

func TestSignsOfSharing(t *testing.T) {
	type (
		padded struct {
			sync.Mutex
			_ [56]byte
		}
		counter struct {
			Mu sync.Mutex
			N  int
		}
		cache struct {
			Mu    sync.Mutex
			Items map[int]int
		}
		tracedLock struct {
			Mu      sync.Mutex
			Holders []string
		}
		lifecycle struct {
			Done chan int
			Err  error
		}
		chain struct{ Next *chain }
		loop  []loop
	)
	const read = ""
	for want, list := range map[string][]*Type{
		Locked: {
			typeFor[beside[sync.RWMutex]](), typeFor[beside[*sync.Mutex]](), typeFor[beside[[4]sync.Mutex]](),
			typeFor[beside[[]*sync.Mutex]](), typeFor[beside[padded]](), typeFor[beside[*[8]padded]](),
			typeFor[beside[sync.Locker]](), typeFor[beside[*sync.Cond]](),
		},
		Shared: {
			typeFor[beside[chan int]](), typeFor[beside[[]chan int]](), typeFor[beside[sync.WaitGroup]](),
			typeFor[beside[*sync.Once]](), typeFor[beside[atomic.Bool]](), typeFor[beside[context.Context]](),
			typeFor[beside[context.CancelFunc]](), typeFor[beside[*time.Ticker]](), typeFor[beside[spin]](),
			typeFor[beside[counter]](), typeFor[beside[[]counter]](), typeFor[beside[lifecycle]](),
			typeFor[beside[*tracedLock]](), typeFor[beside[map[int]*sync.Mutex]](),
		},
		read: {
			typeFor[beside[int]](), typeFor[beside[func()]](), typeFor[beside[time.Time]](), typeFor[beside[*log.Logger]](),
			typeFor[beside[cache]](), typeFor[beside[[]*cache]](), typeFor[beside[*lifecycle]](), typeFor[beside[noCopy]](),
			typeFor[beside[[0]sync.Mutex]](), typeFor[beside[chain]](), typeFor[beside[loop]](),
		},
	} {
		for _, typ := range list {
			wantText := read
			if want == Locked {
				wantText = Locked
			}
			got := []string{typ.Members[1].Type.Reason, typ.Members[2].Type.Reason, typ.Members[3].Type.Reason}
			assert.Equal(t, []string{want, wantText, read}, got, typ.Text)
		}
	}

	type embedder struct {
		*cache
		Map map[int]int
	}
	assert.Equal(t, Shared, typeFor[embedder]().Members[1].Type.Reason, "an embedded struct's lock is its owner's")
	assert.True(t, hasSignOfSharing(reflect.TypeFor[embedder]()))
}

func TestLeavesOutAgreesWithTheBytes(t *testing.T) {
	type (
		cell struct {
			A [3]byte
			M sync.Once
			B int16
		}
		grid struct {
			Head  int64
			Cells [3]cell
			Tail  int32
		}
	)
	typ := typeFor[grid]()
	hidden := make([]bool, typ.Size+8)
	cells := typ.Members[1]
	once := cells.Type.Elem.Members[1]
	for i := range uintptr(3) {
		for at := range once.Type.Size {
			hidden[cells.Offset+i*cells.Type.Elem.Size+once.Offset+at] = true
		}
	}
	for start := range typ.Size {
		want := false
		for end := start + 1; end < uintptr(len(hidden)); end++ {
			want = want || hidden[end-1]
			assert.Equal(t, want, typ.LeavesOut(start, end), "%d to %d", start, end)
		}
	}
}
