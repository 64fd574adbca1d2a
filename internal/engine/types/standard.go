package types

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Standard identifies a well-known type that its users think of as a single value, whatever its
// fields: a UUID, a big number, an address. Such a value is read by its memory layout and never
// through its methods, so it can also be read from a recording.
type Standard uint8

// The well-known types.
const (
	NotStandard Standard = iota
	UUID                 // any [16]byte
	BigInt
	BigRat
	BigFloat
	Address     // netip.Addr
	AddressPort // netip.AddrPort
	Prefix      // netip.Prefix
	IP          // net.IP
	Atomic      // a number or a bool of sync/atomic
)

var standardNames = map[string]Standard{
	"math/big.Int":       BigInt,
	"math/big.Rat":       BigRat,
	"math/big.Float":     BigFloat,
	"net/netip.Addr":     Address,
	"net/netip.AddrPort": AddressPort,
	"net/netip.Prefix":   Prefix,
	"net.IP":             IP,
	"sync/atomic.Bool":   Atomic,
	"sync/atomic.Int32":  Atomic,
	"sync/atomic.Int64":  Atomic,
	"sync/atomic.Uint32": Atomic,
	"sync/atomic.Uint64": Atomic,
}

// standardByFirstField recognizes a type such as `type Coins big.Int` by the package and the name of
// its first field.
var standardByFirstField = map[[2]string]Standard{
	{"math/big", "neg"}:   BigInt,
	{"math/big", "a"}:     BigRat,
	{"math/big", "prec"}:  BigFloat,
	{"net/netip", "addr"}: Address,
}

// standardOf returns which well-known type t is. It checks the layout as well as the name, since a
// file may give any type such a name, and a release of Go may change a layout.
func standardOf(t *Type) Standard {
	if t.Role != Ordinary {
		return NotStandard
	}
	if t.Kind == reflect.Array && t.Len == 16 && isPlainByte(t.Elem) && t.elements == nil {
		return UUID
	}
	standard := standardNames[t.Package+"."+t.Name]
	if standard == NotStandard && len(t.Fields) > 0 {
		first := t.Fields[0]
		standard = standardByFirstField[[2]string{first.PrivateTo, first.Name}]
	}
	if !hasLayoutOf(t, standard) {
		return NotStandard
	}
	return standard
}

// hasLayoutOf reports whether t has the fields that are read from a well-known type.
func hasLayoutOf(t *Type, standard Standard) bool {
	has := func(name string, test func(*Type) bool) bool {
		i := t.memberIndex(name)
		return i >= 0 && test(t.Members[i].Type)
	}
	is := func(s Standard) func(*Type) bool {
		return func(t *Type) bool { return t.Size > 0 && standardOf(t) == s }
	}
	words := func(t *Type) bool { return t.Kind == reflect.Slice && t.Elem.IsInteger() }
	scalar := func(t *Type) bool { return t.IsInteger() || t.Kind == reflect.Bool }
	sixteenBytes := func(t *Type) bool { return t.Size == 16 }
	switch standard {
	case BigInt:
		return has("neg", scalar) && has("abs", words)
	case BigRat:
		return has("a", is(BigInt)) && has("b", is(BigInt))
	case BigFloat:
		return has("neg", scalar) && has("mant", words) && has("exp", scalar) &&
			has("form", scalar) && has("prec", scalar)
	case Address:
		return has("addr", sixteenBytes) && t.memberIndex("z") >= 0
	case AddressPort:
		return has("ip", is(Address)) && has("port", scalar)
	case Prefix:
		return has("ip", is(Address)) && has("bitsPlusOne", scalar)
	case IP:
		return t.Kind == reflect.Slice && isPlainByte(t.Elem)
	case Atomic:
		return slices.ContainsFunc(t.Fields, isAtomicValue)
	}
	return false
}

func isPlainByte(t *Type) bool { return t != nil && t.Kind == reflect.Uint8 && t.Enum == nil }

// isAtomicValue reports whether f is the field in which a type of sync/atomic keeps its value.
func isAtomicValue(f Field) bool { return f.Name == "v" && f.Type.IsInteger() }

// AtomicValue returns the number or the bool in a type whose Standard is Atomic.
func (t *Type) AtomicValue() Field {
	path := Path{Type: t}.insideAtomic()
	return Field{Type: path.Type, Offset: path.offset}
}

func (t *Type) memberIndex(name string) int {
	return slices.IndexFunc(t.Members, func(m Field) bool { return m.Name == name })
}

// memberNamed returns the member with a name. The result does not exist if v has no such member, or
// if kinds are given and the member is of another kind.
func (v Value) memberNamed(name string, kinds ...reflect.Kind) Value {
	if !v.Exists() {
		return Value{}
	}
	i := v.Type.memberIndex(name)
	if i < 0 {
		return Value{}
	}
	if kinds != nil && !slices.Contains(kinds, v.Type.Members[i].Type.Kind) {
		return Value{}
	}
	return v.Member(i)
}

// AppendStandard appends the text of a value of a well-known type; see [Standard].
func AppendStandard(dst []byte, v Value) []byte {
	switch v.Type.Standard {
	case UUID:
		data := v.Bytes()
		for _, group := range [...][2]int{{0, 4}, {4, 6}, {6, 8}, {8, 10}, {10, 16}} {
			dst = hex.AppendEncode(dst, data[group[0]:group[1]])
			dst = append(dst, '-')
		}
		return dst[:len(dst)-1]
	case Atomic:
		inner := Path{Type: v.Type}.insideAtomic()
		return new(Printer).append(dst, inner.At(v.Column(), 0), 0, 0)
	case BigFloat:
		if f := v.bigFloat(); f != nil {
			return f.Append(dst, 'g', -1)
		}
	case BigInt, BigRat:
		if exact, _ := v.Big(); exact != nil {
			return append(dst, exact.RatString()...)
		}
	case Address, AddressPort, Prefix, IP:
		return appendAddress(dst, v)
	}
	return append(dst, printable.Ellipsis...)
}

// Canonical parses text as a value of type t, and returns it as [AppendStandard] would write it. It
// returns false if t is not a UUID or an address type, or if the text does not parse.
func (t *Type) Canonical(text string) (canonical string, ok bool) {
	text = strings.TrimSpace(text)
	switch t.Standard {
	case UUID:
		punctuation := strings.NewReplacer("urn:uuid:", "", "-", "", "{", "", "}", "")
		data, err := hex.DecodeString(punctuation.Replace(strings.ToLower(text)))
		if err != nil || len(data) != 16 {
			return "", false
		}
		uuid := t.At(kernel.ColumnOf(data), 0)
		return string(AppendStandard(nil, uuid)), true
	case Address:
		address, err := netip.ParseAddr(text)
		return address.String(), err == nil
	case IP:
		address, err := netip.ParseAddr(text)
		return address.Unmap().String(), err == nil
	case AddressPort:
		address, err := netip.ParseAddrPort(text)
		return address.String(), err == nil
	case Prefix:
		prefix, err := netip.ParsePrefix(text)
		return prefix.String(), err == nil
	}
	return "", false
}

// Unwrapped extends a path to the value that is printed in its place, as [Unwrap] does for a Value.
// The Text stays the same. It returns p unchanged if the longer path would end at an ordinary struct,
// or at something that is left out.
func (p Path) Unwrapped() Path {
	inner := p.Followed()
	for i := 0; i < MaxDepth && inner.Type.notation == asInner && inner.Type.Role == Ordinary; i++ {
		embedded := inner.Type.Members[0]
		index := slices.IndexFunc(inner.Type.Fields, func(f Field) bool { return f.Name == embedded.Name })
		inner.addStep(index, embedded.Offset, embedded.Type)
		inner = inner.Followed()
	}
	inner = inner.insideAtomic()
	t := inner.Type
	ordinaryStruct := t.Kind == reflect.Struct && t.Role == Ordinary && t.Standard == NotStandard
	if ordinaryStruct || t.Role == LeftOut {
		return p
	}
	return inner
}

// insideAtomic extends a path that ends at a type of sync/atomic to the number or bool inside.
func (p Path) insideAtomic() Path {
	if p.Type.Standard != Atomic {
		return p
	}
	isBool := p.Type.Name == "Bool"
	i := slices.IndexFunc(p.Type.Fields, isAtomicValue)
	field := p.Type.Fields[i]
	p.addStep(i, field.Offset, field.Type)
	if isBool {
		// An atomic.Bool is stored as an integer, whose lowest byte is read as the bool.
		bigEndian := binary.NativeEndian.Uint16([]byte{1, 0}) != 1
		if bigEndian {
			p.offset += p.Type.Size - 1
		}
		p.Type = Bool
	}
	return p
}
