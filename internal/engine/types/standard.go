package types

import (
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/printable"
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

// maxBigBytes bounds a big number that is read, since printing one takes quadratic time.
const maxBigBytes = 4 << 10

var standardNames = map[string]Standard{
	"math/big.Int": BigInt, "math/big.Rat": BigRat, "math/big.Float": BigFloat,
	"net/netip.Addr": Address, "net/netip.AddrPort": AddressPort, "net/netip.Prefix": Prefix, "net.IP": IP,
	"sync/atomic.Bool": Atomic, "sync/atomic.Int32": Atomic, "sync/atomic.Int64": Atomic,
	"sync/atomic.Uint32": Atomic, "sync/atomic.Uint64": Atomic,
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

// IsBig reports whether the type is one of the numbers of math/big.
func (t *Type) IsBig() bool { return t.Standard >= BigInt && t.Standard <= BigFloat }

// Big returns a big number exactly. If it is infinite or too long to read, that is nil and the
// result is its sign.
func (v Value) Big() (exact *big.Rat, sign int) {
	switch v.Type.Standard {
	case BigRat:
		a, sign := v.named("a").Big()
		b, _ := v.named("b").Big()
		if a == nil || b == nil {
			return nil, sign
		}
		if b.Sign() != 0 { // which stands for 1
			a.Quo(a, b)
		}
		return a, sign
	case BigFloat:
		if f := v.bigFloat(); f != nil && max(f.MantExp(nil), -f.MantExp(nil)) <= 8*maxBigBytes {
			exact, _ = f.Rat(nil)
		}
	default:
		if n := magnitude(v.named("abs")); n != nil && v.named("neg").Bits() != 0 {
			exact = new(big.Rat).SetInt(n.Neg(n))
		} else if n != nil {
			exact = new(big.Rat).SetInt(n)
		}
	}
	return exact, 1 - 2*int(v.named("neg").Bits()&1)
}

// magnitude reads words that start with the lowest.
func magnitude(words Value) *big.Int {
	size := int(words.Type.Elem.Size)
	if words.Len() > maxBigBytes/size {
		return nil
	}
	var digits []byte
	for i := words.Len() - 1; i >= 0; i-- {
		word := binary.BigEndian.AppendUint64(nil, words.Index(i).Bits())
		digits = append(digits, word[8-size:]...)
	}
	return new(big.Int).SetBytes(digits)
}

func (v Value) bigFloat() *big.Float {
	const finite, infinite = 1, 2
	f, mantissa, negative := new(big.Float), magnitude(v.named("mant")), v.named("neg").Bits() != 0
	switch form := v.named("form").Bits(); {
	case form == infinite:
		return f.SetInf(negative)
	case form == finite && mantissa == nil:
		return nil
	case form == finite:
		f.SetMantExp(new(big.Float).SetInt(mantissa), int(int32(v.named("exp").Bits()))-mantissa.BitLen())
		f.SetPrec(uint(min(max(v.named("prec").Bits(), 1), 8*maxBigBytes)))
	}
	if negative {
		f.Neg(f)
	}
	return f
}

func (v Value) address() netip.Addr {
	pointer := v.named("z").named("value", reflect.Pointer)
	if !pointer.Exists() || pointer.IsNil() {
		return netip.Addr{}
	}
	var data [16]byte
	halves := v.named("addr").Bytes()
	binary.BigEndian.PutUint64(data[:], binary.NativeEndian.Uint64(halves))
	binary.BigEndian.PutUint64(data[8:], binary.NativeEndian.Uint64(halves[8:]))
	address := netip.AddrFrom16(data)
	if isV6 := pointer.Elem().named("isV6", reflect.Bool); isV6.Exists() && isV6.Bits() == 0 {
		return address.Unmap()
	}
	if zone := pointer.Elem().named("zoneV6", reflect.String); zone.Exists() && zone.Len() > 0 {
		return address.WithZone(printable.CleanWithin(zone.Text(), 64))
	}
	return address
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
		if exact, _ := v.Big(); exact != nil || v.bigFloat() != nil && v.bigFloat().IsInf() {
			return v.bigFloat().Append(dst, 'g', -1)
		}
	case BigInt, BigRat:
		if exact, _ := v.Big(); exact != nil {
			return append(dst, exact.RatString()...)
		}
	case Address:
		return append(dst, v.address().String()...)
	case AddressPort:
		return append(dst, netip.AddrPortFrom(v.named("ip").address(), uint16(v.named("port").Bits())).String()...)
	case Prefix:
		return append(dst, netip.PrefixFrom(v.named("ip").address(), int(v.named("bitsPlusOne").Bits())-1).String()...)
	case IP:
		if address, ok := netip.AddrFromSlice(v.Contents()); ok {
			return address.Unmap().AppendTo(dst)
		} else if v.Len() == 0 {
			return append(dst, Nil...)
		}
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
