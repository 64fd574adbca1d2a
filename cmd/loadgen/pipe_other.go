//go:build !unix

package main

// surviveClosedPipe has nothing to do where there is no SIGPIPE.
func surviveClosedPipe() {}
