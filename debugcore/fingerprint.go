package debugcore

import (
	"slices"

	"github.com/massdebug/massdebug/internal/digest"
)

// Fingerprint hashes every entity's UID, components and relations, leaving out the named
// components or fields. Two worlds have the same fingerprint when [Diff] finds nothing.
//
// Row order, padding, addresses and the order in which types were registered do not count.
// Pointers are followed 8 deep, floats count bit for bit, and a link counts as its target's UID.
// Resources and what is behind a mutex are not included; docs/search.md lists all that is not.
//
// Compare fingerprints only within one build of a program: they are not a format to store.
func (d *Debugger) Fingerprint(exclude ...string) (_ uint64, err error) {
	if d == nil {
		return 0, nil
	}
	if err := d.begin(phaseSearch); err != nil {
		return 0, err
	}
	defer d.end(&err)
	a := &d.analysis
	if a.hasher == nil || !slices.Equal(a.excluded, exclude) {
		rules, err := digest.NewRules(exclude, d.world)
		if err != nil {
			return 0, withAdvice(err)
		}
		a.hasher, a.excluded = digest.NewHasher(d.world, rules), slices.Clone(exclude)
	}
	return a.hasher.Fingerprint()
}
