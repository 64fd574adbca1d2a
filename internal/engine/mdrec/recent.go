package mdrec

// recentDelta is the list of a moment's blocks, kept from an earlier call of Restore.
type recentDelta struct {
	moment int64
	valid  bool
	blocks []block
}

// deltaOf returns the blocks of a moment's delta. Each track is restored by a call of its own, so in a small world with
// many tracks, reading the same lists again would take most of the time.
func (r *Reader) deltaOf(b *buffers, moment int64) ([]block, error) {
	recent := &b.recent[moment%int64(len(b.recent))]
	if recent.valid && recent.moment == moment {
		return recent.blocks, nil
	}
	delta, _, err := r.blocksOf(b, moment)
	if err != nil {
		return nil, err
	}
	*recent = recentDelta{moment: moment, valid: true, blocks: append(recent.blocks[:0], delta...)}
	return recent.blocks, nil
}
