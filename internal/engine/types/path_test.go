package types

import (
	"image"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
)

type (
	vec      struct{ X, Y, Z float32 }
	base     struct{ ID, Shadowed, Twin int }
	settings struct{ Mult, Twin float64 }
	endless  *endless
	sample   struct {
		base
		*settings
		Shadowed string
		_        [3]byte
		Path     []vec
		Corners  [2]vec
		Next     *sample
		Level    *int8
		born     time.Time
		Loop     endless
		Any      any
		Ab, AB   int
	}
)

func newSample() *sample {
	level := int8(-3)
	return &sample{
		base: base{ID: 7, Shadowed: 8}, settings: &settings{Mult: 1.5}, Shadowed: "outer",
		Path: []vec{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, Corners: [2]vec{{}, {Y: 11}},
		Next: &sample{}, Level: &level, born: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC), Ab: 1, AB: 2,
	}
}

// entity stands in for an ECS's entity value.
type entity struct{ index, generation uint32 }

type entityStorage struct{ ecs.Storage }

func (entityStorage) HandleType() reflect.Type            { return reflect.TypeFor[entity]() }
func (entityStorage) Split(h ecs.Handle) (uint32, uint32) { return uint32(h), uint32(h >> 32) }

func typeFor[T any]() *Type { return NewSet(entityStorage{}, Rule{}).Of(reflect.TypeFor[T]()) }

func columnOf[T any](value *T) ecs.Column { return ecs.Column{Base: unsafe.Pointer(value)} }

// valueOf returns a copy of a value, with a description of its own.
func valueOf(value any) Value { return typeFor[any]().At(columnOf(&value), 0).Elem() }

func text(v Value, limit int) string {
	var printer Printer
	printer.Allow(1 << 20)
	return string(printer.Append(nil, v, limit))
}

func resolve[T any](t *testing.T, path string) Path {
	t.Helper()
	p, err := Resolve(typeFor[T](), path)
	require.NoError(t, err)
	return p
}

func TestResolveReadsByGoRules(t *testing.T) {
	for _, c := range []struct{ path, canonical, want string }{
		{"ID", "ID", "7"},
		{"Shadowed", "Shadowed", "outer"},
		{"base.Shadowed", "base.Shadowed", "8"},
		{" mult ", "Mult", "1.5"},
		{"path [ 2 ] . x", "Path[2].X", "7"},
		{"Path[3].X", "Path[3].X", Nil},
		{"Corners[1].Y", "Corners[1].Y", "11"},
		{"Next.Mult", "Next.Mult", Nil},
		{"Next.Next.Next.ID", "Next.Next.Next.ID", Nil},
		{"Level", "Level", "-3"},
		{"born", "born", "2020-01-02T03:04:05Z"},
		{"Ab", "Ab", "1"},
		{"AB", "AB", "2"},
	} {
		p := resolve[sample](t, c.path)
		assert.Equal(t, c.canonical, p.Text)
		assert.Equal(t, c.want, text(p.At(columnOf(newSample()), 0), 256), c.path)
	}
}

func TestResolveErrors(t *testing.T) {
	for path, want := range map[string]string{
		"Pth":               `did you mean "Path"`,
		"Corners[0].Length": `try "X", "Y" or "Z"`,
		"Twin":              `ambiguous; write "base.Twin" or "settings.Twin"`,
		"ab":                `ambiguous; write "Ab" or "AB"`,
		"_":                 `no field "_"`,
		"ID.X":              "of kind int",
		"Any.X":             "of kind interface",
		"Loop.X":            "of kind ptr",
		"ID[0]":             "cannot be indexed",
		"Corners[2]":        "past the end",
		"Path[-1]":          "not a whole number",
		"Path[2147483648]":  "not a whole number",
		"Path[1":            "closing ]",
		"Path[1]X":          "needs a dot",
		"Next..ID":          "empty name",
		"Next.":             "empty name",
	} {
		_, err := Resolve(typeFor[sample](), path)
		assert.ErrorContains(t, err, want, path)
	}
}

func TestPathLengthLimit(t *testing.T) {
	atLimit := "ID" + strings.Repeat(" ", MaxPathBytes-2)
	assert.Equal(t, "ID", resolve[sample](t, atLimit).Text)
	_, err := Resolve(typeFor[sample](), atLimit+" ")
	assert.ErrorContains(t, err, "limit of 1024")
}

func TestOffset(t *testing.T) {
	direct, indirect := resolve[sample](t, "Corners[1].Z"), resolve[sample](t, "Mult")
	assert.Equal(t, []bool{true, false}, []bool{direct.Direct(), indirect.Direct()})
	assert.Equal(t, unsafe.Offsetof(sample{}.Corners)+20, direct.Offset())
}

func TestNumber(t *testing.T) {
	type numbers struct {
		On    bool
		Small *int16
		Big   uint64
		Real  float32
		Text  string
	}
	small := int16(-2)
	value := columnOf(&numbers{On: true, Small: &small, Big: math.MaxUint64, Real: 0.5})
	for name, want := range map[string]float64{"On": 1, "Small": -2, "Big": math.MaxUint64, "Real": 0.5} {
		n, err := AsNumber(resolve[numbers](t, name))
		require.NoError(t, err)
		got, ok := n.Float(value, 0)
		assert.True(t, ok)
		assert.Equal(t, want, got, name)
	}
	n, _ := AsNumber(resolve[numbers](t, "Small"))
	bits, _ := n.Bits(value, 0)
	assert.Equal(t, int64(-2), int64(n.Format.Widen(bits)))
	_, ok := n.Bits(columnOf(&numbers{}), 0)
	assert.False(t, ok)
	_, err := AsNumber(resolve[numbers](t, "Text"))
	assert.ErrorContains(t, err, "Text (string) is not a number")
}

func TestVectorShapes(t *testing.T) {
	type defined vec
	for _, c := range []struct {
		value  any
		want   [3]float64
		direct bool
	}{
		{&struct{ x, y float64 }{1, 2}, [3]float64{1, 2}, true},
		{&defined{1, 2, 3}, [3]float64{1, 2, 3}, true},
		{&struct{ image.Point }{image.Pt(-1, 2)}, [3]float64{-1, 2}, false},
		{&[3]uint8{1, 2, 3}, [3]float64{1, 2, 3}, false},
		{&struct{ *vec }{&vec{1, 2, 3}}, [3]float64{1, 2, 3}, false},
		{&struct {
			X, Y int
			Z    float32
		}{1, 2, 0.5}, [3]float64{1, 2, 0.5}, false},
	} {
		value := valueOf(c.value).Elem()
		v, err := AsVector(Path{Type: value.Type})
		require.NoError(t, err)
		got, ok := v.Exact(ecs.Column{Base: value.at}, 0)
		point, _ := v.Point(ecs.Column{Base: value.at}, 0)
		assert.Equal(t, drawq.Vec3{X: float32(got[0]), Y: float32(got[1]), Z: float32(got[2])}, point)
		_, _, direct := v.Floats()
		assert.True(t, ok)
		assert.Equal(t, c.want, got, "%T", c.value)
		assert.Equal(t, c.direct, direct, "%T", c.value)
	}
	for _, value := range []any{1.5, [1]int{}, [4]int{}, []int{}, struct{ X, Y bool }{}, struct{ X, Z int }{}} {
		_, err := AsVector(Path{Type: valueOf(value).Type})
		assert.ErrorContains(t, err, "not a vector", "%T", value)
	}
}

func TestNames(t *testing.T) {
	type shared struct{ *settings }
	type unit struct {
		At   vec
		_    int
		born time.Time
	}
	assert.Equal(t, []string{"Mult", "Twin"}, Names(typeFor[shared]()))
	assert.Equal(t, []string{"At", "At.X", "At.Y", "At.Z", "born"}, Names(valueOf(unit{born: time.Time{}}).Type))
	assert.Empty(t, Names(typeFor[int]()))
	for _, name := range Names(typeFor[sample]()) {
		assert.Equal(t, name, resolve[sample](t, name).Text)
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"", "Path[2].X", "next.NEXT.mult", "Corners[1] . y", "[", "Loop.X", "born.loc.name", "\xff."} {
		f.Add(seed)
	}
	root, value := typeFor[sample](), columnOf(newSample())
	f.Fuzz(func(t *testing.T, path string) {
		p, err := Resolve(root, path)
		if err != nil {
			require.Equal(t, err.Error(), printable.Clean(err.Error()))
			return
		}
		again, err := Resolve(root, p.Text)
		require.NoError(t, err)
		require.Equal(t, p, again)
		require.LessOrEqual(t, len(text(p.At(value, 0), 64)), 64)
	})
}
