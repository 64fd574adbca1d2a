package mdrec

import "github.com/massdebug/massdebug/internal/engine/tape"

// AppendDelta implements [tape.Tape].
func (r *Reader) AppendDelta(dst []byte, n int64) ([]byte, error) {
	if err := r.checkMoment(n); err != nil {
		return dst, err
	}
	if n == 0 || !r.connected(n-1, n) {
		return dst, tape.ErrNoDelta
	}
	b := r.borrowBuffers()
	defer r.buffers.Put(b)
	delta, _, err := r.blocksOf(b, n)
	if err != nil {
		return dst, err
	}
	for _, next := range delta {
		patches, err := r.readBlock(b, next)
		if err != nil {
			return dst, err
		}
		for _, patch := range tape.Patches(patches) {
			if patch == nil {
				return dst, damaged(next.offset, "a patch is cut short")
			}
		}
		dst = append(dst, patches...)
	}
	return dst, nil
}
