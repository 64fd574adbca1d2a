package writes

// A BitSet is a set of small numbers, which grows as needed. The zero value is empty.
type BitSet []uint64

// Add reports whether the number is new.
func (s *BitSet) Add(n int) bool {
	if missing := n/64 + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]uint64, missing)...)
	}
	old := (*s)[n/64]
	(*s)[n/64] |= 1 << (n % 64)
	return (*s)[n/64] != old
}

// Remove reports whether the number was there.
func (s BitSet) Remove(n int) bool {
	if n/64 >= len(s) {
		return false
	}
	old := s[n/64]
	s[n/64] &^= 1 << (n % 64)
	return s[n/64] != old
}
