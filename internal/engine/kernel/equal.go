package kernel

import "bytes"

// NarrowToEqual clears the bits of the rows in which a and b differ. A row has size bytes, which is 4 or 8. The
// slice b must be at least as long as a, and rows must have a bit for each row of a. The bits past those are left alone.
func (s Set) NarrowToEqual(rows []uint64, a, b []byte, size int) {
	b = b[:len(a)]
	wordBytes := 64 * size
	done := 0
	if whole := rows[:len(a)/wordBytes]; s.avx2 && len(whole) > 0 {
		if size == 4 {
			narrowToEqual32AVX2(whole, &a[0], &b[0])
		} else {
			narrowToEqual64AVX2(whole, &a[0], &b[0])
		}
		done = len(whole)
	}
	for word := done; word*wordBytes < len(a); word++ {
		start := word * wordBytes
		end := min(start+wordBytes, len(a))
		if bytes.Equal(a[start:end], b[start:end]) {
			continue
		}
		for row := range (end - start) / size {
			at := start + row*size
			rows[word] &^= OneIf(!bytes.Equal(a[at:at+size], b[at:at+size])) << row
		}
	}
}
