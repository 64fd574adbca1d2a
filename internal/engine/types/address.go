package types

import (
	"encoding/binary"
	"net/netip"
	"reflect"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// Address returns the IP address in a net.IP, or in an Addr, an AddrPort or a Prefix of net/netip.
// The result is not valid if the value holds no address.
func (v Value) Address() netip.Addr {
	switch v.Type.Standard {
	case IP:
		address, _ := netip.AddrFromSlice(v.Contents())
		return address.Unmap()
	case AddressPort, Prefix:
		v = v.memberNamed("ip")
	}
	// A netip.Addr is two 64-bit halves, and a pointer to its family and zone.
	detail := v.memberNamed("z").memberNamed("value", reflect.Pointer)
	if !detail.Exists() || detail.IsNil() {
		return netip.Addr{}
	}
	var data [16]byte
	halves := v.memberNamed("addr").Bytes()
	binary.BigEndian.PutUint64(data[:], binary.NativeEndian.Uint64(halves))
	binary.BigEndian.PutUint64(data[8:], binary.NativeEndian.Uint64(halves[8:]))
	address := netip.AddrFrom16(data)
	if isV6 := detail.Elem().memberNamed("isV6", reflect.Bool); isV6.Exists() && isV6.Bits() == 0 {
		return address.Unmap()
	}
	if zone := detail.Elem().memberNamed("zoneV6", reflect.String); zone.Exists() && zone.Len() > 0 {
		return address.WithZone(printable.CleanWithin(zone.Text(), 64))
	}
	return address
}

func appendAddress(dst []byte, v Value) []byte {
	switch address := v.Address(); {
	case !address.IsValid() && v.Type.Standard == IP && v.Len() > 0:
		return append(dst, printable.Ellipsis...)
	case !address.IsValid():
		return append(dst, Nil...)
	case v.Type.Standard == AddressPort:
		port := uint16(v.memberNamed("port").Bits())
		return netip.AddrPortFrom(address, port).AppendTo(dst)
	case v.Type.Standard == Prefix:
		prefixBits := int(v.memberNamed("bitsPlusOne").Bits()) - 1
		return netip.PrefixFrom(address, prefixBits).AppendTo(dst)
	default:
		return address.AppendTo(dst)
	}
}

// AppendSortKey appends a key for a UUID or an address. The keys sort bytewise in the natural order
// of the values, so that 10.0.0.9 comes before 10.0.0.10.
func AppendSortKey(dst []byte, v Value) []byte {
	if v.Type.Standard == UUID {
		return append(dst, v.Bytes()...)
	}
	address := v.Address()
	data := address.As16()
	dst = append(dst, byte(address.BitLen()))
	dst = append(dst, data[:]...)
	for _, name := range [...]string{"port", "bitsPlusOne"} {
		if number := v.memberNamed(name); number.Exists() {
			dst = binary.BigEndian.AppendUint64(dst, number.Bits())
		}
	}
	return append(dst, address.Zone()...)
}
