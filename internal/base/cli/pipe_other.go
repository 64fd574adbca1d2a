//go:build !unix

package cli

// surviveClosedPipe has nothing to do where there is no SIGPIPE.
func surviveClosedPipe() {}
