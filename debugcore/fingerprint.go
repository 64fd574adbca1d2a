package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Fingerprint hashes every entity's UID, components and relations, leaving out the named
// components or fields. Two worlds have the same fingerprint when [Diff] finds nothing.
//
// Row order, padding, addresses and the order in which types were registered do not count.
// Pointers are followed 8 deep, floats count bit for bit, and a link counts as its target's UID.
// Resources count only with [WithComparison]; docs/comparing.md lists all that is left out.
//
// Compare fingerprints only within one build of a program: they are not a format to store.
func (d *Debugger) Fingerprint(exclude ...string) (uint64, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (uint64, error) {
		hasher, err := d.reader.Hasher(exclude)
		if err != nil {
			return 0, exportError(err)
		}
		return hasher.Fingerprint(s, d.reader.Driver)
	})
}
