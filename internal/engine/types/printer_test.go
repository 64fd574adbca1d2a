package types

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	mood      int8
	counted   uint16
	byPointer int
	talkative struct{ N int }
)

func (m mood) String() string {
	if m < 0 {
		return fmt.Sprintf("mood(%d)", int8(m))
	}
	return []string{"Calm", "Angry\x1b"}[m]
}

var stringCalls atomic.Int32

func (counted) String() string    { stringCalls.Add(1); return "many" }
func (*byPointer) String() string { panic("must not be called") }
func (talkative) String() string  { panic("must not be called") }

func printed(value any, limit int) string { return text(valueOf(value), limit) }

func TestPrint(t *testing.T) {
	type holes struct {
		*settings
		P *int
		F func()
		C chan int
		I any
		N int
	}
	type pair struct{ A, B int }
	for _, c := range []struct {
		value any
		want  string
	}{
		{true, "true"},
		{uint64(math.MaxUint64), "18446744073709551615"},
		{float32(0.1), "0.1"},
		{2500000.0, "2500000"},
		{1e300, "1e+300"},
		{complex64(1 - 2i), "1-2i"},
		{"", `""`},
		{"a\nb\x1b\xff\u202e</script>", `a\nb\x1b\xff\u202e</script>`},
		{[]string{"", `"`}, `["" "\""]`},
		{vec{1, float32(math.NaN()), float32(math.Inf(-1))}, "(1, NaN, -Inf)"},
		{struct{}{}, "{}"},
		{struct{ _, A int }{}, "{A:0}"},
		{struct{ *settings }{&settings{Mult: 2}}, "{Mult:2 Twin:0}"},
		{holes{N: 1}, "{settings:<nil> P:<nil> F:<nil> C:<nil> I:<nil> N:1}"},
		{holes{F: func() {}, C: make(chan int), I: &pair{1, 2}}, "{settings:<nil> P:<nil> F:<func> C:<chan> I:{A:1 B:2} N:0}"},
		{map[int]bool{10: true, 9: false, -1: true}, "{-1:true 9:false 10:true}"},
		{map[pair]int{{10, 1}: 1, {9, 2}: 2}, "{{A:9 B:2}:2 {A:10 B:1}:1}"},
		{map[any]int{"b": 1, "a": 2}, `{"a":2 "b":1}`},
		{[]entity{{}, {3, 1}}, "[none 3.1]"},
		{90 * time.Second, "1m30s"},
		{[]mood{0, 1, -5}, `[Calm Angry\x1b -5]`},
		{byPointer(4), "4"},
		{talkative{4}, "{N:4}"},
	} {
		assert.Equal(t, c.want, printed(c.value, 256))
	}
}

func TestPrintIsCutAtTheLimit(t *testing.T) {
	assert.Equal(t, strings.Repeat("a", 256), printed(strings.Repeat("a", 256), 256))
	assert.Equal(t, strings.Repeat("a", 253)+"…", printed(strings.Repeat("a", 257), 256))
	for limit := range 20 {
		text := printed(strings.Repeat("世", 50), limit)
		assert.True(t, utf8.ValidString(text))
		assert.LessOrEqual(t, len(text), limit)
	}
	assert.Equal(t, "[0 0 0 0 …", printed(make([]int8, 1_000_000), 12))
	big := map[int]int{}
	for i := range 20_000 {
		big[i] = -i
	}
	assert.Equal(t, "{0:0 1:-1 2:-2 3:…", printed(big, 20))
}

func TestPrintIsCutAtTheDepth(t *testing.T) {
	nested := any(1)
	for range MaxDepth {
		nested = []any{nested}
	}
	assert.Equal(t, "[[[[[[[[1]]]]]]]]", printed(nested, 256))
	assert.Equal(t, "[[[[[[[[…]]]]]]]]", printed([]any{nested}, 256))
}

func TestPrintEndsOnCycles(t *testing.T) {
	loop := map[string]any{}
	loop["self"] = loop
	var pointer endless
	pointer = &pointer
	var held any
	held = &held
	type node struct{ Links map[*node]bool }
	graph := []*node{{}, {}, {}, {}, {}, {}}
	for _, n := range graph {
		n.Links = map[*node]bool{}
		for _, other := range graph {
			n.Links[other] = true
		}
	}
	for _, value := range []any{loop, pointer, held, graph} {
		assert.Contains(t, printed(value, 1024), "…", "%T", value)
	}
}

// A map that is written while it is read ends the whole process, and no recover can help.
func TestWhatOtherGoroutinesUseIsNotRead(t *testing.T) {
	type cache struct {
		mu      sync.RWMutex
		Size    vec
		Entries map[int]int
		Inner   struct{ List []int }
	}
	value := struct {
		Cache  *cache
		Server *http.Server
		World  *arche.World
	}{&cache{Entries: map[int]int{1: 2}}, &http.Server{}, &arche.World{}}
	value.Cache.mu.Lock()
	defer value.Cache.mu.Unlock()
	assert.Equal(t, "{Cache:{mu:<sync.RWMutex> Size:(0, 0, 0) Entries:<behind a lock> Inner:<behind a lock>} Server:<http.Server> World:<ecs.World>}",
		printed(value, 256))
	assert.Len(t, typeFor[cache]().Parts, 3, "only the numbers are compared")
}

func TestPanicInStringIsReported(t *testing.T) {
	var printer Printer
	v := valueOf(mood(9))
	printer.Append(nil, valueOf(mood(0)), 256)
	assert.False(t, printer.Panicked)
	assert.Contains(t, string(printer.Append(nil, v, 256)), "9 <types.mood(9).String panicked: runtime error: index out of range")
	assert.True(t, printer.Panicked)
}

func TestStringIsCalledOncePerValue(t *testing.T) {
	stringCalls.Store(0)
	v := valueOf([]counted{1, 2, 1, 2})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { text(v, 256) })
	}
	group.Wait()
	assert.EqualValues(t, 2, stringCalls.Load())
}

func TestDeclaredNamesBelongToOneField(t *testing.T) {
	type brain struct{ State, Other uint8 }
	type agent struct {
		Own, Enemy *brain
		Slots      [2]uint8
	}
	plain := typeFor[agent]()
	named := plain
	for _, path := range []string{"own.state", "Slots[1]"} {
		resolved, err := Resolve(named, path)
		require.NoError(t, err)
		named, err = named.WithEnum(resolved, []string{"Idle", "Busy"})
		require.NoError(t, err)
	}
	value := columnOf(&agent{&brain{1, 1}, &brain{1, 1}, [2]uint8{0, 0}})
	assert.Equal(t, "{Own:{State:Busy Other:1} Enemy:{State:1 Other:1} Slots:[0 Idle]}", text(named.At(value, 0), 256))
	assert.Equal(t, "{Own:{State:1 Other:1} Enemy:{State:1 Other:1} Slots:[0 0]}", text(plain.At(value, 0), 256))
	state, _ := Resolve(named, "Own.State")
	assert.Equal(t, "2", text(state.At(columnOf(&agent{Own: &brain{State: 2}}), 0), 256))
}

// An interface holds some values in its own data word, and points to the others.
func TestAnInterfaceIsReadInPlace(t *testing.T) {
	type wrapped struct{ P *int }
	type padded struct {
		_ struct{}
		P *int
	}
	n := 7
	for want, value := range map[string]any{
		"7": &n, "8": 8, "{P:7}": wrapped{&n}, "[7]": [1]*int{&n}, "{1:2}": map[int]int{1: 2}, "[{P:7}]": [1]padded{{P: &n}}, "{}": struct{}{},
	} {
		assert.Equal(t, want, printed(value, 256))
		held := typeFor[any]().At(columnOf(&value), 0)
		assert.Zero(t, testing.AllocsPerRun(3, func() { held.Elem() }), want)
	}
	assert.Equal(t, "{S:Calm}", printed(struct{ S fmt.Stringer }{mood(0)}, 256))
}

func TestPrintDoesNotAllocate(t *testing.T) {
	var printer Printer
	at := valueOf(struct {
		Path  []vec
		Mood  *mood
		Name  string
		Who   entity
		When  time.Time
		Wait  time.Duration
		Phase complex128
	}{Path: make([]vec, 3), Mood: new(mood), Name: "a\x00\xff", When: time.Now(), Wait: time.Hour})
	buffer := make([]byte, 0, 512)
	assert.Zero(t, testing.AllocsPerRun(10, func() { buffer = printer.Append(buffer[:0], at, 256) }))
}
