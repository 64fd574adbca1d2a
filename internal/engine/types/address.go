package types

import (
	"encoding/binary"
	"net/netip"
	"reflect"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// Address returns the IP address of a value that is or has one. It is not valid if there is none.
func (v Value) Address() netip.Addr {
	switch v.Type.Standard {
	case IP:
		address, _ := netip.AddrFromSlice(v.Contents())
		return address.Unmap()
	case AddressPort, Prefix:
		v = v.named("ip")
	}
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

func appendAddress(dst []byte, v Value) []byte {
	switch address := v.Address(); {
	case !address.IsValid() && v.Type.Standard == IP && v.Len() > 0:
		return append(dst, printable.CutMark...)
	case !address.IsValid():
		return append(dst, Nil...)
	case v.Type.Standard == AddressPort:
		return netip.AddrPortFrom(address, uint16(v.named("port").Bits())).AppendTo(dst)
	case v.Type.Standard == Prefix:
		return netip.PrefixFrom(address, int(v.named("bitsPlusOne").Bits())-1).AppendTo(dst)
	default:
		return address.AppendTo(dst)
	}
}

// AppendSortKey appends bytes that sort as a UUID or an address does: 10.0.0.9 before 10.0.0.10.
func AppendSortKey(dst []byte, v Value) []byte {
	if v.Type.Standard == UUID {
		return append(dst, v.Bytes()...)
	}
	address := v.Address()
	data := address.As16()
	dst = append(append(dst, byte(address.BitLen())), data[:]...)
	for _, name := range [...]string{"port", "bitsPlusOne"} {
		if number := v.named(name); number.Exists() {
			dst = binary.BigEndian.AppendUint64(dst, number.Bits())
		}
	}
	return append(dst, address.Zone()...)
}
