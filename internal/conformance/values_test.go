package conformance

import (
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// text returns the text of the value at a path of names.
func text(t *testing.T, values []debugcore.Value, path ...string) string {
	t.Helper()
	at := slices.IndexFunc(values, func(v debugcore.Value) bool { return v.Name == path[0] })
	require.GreaterOrEqual(t, at, 0, "no %q in %v", path[0], values)
	if len(path) == 1 {
		return values[at].Text
	}
	return text(t, values[at].Fields, path[1:]...)
}

// links returns the UID that each linked value leads to, by name.
func links(values []debugcore.Value) map[string]string {
	found := map[string]string{}
	for _, value := range values {
		if value.Link != nil {
			found[value.Name] = value.Link.UID.String()
		}
		for name, uid := range links(value.Fields) {
			found[name] = uid
		}
	}
	return found
}

// shown returns what an overlay prints for the one entity that spawnOne made.
func shown(t *testing.T, d *debugcore.Debugger, fragment, property string) string {
	t.Helper()
	frame := watch(t, d, fragment, property)
	require.Empty(t, frame.Warnings)
	require.Len(t, frame.Items, 1)
	return strings.TrimPrefix(texts(frame)[0], "#1 ")
}

func spawnOne(t *testing.T, w world, components ...any) (entity, *debugcore.Debugger) {
	e := w.spawn(append(components, Position{}, Identity{1})...)
	return e, attach(t, w, byIdentity)
}

func TestComponentsThatAreNotPlainStructs(t *testing.T) {
	type (
		Age    int
		Name   string
		Trail  []int
		Padded struct {
			A uint8
			_ [7]byte
			B int64
		}
	)
	onEach(t, func(t *testing.T, w world) {
		e, d := spawnOne(t, w, Age(41), Name("Ada"), Trail{5, 6}, Enemy{}, Padded{A: 1, B: 2})
		inspection := inspect(t, d, e)
		for _, name := range []string{"Age", "Name", "Trail", "Enemy", "Padded"} {
			assert.Equal(t, 1, row(t, d, name).Total)
			assert.Contains(t, inspection.String(), name)
		}
		assert.Equal(t, "41", text(t, inspection.Components, "Age"))
		assert.Contains(t, text(t, inspection.Components, "Name"), "Ada")
		assert.Equal(t, []string{"A", "B"}, d.WatchablePropertyNames("Padded"))
		assert.Equal(t, "2", shown(t, d, "Padded", "B"))
		assert.Equal(t, 1, count(t, d, `Age == 41 && Name == "Ada" && has(Enemy)`))

		properties := d.WatchablePropertyNames("Age")
		require.NotEmpty(t, properties, "a component that is a number must be watchable")
		assert.Equal(t, "41", shown(t, d, "Age", properties[0]))
	})
}

func TestFieldsAreReadByGosRules(t *testing.T) {
	type (
		base    struct{ Level, Shadowed int }
		Complex struct {
			base
			Shadowed string
			secret   float32
			born     time.Time
			Path     []vec
			Corners  [3]vec
		}
	)
	onEach(t, func(t *testing.T, w world) {
		born := time.Date(2031, 4, 5, 6, 7, 8, 0, time.UTC)
		_, d := spawnOne(t, w, Complex{base{3, 4}, "outer", 1.5, born, []vec{{}, {}, {X: 8}}, [3]vec{2: {Y: 9}}})
		for property, want := range map[string]string{
			"Level": "3", "Shadowed": "outer", "base.Shadowed": "4", "secret": "1.5", "Path[2].X": "8", "Corners[2].Y": "9",
		} {
			assert.Equal(t, want, shown(t, d, "Complex", property), property)
		}
		assert.Contains(t, shown(t, d, "Complex", "born"), "2031-04-05")
		assert.Equal(t, 1, count(t, d, "Complex.Path[2].X == 8 && Complex.secret > 1 && Complex.Level == 3"))
		assert.Zero(t, count(t, d, "Complex.Path[3].X == 0"), "past the slice's end")
	})
}

func TestNilsGetAPlaceholder(t *testing.T) {
	type Holes struct {
		*vec
		Pointer *int
		Func    func()
		Chan    chan int
		Any     any
		Map     map[int]int
		Empty   map[int]int
		Last    int
	}
	onEach(t, func(t *testing.T, w world) {
		e, d := spawnOne(t, w, Holes{Empty: map[int]int{}, Last: 77})
		for _, property := range []string{"X", "Pointer", "Func", "Chan", "Any", "Map"} {
			assert.Contains(t, shown(t, d, "Holes", property), "nil", property)
		}
		assert.Equal(t, "{}", shown(t, d, "Holes", "Empty"))
		assert.Equal(t, "77", text(t, inspect(t, d, e).Components, "Holes", "Last"))
		assert.Zero(t, count(t, d, "Holes.X == 0"))
	})
}

func TestEndlessValuesAreBounded(t *testing.T) {
	type (
		node    struct{ Next *node }
		Endless struct {
			Map    map[string]any
			List   *node
			Many   []int32
			Sorted map[int]string
		}
	)
	onEach(t, func(t *testing.T, w world) {
		value := Endless{map[string]any{}, &node{}, make([]int32, 1_000_000), map[int]string{10: "c", -1: "a", 2: "b"}}
		value.Map["self"], value.List.Next = value.Map, value.List
		e, d := spawnOne(t, w, value)

		for _, property := range []string{"Map", "List", "Many"} {
			label := shown(t, d, "Endless", property)
			assert.LessOrEqual(t, len(label), 256, property)
			assert.Contains(t, label, "…", property)
		}
		assert.Regexp(t, "a.*b.*c", shown(t, d, "Endless", "Sorted"))
		encoded, err := json.Marshal(inspect(t, d, e))
		require.NoError(t, err)
		assert.Less(t, len(encoded), 1<<20)
		assert.Equal(t, fingerprint(t, d), fingerprint(t, d))
	})
}

type (
	mood      uint8
	touchy    int
	byPointer int
	wordy     struct{ N int }
)

// These count calls of String, which has nowhere else to say that it ran.
var moodCalls, forbiddenCalls atomic.Int32

func (m mood) String() string     { moodCalls.Add(1); return [...]string{"Calm", "Angry"}[m] }
func (touchy) String() string     { panic("do not ask") }
func (*byPointer) String() string { forbiddenCalls.Add(1); return "forbidden" }
func (wordy) String() string      { forbiddenCalls.Add(1); return "forbidden" }

func TestStringMethods(t *testing.T) {
	type Mind struct {
		Mood      mood
		Touchy    touchy
		ByPointer byPointer
		Wordy     wordy
	}
	onEach(t, func(t *testing.T, w world) {
		e, d := spawnOne(t, w, Mind{1, 2, 3, wordy{4}})
		assert.Equal(t, "Angry", shown(t, d, "Mind", "Mood"))
		calls := moodCalls.Load()
		assert.Equal(t, "Angry", shown(t, d, "Mind", "Mood"))
		assert.Equal(t, calls, moodCalls.Load(), "cached")
		assert.Equal(t, 1, count(t, d, "Mind.Mood == Angry"))

		assert.Equal(t, "3", shown(t, d, "Mind", "ByPointer"))
		assert.Contains(t, shown(t, d, "Mind", "Wordy"), "4")
		assert.Contains(t, inspect(t, d, e).String(), "do not ask")
		assert.Zero(t, forbiddenCalls.Load())

		frame := watch(t, d, "Mind", "Touchy")
		require.Len(t, frame.Warnings, 1)
		assert.Contains(t, frame.Warnings[0].String(), "do not ask")
	})
}

func TestHostileTextIsSafeInATerminal(t *testing.T) {
	type Name struct{ Text string }
	const hostile = "</text><script>\x1b[2J\x00\r\xff\u009b"
	onEach(t, func(t *testing.T, w world) {
		e := w.spawn(Position{}, Identity{1}, Name{hostile})
		d := attach(t, w, byIdentity, debugcore.WithCategories(debugcore.Category{Key: "All", DisplayName: hostile, Note: hostile}))
		var table strings.Builder
		require.NoError(t, debugcore.WriteStats(&table, d.CollectStats(nil)))

		for _, output := range []string{shown(t, d, "Name", "Text"), inspect(t, d, e).String(), table.String()} {
			assert.Contains(t, output, "</text><script>")
			assert.True(t, utf8.ValidString(output), "%q", output)
			assert.False(t, strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }), "%q", output)
		}
	})
}
