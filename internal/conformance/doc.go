// Package conformance holds the tests that every supported ECS must pass. They use the debugger as
// a stranger would, through its public API, and each runs on Arche and on Ark.
//
// To add an ECS, implement the tests' world interface for it and list it in backends.
package conformance
