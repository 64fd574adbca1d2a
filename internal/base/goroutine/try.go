package goroutine

import "time"

// tryPatience is how long Try waits.
const tryPatience = 2 * time.Second

// Try reports whether a quick job returns nil in time, and without a panic. It is for the first look at a world after
// the host has panicked. Ark may have done so with its mutex held, and a query then waits for ever, so the job runs on
// another goroutine. Ark also panics if the host has left all of its queries open.
func Try(job func() error) bool {
	succeeded := make(chan bool, 1)
	go func() {
		ok := false
		defer func() {
			_ = recover()
			succeeded <- ok
		}()
		ok = job() == nil
	}()
	select {
	case ok := <-succeeded:
		return ok
	case <-time.After(tryPatience):
		return false
	}
}
