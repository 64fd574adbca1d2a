package battle

import "strconv"

// appendEnum appends a value's name, or its number if it has none.
func appendEnum[T ~uint8](dst []byte, value T, names []string) []byte {
	if int(value) < len(names) {
		return append(dst, names[value]...)
	}
	return strconv.AppendUint(dst, uint64(value), 10)
}
