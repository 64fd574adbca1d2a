package drawq

import (
	"cmp"
	"fmt"
	"strconv"
)

// UID identifies an entity. It holds any int64 or uint64 exactly, and two UIDs are == when they
// are the same number. In JSON it is a string, since JavaScript rounds numbers above 2^53.
type UID struct {
	bits     uint64
	negative bool
}

// IntUID returns the UID of a signed number.
func IntUID(n int64) UID { return UID{uint64(n), n < 0} }

// UintUID returns the UID of an unsigned number.
func UintUID(n uint64) UID { return UID{bits: n} }

// ParseUID reads a decimal UID.
func ParseUID(text string) (UID, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return IntUID(n), nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return UintUID(n), nil
	}
	return UID{}, fmt.Errorf("%.40q is not a UID: want a whole number of at most 64 bits", text)
}

// Int64 returns the number, and whether an int64 holds it.
func (u UID) Int64() (int64, bool) { return int64(u.bits), u.negative == (int64(u.bits) < 0) }

// Uint64 returns the number, and whether a uint64 holds it.
func (u UID) Uint64() (uint64, bool) { return u.bits, !u.negative }

// Compare orders UIDs as numbers, returning -1, 0 or +1.
func (u UID) Compare(other UID) int {
	switch {
	case u.negative == other.negative:
		return cmp.Compare(u.bits, other.bits)
	case u.negative:
		return -1
	default:
		return 1
	}
}

// Append appends the decimal digits to dst.
func (u UID) Append(dst []byte) []byte {
	if u.negative {
		return strconv.AppendInt(dst, int64(u.bits), 10)
	}
	return strconv.AppendUint(dst, u.bits, 10)
}

// String returns the decimal digits.
func (u UID) String() string { return string(u.Append(nil)) }

// MarshalText implements [encoding.TextMarshaler].
func (u UID) MarshalText() ([]byte, error) { return u.Append(nil), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (u *UID) UnmarshalText(text []byte) error {
	parsed, err := ParseUID(string(text))
	if err != nil {
		return err
	}
	*u = parsed
	return nil
}
