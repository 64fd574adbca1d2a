// Package compare tells whether two worlds hold the same entities, and where they differ.
//
//   - To say what to leave out and how to pair entities, fill in [Rules].
//   - To hash a world, use a [Hasher]; to compare two, a [Pair].
//   - To follow one entity or a resource from tick to tick, use a [ChangeFinder].
//
// An entity's hash is a sum with one term for every 16 bytes of its components, each term keyed by
// the type's name and the offset. A world's hash is the sum of its entities' scrambled hashes.
// A sum does not depend on order, so rows, tables, component IDs and workers do not affect the
// result, and a column can be added to a block of entities in one tight loop:
//
//	             Position   Health   Target
//	entity 0 ->  term term + term  + hash(UID of the target)  -> scramble -+
//	entity 1 ->  term term + term  + hash(none)               -> scramble -+-> sum
//
// A diff uses the same hashes to find the entities, components and fields that differ, so it is empty
// if the fingerprints agree; see [Pair.Equal] for the reverse. The hash guards against accidents, not adversaries.
package compare
