package search

// This file makes random expressions, each with a plain evaluator that works on one entity by
// reflection and compares with big numbers.

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// at follows a path such as "Bag.Path[1].X". The result is invalid where the path leads nowhere.
func (e *record) at(path string) reflect.Value {
	steps := strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	v := e.components[steps[0]]
	for _, step := range steps[1:] {
		if !v.IsValid() {
			break
		}
		if i := int(step[0] - '0'); i > 9 {
			f, _ := v.Type().FieldByName(step)
			v, _ = v.FieldByIndexErr(f.Index)
		} else if i < v.Len() {
			v = v.Index(i)
		} else {
			v = reflect.Value{}
		}
	}
	return reflect.Indirect(v)
}

// An exact is a number without rounding; nil is NaN.
type exact = *big.Float

func exactFloat(f float64) exact {
	if math.IsNaN(f) {
		return nil
	}
	return big.NewFloat(f)
}

func rounded(x exact) float64 {
	if x == nil {
		return math.NaN()
	}
	f, _ := x.Float64()
	return f
}

type plainNumber struct {
	text      string
	floatBits int // of the precision that a constant beside it is rounded to, or 0
	of        func(*record) (exact, bool)
}

type plainCondition struct {
	text  string
	holds func(*record) bool
}

var numberPaths = map[string]int{
	"Health.Current": 32, "Health.Max": 32, "Position.Y": 32, "Bag.Mult": 32, "Bag.Path[1].X": 32, "Wide.F64": 64, "Wide.Speed[1]": 64,
	"Wide.I8": 0, "Wide.U8": 0, "Wide.I16": 0, "Wide.U16": 0, "Wide.I32": 0, "Wide.U32": 0, "Wide.I64": 0, "Wide.U64": 0,
	"Identity.ID": 0, "Team.Index": 0, "Tail.Last": 0, "Tail.Half": 0, "Bag.Level": 0, "Clock.Tick": 0,
}

var sortedPaths = slices.Sorted(maps.Keys(numberPaths))

func plainField(path string) plainNumber {
	return plainNumber{path, numberPaths[path], func(e *record) (exact, bool) {
		switch v := e.at(path); {
		case !v.IsValid():
			return nil, false
		case v.CanInt():
			return new(big.Float).SetInt64(v.Int()), true
		case v.CanUint():
			return new(big.Float).SetUint64(v.Uint()), true
		default:
			return exactFloat(v.Float()), true
		}
	}}
}

func plainLength(path string, axes ...string) plainNumber {
	return plainNumber{"len(" + path + ")", 64, func(e *record) (exact, bool) {
		if !e.at(path).IsValid() {
			return nil, false
		}
		sum := 0.0
		for _, axis := range axes {
			x := e.at(path + axis).Float()
			sum += float64(x * x)
		}
		return exactFloat(math.Sqrt(sum)), true
	}}
}

func randomNumber(r *rand.Rand, depth int) plainNumber {
	switch choice := r.IntN(20); {
	case choice > 14:
		return randomDerivedNumber(r, depth)
	case choice == 0:
		return plainLength("Position", ".X", ".Y", ".Z")
	case choice == 1:
		return plainLength("Wide.Speed", "[0]", "[1]")
	case choice == 2:
		path := pick(r, []string{"Bag.Path", "Bag.Name"})
		return plainNumber{"len(" + path + ")", 0, func(e *record) (exact, bool) {
			if v := e.at(path); v.IsValid() {
				return exactFloat(float64(v.Len())), true
			}
			return nil, false
		}}
	case choice == 3:
		path, mask := pick(r, []string{"Wide.I8", "Team.Index", "Tail.Last", "Wide.I32", "Wide.I64", "Bag.Level"}), pick(r, []int64{1, 6, -2, -128})
		return plainNumber{fmt.Sprintf("(%s & %d)", path, mask), 0, func(e *record) (exact, bool) {
			if v := e.at(path); v.IsValid() {
				return new(big.Float).SetInt64(v.Int() & mask), true
			}
			return nil, false
		}}
	case choice <= 6 && depth > 0:
		return plainArithmetic(randomNumber(r, depth-1), pick(r, []string{"+", "-", "*", "/", "%"}), plainAbs(randomNumber(r, depth-1)))
	case choice <= 9:
		return randomPathNumber(r, depth)
	}
	return plainField(pick(r, sortedPaths))
}

// wide has room for the exact result of any arithmetic on integers that the tests nest.
func wide() exact { return new(big.Float).SetPrec(1024) }

func plainAbs(n plainNumber) plainNumber {
	return plainNumber{"abs(" + n.text + ")", floatBitsOf(n), func(e *record) (exact, bool) {
		x, has := n.of(e)
		if x == nil {
			return nil, has
		}
		return wide().Abs(x), has
	}}
}

// floatBitsOf returns the floatBits of a result that is computed from some numbers.
func floatBitsOf(numbers ...plainNumber) int {
	if slices.ContainsFunc(numbers, func(n plainNumber) bool { return n.floatBits != 0 }) {
		return 64
	}
	return 0
}

func plainArithmetic(a plainNumber, op string, b plainNumber) plainNumber {
	text := "(" + a.text + " " + op + " " + b.text + ")"
	if floatBitsOf(a, b) == 0 && op != "/" {
		return plainNumber{text, 0, func(e *record) (exact, bool) {
			exactA, hasA := a.of(e)
			exactB, hasB := b.of(e)
			if !hasA || !hasB || op == "%" && exactB.Sign() == 0 {
				return nil, false
			}
			x, _ := exactA.Int(nil)
			y, _ := exactB.Int(nil)
			return wide().SetInt(map[string]func(x, y *big.Int) *big.Int{"+": x.Add, "-": x.Sub, "*": x.Mul, "%": x.Rem}[op](x, y)), true
		}}
	}
	return plainNumber{text, 64, func(e *record) (exact, bool) {
		exactA, hasA := a.of(e)
		exactB, hasB := b.of(e)
		x, y := rounded(exactA), rounded(exactB)
		return exactFloat(map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y, "%": math.Mod(x, y)}[op]), hasA && hasB
	}}
}

// stored is a number as it can be sorted, kept or added up. An integer that was computed must fit an int64.
func stored(n plainNumber) plainNumber {
	isComputed := strings.HasPrefix(n.text, "(") || strings.HasPrefix(n.text, "abs")
	if n.floatBits != 0 || !isComputed {
		return n
	}
	return plainNumber{n.text, 0, func(e *record) (exact, bool) {
		x, has := n.of(e)
		if !has {
			return nil, false
		}
		_, accuracy := x.Int64()
		return x, accuracy == big.Exact
	}}
}

var constants = []string{"0", "1", "-1", "3", "0.1", "2.5", "-2.5", "127", "128", "-129", "255", "16777217", "2147483647",
	"9007199254740993", "9223372036854775807", "9223372036854775806.5", "-9223372036854775808", "18446744073709551615",
	"18446744073709551616", "1e-45", "-1e-400", "1e39", "1e300", "-1e400"}

func plainConstant(text string, floatBits int) plainNumber {
	value, _, _ := big.ParseFloat(text, 10, 200, big.ToNearestEven)
	if f, err := strconv.ParseFloat(text, floatBits); floatBits != 0 && err == nil {
		value = exactFloat(f)
	}
	return plainNumber{text, 0, func(*record) (exact, bool) { return value, true }}
}

var operators = []string{"==", "!=", "<", "<=", ">", ">="}

func ordered(order int, op string) bool {
	return order < 0 && (op[0] == '<' || op == "!=") || order > 0 && (op[0] == '>' || op == "!=") ||
		order == 0 && strings.HasSuffix(op, "=") && op != "!="
}

func randomComparison(r *rand.Rand) plainCondition {
	return plainComparison(r, randomNumber(r, 2), randomNumber(r, 1))
}

// plainComparison may put a constant in the place of b.
func plainComparison(r *rand.Rand, a, b plainNumber) plainCondition {
	op := pick(r, operators)
	if r.IntN(3) > 0 {
		b = plainConstant(pick(r, constants), a.floatBits)
	}
	if r.IntN(4) == 0 {
		a, b = b, a
	}
	return plainCondition{a.text + " " + op + " " + b.text, func(e *record) bool {
		x, hasX := a.of(e)
		y, hasY := b.of(e)
		if !hasX || !hasY || x == nil || y == nil {
			return hasX && hasY && op == "!="
		}
		return ordered(x.Cmp(y), op)
	}}
}

func plainNonFinite(v reflect.Value) bool {
	found := false
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Float32, reflect.Float64:
		return math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)
	case reflect.Struct:
		for i := range v.NumField() {
			found = found || plainNonFinite(v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			found = found || plainNonFinite(v.Index(i))
		}
	}
	return found
}

func (e *record) is(path string, want any) bool {
	v := e.at(path)
	return v.IsValid() && v.Interface() == want
}

func (e *record) furious() bool {
	return e.at("Health").IsValid() && e.is("Wide.Awake", true) && e.is("Wide.Mood", Mood(1))
}

func randomCondition(r *rand.Rand, depth int) plainCondition {
	if depth > 0 {
		a, b := randomCondition(r, depth-1), randomCondition(r, r.IntN(depth))
		return pick(r, []plainCondition{
			{"!(" + a.text + ")", func(e *record) bool { return !a.holds(e) }},
			{a.text + " && " + b.text, func(e *record) bool { return a.holds(e) && b.holds(e) }},
			{"(" + a.text + " || " + b.text + ")", func(e *record) bool { return a.holds(e) || b.holds(e) }},
		})
	}
	switch r.IntN(10) {
	case 8, 9:
		return randomPathTest(r)
	case 0, 1, 2, 3:
		return randomComparison(r)
	case 4:
		return randomValueTest(r)
	case 5:
		return randomListTest(r)
	}
	component := pick(r, []string{"Dying", "Bag", "Clock"})
	floats := pick(r, []string{"Position", "Health.Max", "Wide", "Wide.Speed", "Bag", "Bag.Path[0]"})
	op, text := pick(r, operators), pick(r, texts)
	return pick(r, []plainCondition{
		{"has(" + component + ")", func(e *record) bool { return e.at(component).IsValid() }},
		{"nan(" + floats + ")", func(e *record) bool { return plainNonFinite(e.at(floats)) }},
		{"nan(" + floats + ")", func(e *record) bool { return plainNonFinite(e.at(floats)) }},
		{"Bag.Name " + op + strconv.Quote(text), func(e *record) bool {
			return e.at("Bag").IsValid() && ordered(strings.Compare(e.at("Bag.Name").String(), text), op)
		}},
		{"Wide.Awake", func(e *record) bool { return e.is("Wide.Awake", true) }},
		{"Wide.Awake == false", func(e *record) bool { return e.is("Wide.Awake", false) }},
		{"sad == Wide.Mood", func(e *record) bool { return e.is("Wide.Mood", Mood(-1)) }},
		{"Wide.Mood == Dying", func(e *record) bool { return e.is("Wide.Mood", Mood(2)) }},
		{"Bag.Level == nil", func(e *record) bool { return e.at("Bag").IsValid() && !e.at("Bag.Level").IsValid() }},
		{"Furious", (*record).furious},
	})
}
