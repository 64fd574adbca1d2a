// Package conformance tests the debugger as a stranger would use it: through its public API, on
// Arche and on Ark alike. What an adapter itself must do is in package ecstest, which these tests
// run on both.
package conformance
