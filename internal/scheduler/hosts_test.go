package scheduler_test

import (
	"cmp"
	"io"
	"testing"

	"github.com/mlange-42/arche-model/model"
	archeresource "github.com/mlange-42/arche-model/resource"
	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/mlange-42/ark-tools/app"
	arkresource "github.com/mlange-42/ark-tools/resource"
	ark "github.com/mlange-42/ark/ecs"
	"golang.org/x/image/math/fixed"

	"github.com/massdebug/massdebug/appdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/record"
)

type (
	Position struct{ X, Y float64 }
	Ledger   struct{ Balance int }
)

// script is called with the name of each method that the scheduler calls on a system. It may be nil.
type script func(method string)

func (s script) call(method string) {
	if s != nil {
		s(method)
	}
}

// on returns a script for one method.
func on(method string, do func()) script {
	return func(called string) {
		if called == method {
			do()
		}
	}
}

type normal[W any] struct{ script }

func (s *normal[W]) Initialize(W) { s.call("Initialize") }
func (s *normal[W]) Update(W)     { s.call("Update") }
func (s *normal[W]) Finalize(W)   { s.call("Finalize") }

type ui[W any] struct{ script }

func (s *ui[W]) InitializeUI(W) { s.call("InitializeUI") }
func (s *ui[W]) UpdateUI(W)     { s.call("UpdateUI") }
func (s *ui[W]) PostUpdateUI(W) { s.call("PostUpdateUI") }
func (s *ui[W]) FinalizeUI(W)   { s.call("FinalizeUI") }

type (
	Setup[W any]  struct{ normal[W] }
	Taxes[W any]  struct{ normal[W] }
	Window[W any] struct{ ui[W] }
	Editor[W any] struct {
		normal[W]
		ui[W]
	}
)

func newSystem[W any](name string, s script) any {
	return map[string]any{
		"Setup":  &Setup[W]{normal[W]{s}},
		"Taxes":  &Taxes[W]{normal[W]{s}},
		"Window": &Window[W]{ui[W]{s}},
		"Editor": &Editor[W]{normal[W]{s}, ui[W]{s}},
	}[name]
}

// settings has the fields that the tests set in a debugger's system.
type settings struct {
	options     []debugcore.Option
	tripwires   []debugcore.Tripwire
	record      *record.Options
	saveOnPanic string
	pauseOnTrip bool
	log         io.Writer
}

type debugSystem interface {
	Debugger() *debugcore.Debugger
	Err() error
}

// host is either scheduler, with a ledger among its resources.
type host struct {
	runner
	ledger      *Ledger
	terminate   *bool
	newSystem   func(name string, s script) any
	newDebugger func(settings) debugSystem
	addSystem   func(system any)
	remove      func(system any)
	lists       func() []any
	spawn       func() *Position
	// spawnForeign makes an entity with a component from another module.
	spawnForeign func() *fixed.Point26_6
}

type runner interface {
	Initialize()
	Update() bool
	UpdateUI()
	Finalize()
	Run()
}

func (h *host) add(name string, s script) any {
	system := h.newSystem(name, s)
	h.addSystem(system)
	return system
}

func (h *host) debug(with settings) debugSystem {
	system := h.newDebugger(with)
	h.addSystem(system)
	return system
}

// stopAfter adds a system that ends the run.
func (h *host) stopAfter(ticks int) {
	h.add("Setup", on("Update", func() {
		ticks--
		*h.terminate = ticks <= 0
	}))
}

type lists[S, U any] interface {
	AddSystem(S)
	AddUISystem(U)
	RemoveSystem(S)
	RemoveUISystem(U)
	Systems() []S
	UISystems() []U
}

func useLists[S, U any](h *host, l lists[S, U]) {
	either := func(ifNormal func(S), ifUI func(U)) func(any) {
		return func(system any) {
			if uiSystem, ok := system.(U); ok {
				ifUI(uiSystem)
			} else {
				ifNormal(system.(S))
			}
		}
	}
	h.addSystem = either(l.AddSystem, l.AddUISystem)
	h.remove = either(l.RemoveSystem, l.RemoveUISystem)
	h.lists = func() (all []any) {
		for _, system := range l.Systems() {
			all = append(all, system)
		}
		for _, system := range l.UISystems() {
			all = append(all, system)
		}
		return all
	}
}

func newModel() *host {
	m := model.New()
	m.FPS = -1 // a frame after every tick
	h := &host{runner: m, ledger: &Ledger{}, newSystem: newSystem[*arche.World]}
	useLists(h, &m.Systems)
	arche.AddResource(&m.World, h.ledger)
	h.terminate = &arche.GetResource[archeresource.Termination](&m.World).Terminate
	h.spawn = func() *Position {
		positions := generic.NewMap1[Position](&m.World)
		return positions.Get(positions.New())
	}
	h.spawnForeign = func() *fixed.Point26_6 {
		points := generic.NewMap1[fixed.Point26_6](&m.World)
		return points.Get(points.New())
	}
	h.newDebugger = func(s settings) debugSystem {
		return &modeldebug.System{
			Options: s.options, Tripwires: s.tripwires, Record: s.record, SaveOnPanic: s.saveOnPanic,
			PauseOnTrip: s.pauseOnTrip, Log: cmp.Or(s.log, io.Discard),
		}
	}
	return h
}

func newApp() *host {
	a := app.New()
	a.FPS = -1
	h := &host{runner: a, ledger: &Ledger{}, newSystem: newSystem[*ark.World]}
	useLists(h, &a.Systems)
	ark.AddResource(a.World, h.ledger)
	h.terminate = &ark.GetResource[arkresource.Termination](a.World).Terminate
	h.spawn = func() *Position {
		positions := ark.NewMap1[Position](a.World)
		return positions.Get(positions.NewEntity(&Position{}))
	}
	h.spawnForeign = func() *fixed.Point26_6 {
		points := ark.NewMap1[fixed.Point26_6](a.World)
		return points.Get(points.NewEntity(&fixed.Point26_6{}))
	}
	h.newDebugger = func(s settings) debugSystem {
		return &appdebug.System{
			Options: s.options, Tripwires: s.tripwires, Record: s.record, SaveOnPanic: s.saveOnPanic,
			PauseOnTrip: s.pauseOnTrip, Log: cmp.Or(s.log, io.Discard),
		}
	}
	return h
}

func onBoth(t *testing.T, test func(t *testing.T, newHost func() *host)) {
	t.Run("arche-model", func(t *testing.T) { test(t, newModel) })
	t.Run("ark-tools", func(t *testing.T) { test(t, newApp) })
}
