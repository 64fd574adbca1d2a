package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Fingerprint hashes the resources, and every entity's UID, components and relations, except for the
// components, resources or fields named in exclude. A field may also be named by its struct, as in
// "B2World.M_profile", which leaves it out wherever that struct occurs. A component or a resource of that name wins.
// The UID still identifies entities if its component is excluded.
//
// Two worlds have the same fingerprint when [Diff] finds no difference, with two exceptions. A fingerprint allows
// no [Comparison.Tolerance]. And it leaves a field of shared data out only on the path that exclude names, so name
// such a field by its struct.
//
// The hash does not depend on row order, padding, addresses, or the order in which types were
// registered. It follows pointers to any depth, hashes floats bit for bit, and hashes a link as its
// target's UID. It leaves out the schedulers of arche-model and ark-tools, which hold wall-clock times.
// Everything that is left out is listed in docs/reference/diff.md.
// A uintptr is hashed as the number that it is.
//
// Compare fingerprints only within one build of a program: they are not a format to store.
//
// If more than about one entity in eight has a link, the debugger keeps 20 bytes for each entity between calls.
func (d *Debugger) Fingerprint(exclude ...string) (uint64, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (uint64, error) {
		hasher, err := d.workspace.Hasher(exclude)
		if err != nil {
			return 0, exportError(err)
		}
		return hasher.Fingerprint(s, d.workspace.Driver)
	})
}
