package conformance

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/ecs/ecstest"
)

type nativeEntity interface {
	comparable
	entity
}

func kitWorld[E nativeEntity](w world, storage func() ecs.Storage) ecstest.World[E] {
	kit := ecstest.World[E]{
		Storage:     storage,
		Spawn:       func() E { return w.spawn().(E) },
		Remove:      func(e E) { w.despawn(e) },
		Set:         func(e E, component any) { w.set(e, component) },
		Unset:       func(e E, component any) { w.unset(e, component) },
		AddResource: w.addResource,
		Relate:      func(e, target E) { w.setParent(e, target) },
		Relation:    w.childOf(),
		Reset:       w.reset,
		WhileIterating: func(read func()) {
			read = sync.OnceFunc(read)
			w.each(func(entity) { read() })
		},
		State: func() string { return fmt.Sprint(w.registry(), w.locked(), w.entities()) },
	}
	if _, isArk := w.(arkWorld); isArk && raceIsOn() {
		kit.Relate, kit.Reset = nil, nil
	}
	return kit
}

func liveKitWorld[E nativeEntity](newWorld func() world) func() ecstest.World[E] {
	return func() ecstest.World[E] {
		w := newWorld()
		return kitWorld[E](w, sync.OnceValue(w.storage))
	}
}

// raceIsOn reports whether pointer arithmetic is checked. Ark v0.8.1 itself fails that check when it
// moves or resets a whole table that holds pointers: it steps one past the column's end.
func raceIsOn() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestBothAdaptersPassTheKit(t *testing.T) {
	assert.NoError(t, ecstest.TestStorage(liveKitWorld[arche.Entity](newArche)))
	assert.NoError(t, ecstest.TestStorage(liveKitWorld[ark.Entity](newArk)))
}
