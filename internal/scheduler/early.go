package scheduler

import "time"

// This file starts the recorder while the systems are still being initialized.

// recordEarly starts the recorder before a system is initialized. That fails as long as the settings name a type that
// has yet to be registered, so it is tried again for the next system, and only start reports an error.
func (s *Session[W, S, U]) recordEarly() {
	if !s.wantsEarlyRecorder() {
		return
	}
	config := s.config()
	config.Tripwires = nil
	config.Addr = ""
	if err := s.Complete(config); err != nil {
		s.closeRun()
	}
}

func (s *Session[W, S, U]) wantsEarlyRecorder() bool {
	return s.initializing && s.Recorder == nil && s.recordOptions(s.scheduler.Settings()) != nil
}

// lockedWorldWait is how long it may take to attach to a world after a panic.
const lockedWorldWait = 2 * time.Second

// recordAfterPanic tries recordEarly once more, since the system may have registered the missing types before it
// panicked. It first tries to attach on another goroutine, because Ark can panic with its mutex held, and a query
// would then wait for ever.
func (s *Session[W, S, U]) recordAfterPanic() {
	if !s.wantsEarlyRecorder() {
		return
	}
	attach := s.scheduler.Attach
	attached := make(chan bool, 1)
	go func() {
		ok := false
		defer func() {
			_ = recover() // Ark's panic, if the host has left all of its queries open
			attached <- ok
		}()
		d, err := attach()
		d.Close()
		ok = err == nil
	}()
	select {
	case ok := <-attached:
		if ok {
			s.recordEarly()
			s.Debugger.BeginBetweenTicks(s.running)
		}
	case <-time.After(lockedWorldWait):
	}
}
