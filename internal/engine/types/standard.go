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

// Some types are one value to those who use them, whatever their fields: a UUID, a big number, an
// address. They are read by their layout and never by their methods, so a recording shows them too.

// Standard says which of them a type is.
type Standard uint8

// The standard values.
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
	"math/big.Int": BigInt, "math/big.Rat": BigRat, "math/big.Float": BigFloat,
	"net/netip.Addr": Address, "net/netip.AddrPort": AddressPort, "net/netip.Prefix": Prefix, "net.IP": IP,
	"sync/atomic.Bool": Atomic, "sync/atomic.Int32": Atomic, "sync/atomic.Int64": Atomic,
	"sync/atomic.Uint32": Atomic, "sync/atomic.Uint64": Atomic,
}

// definedAs knows a type such as `type Coins big.Int` by its first field.
var definedAs = map[[2]string]Standard{
	{"math/big", "neg"}: BigInt, {"math/big", "a"}: BigRat, {"math/big", "prec"}: BigFloat, {"net/netip", "addr"}: Address,
}

// standardOf also checks the layout: a file may give any type such a name, and Go may change one.
func standardOf(t *Type) Standard {
	isByte := func(t *Type) bool { return t != nil && t.Kind == reflect.Uint8 && t.Enum == nil }
	if t.Role != Ordinary {
		return NotStandard
	}
	if t.Kind == reflect.Array && t.Len == 16 && isByte(t.Elem) && t.elements == nil {
		return UUID
	}
	has := func(name string, test func(*Type) bool) bool {
		i := t.memberNamed(name)
		return i >= 0 && test(t.Members[i].Type)
	}
	is := func(s Standard) func(*Type) bool {
		return func(t *Type) bool { return t.Size > 0 && standardOf(t) == s }
	}
	words := func(t *Type) bool { return t.Kind == reflect.Slice && t.Elem.IsInteger() }
	scalar := func(t *Type) bool { return t.IsInteger() || t.Kind == reflect.Bool }
	standard, fits := standardNames[t.Package+"."+t.Name], false
	if standard == NotStandard && len(t.Fields) > 0 {
		standard = definedAs[[2]string{t.Fields[0].PrivateTo, t.Fields[0].Name}]
	}
	switch standard {
	case BigInt:
		fits = has("neg", scalar) && has("abs", words)
	case BigRat:
		fits = has("a", is(BigInt)) && has("b", is(BigInt))
	case BigFloat:
		fits = has("neg", scalar) && has("mant", words) && has("exp", scalar) && has("form", scalar) && has("prec", scalar)
	case Address:
		fits = has("addr", func(t *Type) bool { return t.Size == 16 }) && has("z", func(*Type) bool { return true })
	case AddressPort:
		fits = has("ip", is(Address)) && has("port", scalar)
	case Prefix:
		fits = has("ip", is(Address)) && has("bitsPlusOne", scalar)
	case IP:
		fits = t.Kind == reflect.Slice && isByte(t.Elem)
	case Atomic:
		fits = slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Name == "v" && f.Type.IsInteger() })
	}
	if !fits {
		return NotStandard
	}
	return standard
}

func (t *Type) memberNamed(name string) int {
	return slices.IndexFunc(t.Members, func(m Field) bool { return m.Name == name })
}

// named returns a member, which does not exist if there is none of that name and kind.
func (v Value) named(name string, kinds ...reflect.Kind) Value {
	if v.Exists() {
		if i := v.Type.memberNamed(name); i >= 0 && (kinds == nil || slices.Contains(kinds, v.Type.Members[i].Type.Kind)) {
			return v.Member(i)
		}
	}
	return Value{}
}

// AppendStandard appends a value whose type is Standard.
func AppendStandard(dst []byte, v Value) []byte {
	switch v.Type.Standard {
	case UUID:
		data := v.Bytes()
		for _, group := range [...][2]int{{0, 4}, {4, 6}, {6, 8}, {8, 10}, {10, 16}} {
			dst = append(hex.AppendEncode(dst, data[group[0]:group[1]]), '-')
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
	return append(dst, printable.CutMark...)
}

// Canonical returns text as [AppendStandard] would write the same value. It fails unless that is a
// UUID or an address of the type's kind.
func (t *Type) Canonical(text string) (canonical string, ok bool) {
	switch text = strings.TrimSpace(text); t.Standard {
	case UUID:
		data, err := hex.DecodeString(strings.NewReplacer("urn:uuid:", "", "-", "", "{", "", "}", "").Replace(strings.ToLower(text)))
		if err != nil || len(data) != 16 {
			return "", false
		}
		return string(AppendStandard(nil, t.At(kernel.ColumnOf(data), 0))), true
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

// Unwrapped extends a path to what is printed in place of its end, as [Unwrap] does for a value. It
// keeps the Text. A path that would still end at an ordinary struct is returned as it is.
func (p Path) Unwrapped() Path {
	inner := p.Followed()
	for i := 0; i < MaxDepth && inner.Type.notation == asInner && inner.Type.Role == Ordinary; i++ {
		m := inner.Type.Members[0]
		inner.addStep(slices.IndexFunc(inner.Type.Fields, func(f Field) bool { return f.Name == m.Name }), m.Offset, m.Type)
		inner = inner.Followed()
	}
	if inner = inner.insideAtomic(); inner.Type.Role == LeftOut || inner.Type.Kind == reflect.Struct && inner.Type.Role == Ordinary && inner.Type.Standard == NotStandard {
		return p
	}
	return inner
}

// insideAtomic extends a path that ends at an atomic number to that number.
func (p Path) insideAtomic() Path {
	if p.Type.Standard != Atomic {
		return p
	}
	isBool := p.Type.Name == "Bool"
	i := slices.IndexFunc(p.Type.Fields, func(f Field) bool { return f.Name == "v" && f.Type.IsInteger() })
	if p.addStep(i, p.Type.Fields[i].Offset, p.Type.Fields[i].Type); isBool {
		if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
			p.offset += p.Type.Size - 1
		}
		p.Type = Bool
	}
	return p
}
