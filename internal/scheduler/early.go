package scheduler

import "github.com/massdebug/massdebug/internal/base/goroutine"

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
	if err := s.StartParts(config); err != nil {
		s.closeRun()
	}
}

func (s *Session[W, S, U]) wantsEarlyRecorder() bool {
	return s.initializing && s.Recorder == nil && s.recordOptions(s.scheduler.Settings()) != nil
}

// recordAfterPanic tries recordEarly once more, since the system may have registered the missing types before it
// panicked.
func (s *Session[W, S, U]) recordAfterPanic() {
	if !s.wantsEarlyRecorder() {
		return
	}
	attach := s.scheduler.Attach
	canAttach := goroutine.Try(func() error {
		d, err := attach()
		d.Close()
		return err
	})
	if canAttach {
		s.recordEarly()
		s.declareSystems()
		s.Debugger.BeginBetweenTicks(s.running)
	}
}
