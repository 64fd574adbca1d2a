package ecstest_test

import (
	"slices"
	"strconv"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/ecs/ecstest"
)

// Each of these storages has one fault.
type (
	losesATable       struct{ ecs.Storage }
	listsEmptyTables  struct{ ecs.Storage }
	ignoresStart      struct{ ecs.Storage }
	trustsAnyHandle   struct{ ecs.Storage }
	panicsOnGarbage   struct{ ecs.Storage }
	hidesAComponent   struct{ ecs.Storage }
	hasNoGenerations  struct{ ecs.Storage }
	forgetsTargets    struct{ ecs.Storage }
	hidesResources    struct{ ecs.Storage }
	copiesItsTypeList struct{ ecs.Storage }
	getsNothingInBulk struct{ ecs.Storage }
	cutsItsEntities   struct{ ecs.Storage }
	missesResets      struct{ ecs.Storage }
)

func (s losesATable) Tables(dst []ecs.Table) []ecs.Table {
	all := s.Storage.Tables(dst)
	return all[:min(len(all), len(dst)+3)]
}

func (s listsEmptyTables) Tables(dst []ecs.Table) []ecs.Table {
	return append(s.Storage.Tables(dst), ecs.Table{})
}

func (s ignoresStart) Indices(table, _ int, dst []uint32) { s.Storage.Indices(table, 0, dst) }
func (trustsAnyHandle) Alive(h ecs.Handle) bool           { return h != 0 }
func (forgetsTargets) Target(int, ecs.ID) ecs.Handle      { return 0 }
func (hidesResources) Resource(int) unsafe.Pointer        { return nil }

func (s panicsOnGarbage) Alive(h ecs.Handle) bool {
	index, _ := s.Split(h)
	return !make([]bool, 1<<12)[index] && s.Storage.Alive(h)
}

func (s hidesAComponent) Get(h ecs.Handle, id ecs.ID) unsafe.Pointer {
	if id == 0 {
		return nil
	}
	return s.Storage.Get(h, id)
}

func (s hasNoGenerations) Split(h ecs.Handle) (index, generation uint32) {
	index, _ = s.Storage.Split(h)
	return index, 0
}

func (s copiesItsTypeList) Components() []ecs.Component { return slices.Clone(s.Storage.Components()) }

func (getsNothingInBulk) GetEach(_ []ecs.Handle, _ ecs.ID, dst []unsafe.Pointer) bool {
	clear(dst)
	return true
}

func (s cutsItsEntities) EntityColumn(table int) []ecs.Handle {
	return s.Storage.(ecs.EntityColumns).EntityColumn(table)[:1]
}

func (missesResets) Resets() int { return 0 }

func TestFaultsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(ecs.Storage) ecs.Storage{
		"the tables have":      func(s ecs.Storage) ecs.Storage { return losesATable{s} },
		"leave out empty ones": func(s ecs.Storage) ecs.Storage { return listsEmptyTables{s} },
		"Indices disagrees":    func(s ecs.Storage) ecs.Storage { return ignoresStart{s} },
		"Alive(":               func(s ecs.Storage) ecs.Storage { return trustsAnyHandle{s} },
		"both Split into":      func(s ecs.Storage) ecs.Storage { return hasNoGenerations{s} },
		"panicked":             func(s ecs.Storage) ecs.Storage { return panicsOnGarbage{s} },
		"Get gives <nil>":      func(s ecs.Storage) ecs.Storage { return hidesAComponent{s} },
		"but the target is":    func(s ecs.Storage) ecs.Storage { return forgetsTargets{s} },
		"no Resource is":       func(s ecs.Storage) ecs.Storage { return hidesResources{s} },
		"allocated":            func(s ecs.Storage) ecs.Storage { return copiesItsTypeList{s} },
		"GetEach(":             func(s ecs.Storage) ecs.Storage { return getsNothingInBulk{s} },
		"EntityColumn":         func(s ecs.Storage) ecs.Storage { return cutsItsEntities{s} },
		"change after a reset": func(s ecs.Storage) ecs.Storage { return missesResets{s} },
	} {
		assert.ErrorContains(t, ecstest.TestStorage(func() ecstest.World[arche.Entity] {
			w := newArcheWorld()
			storage := spoil(w.Storage())
			w.Storage = func() ecs.Storage { return storage }
			return w
		}), want)
	}
}

type countsItsPasses struct {
	ecs.Storage
	passes *int
}

func (s countsItsPasses) Tables(dst []ecs.Table) []ecs.Table {
	*s.passes++
	return s.Storage.Tables(dst)
}

func TestAChangedWorldIsAFault(t *testing.T) {
	assert.ErrorContains(t, ecstest.TestStorage(func() ecstest.World[arche.Entity] {
		w := newArcheWorld()
		storage := countsItsPasses{w.Storage(), new(int)}
		w.Storage, w.State = func() ecs.Storage { return storage }, func() string { return strconv.Itoa(*storage.passes) }
		return w
	}), "reading changed the world")
}

func TestAWorldMustBeComplete(t *testing.T) {
	assert.ErrorContains(t, ecstest.TestStorage(func() (w ecstest.World[uint64]) { return w }), "a World needs")
	assert.ErrorContains(t, ecstest.TestStorage(func() (w ecstest.World[uint32]) { return w }), "8 bytes")
}
