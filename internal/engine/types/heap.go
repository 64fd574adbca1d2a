package types

// Heap returns the bytes that the references in a recorded value of the type point into. It returns false for a live
// type.
func (t *Type) Heap() ([]byte, bool) {
	if t.recorded == nil {
		return nil, false
	}
	return t.recorded.Heap(), true
}
