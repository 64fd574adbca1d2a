package scheduler

import (
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/goroutine"
)

// This file follows the scheduler's passes over its two lists:
//
//	Initialize, InitializeUI;  Update;  UpdateUI, PostUpdateUI;  Finalize, FinalizeUI
//
// Each pass begins when the scheduler calls the debugger's system, which calls one of the session's Begin
// methods. The rest of the pass goes through a stand-in.

// systemStandIn is a session as a normal system, and uiStandIn is the same as a UI system.
type (
	systemStandIn[W any, S System[W], U UISystem[W]] struct{ *Session[W, S, U] }
	uiStandIn[W any, S System[W], U UISystem[W]]     struct{ *Session[W, S, U] }
)

func (s systemStandIn[W, S, U]) standsFor() any { return s.systems.displaced }
func (s uiStandIn[W, S, U]) standsFor() any     { return s.uiSystems.displaced }

// BeginInitialize prepares a run. If it is to be recorded, the systems that follow are initialized under their names.
func (s *Session[W, S, U]) BeginInitialize(scheduler Scheduler[S, U]) {
	s.open(scheduler)
	if !s.isInPass() || s.uiSystems.ownerIndex() < 0 {
		return
	}
	s.initializing = true
	s.uiBeforeStart = s.uiSystems.runFirst()
	s.systems.start()
}

func (s systemStandIn[W, S, U]) Initialize(world W) {
	system, name := s.systems.take()
	s.recordEarly()
	s.runBetweenTicks(name, func() { system.Initialize(world) })
	s.systems.advance()
}

// BeginInitializeUI starts the run once the UI systems that the user added before the debugger's have been initialized.
// The settings may name their types, and the later ones may use the debugger.
func (s *Session[W, S, U]) BeginInitializeUI(scheduler Scheduler[S, U]) {
	if !s.initializing {
		s.open(scheduler)
	}
	s.systems.withdraw()
	s.systems.runFirst()
	s.systems.nameAll()
	s.initializeNextUI(s.isInPass() && s.uiSystems.start())
}

func (s uiStandIn[W, S, U]) InitializeUI(world W) {
	system, name := s.uiSystems.take()
	s.recordEarly()
	s.runBetweenTicks(name, func() { system.InitializeUI(world) })
	s.uiBeforeStart--
	s.initializeNextUI(s.uiSystems.advance())
}

func (s *Session[W, S, U]) initializeNextUI(hasNext bool) {
	starts := !s.started && (s.uiBeforeStart == 0 || !hasNext)
	if starts || !hasNext {
		s.Debugger.BeginBetweenTicks(debugcore.OutsideSystems)
	}
	if starts {
		s.start()
	}
}

// BeginUpdate runs a tick. If the user calls it by hand after the other systems, the tick ends at once.
func (s *Session[W, S, U]) BeginUpdate() {
	if s.started && !s.systems.start() {
		s.endTick()
	}
}

func (s systemStandIn[W, S, U]) Update(world W) {
	system, name := s.systems.take()
	if name != "" {
		s.declareSystems()
		s.Debugger.BeginSystem(name)
	}
	s.run(func() { system.Update(world) })
	if !s.systems.advance() {
		s.endTick()
	}
}

// declareSystems tells the debugger the types of the systems that it has not heard of.
func (s *Session[W, S, U]) declareSystems() {
	s.systems.roster.declareTo(s.Debugger)
	s.uiSystems.roster.declareTo(s.Debugger)
}

func (s *Session[W, S, U]) endTick() {
	s.clock.tickEnded()
	s.controls.tickEnded()
	s.tick()
}

// BeginUpdateUI begins a frame. If the user calls it by hand, the frame ends at once.
func (s *Session[W, S, U]) BeginUpdateUI() {
	if !s.started {
		return
	}
	s.inFrame = s.isInPass() && s.uiSystems.ownerIndex() >= 0
	if !s.inFrame {
		s.endFrame()
		return
	}
	s.clock.follow()
	s.uiSystems.start()
}

func (s uiStandIn[W, S, U]) UpdateUI(world W) {
	system, name := s.uiSystems.take()
	s.runBetweenTicks(name, func() { system.UpdateUI(world) })
	s.uiSystems.advance()
}

// BeginPostUpdateUI goes on with a frame. At its end, the debugger records what has changed and serves the viewers.
func (s *Session[W, S, U]) BeginPostUpdateUI() {
	if s.inFrame && !s.uiSystems.start() {
		s.endFrame()
	}
}

func (s uiStandIn[W, S, U]) PostUpdateUI(world W) {
	system, name := s.uiSystems.take()
	s.runBetweenTicks(name, func() { system.PostUpdateUI(world) })
	if !s.uiSystems.advance() {
		s.endFrame()
	}
}

func (s *Session[W, S, U]) endFrame() {
	s.inFrame = false
	s.clock.follow()
	s.tick()
}

func (s *Session[W, S, U]) tick() {
	s.panicked = false
	s.Debugger.Tick()
}

// BeginFinalize has the other systems finalized under their names. The scheduler also calls it, outside any pass, when
// the debugger's system is removed.
func (s *Session[W, S, U]) BeginFinalize() {
	s.finalizing = s.started && s.isInPass()
	if s.finalizing {
		s.systems.start()
	}
}

func (s systemStandIn[W, S, U]) Finalize(world W) {
	system, name := s.systems.take()
	s.runBetweenTicks(name, func() { system.Finalize(world) })
	s.systems.advance()
}

// BeginFinalizeUI ends the run, after the other UI systems if the scheduler is finalizing them all.
func (s *Session[W, S, U]) BeginFinalizeUI() {
	if !s.finalizing || !s.uiSystems.start() {
		s.finish()
	}
}

func (s uiStandIn[W, S, U]) FinalizeUI(world W) {
	system, name := s.uiSystems.take()
	s.runBetweenTicks(name, func() { system.FinalizeUI(world) })
	if !s.uiSystems.advance() {
		s.finish()
	}
}

// runBetweenTicks runs any method of a system but Update. After a panic nothing is named until the next tick or frame
// has ended, so that a recording that goes no further ends with the world as the panic left it.
func (s *Session[W, S, U]) runBetweenTicks(name string, method func()) {
	if name != "" && !s.panicked {
		s.declareSystems()
		s.Debugger.BeginBetweenTicks(name)
	}
	s.running = name
	s.run(method)
}

// run saves a panic in a system, because a scheduler does not finalize after one.
func (s *Session[W, S, U]) run(method func()) {
	returned := false
	defer s.saveIfPanicking(&returned)
	method()
	returned = true
}

// saveIfPanicking takes a flag, which saves it a look at the stack after every system that returns.
func (s *Session[W, S, U]) saveIfPanicking(returned *bool) {
	if *returned {
		return
	}
	_, canRecover := goroutine.Panicking()
	if !canRecover {
		return
	}
	s.panicked = true
	s.recordAfterPanic()
	if s.Recorder != nil {
		defer s.Recorder.SaveOnPanic(s.saveOnPanic)
		panic(recover())
	}
}
