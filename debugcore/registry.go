package debugcore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Registry lists debuggers by name, for example for a panel's world picker. A live debugger joins
// through [WithRegistry], and leaves when it is closed. The zero value is an empty registry. Any
// goroutine may use a Registry.
type Registry struct {
	mu     sync.Mutex
	worlds map[string]*Debugger
}

// Worlds returns the debuggers, sorted by name.
func (r *Registry) Worlds() []*Debugger {
	worlds := []*Debugger{}
	if r == nil {
		return worlds
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.worlds)) {
		worlds = append(worlds, r.worlds[name])
	}
	return worlds
}

// Lookup returns the debugger with the given name, or nil.
func (r *Registry) Lookup(name string) *Debugger {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.worlds[name]
}

// AddPast lists a debugger that package record returned for a past tick. A panel then offers the whole
// recording. The debugger stays listed even after it is closed.
//
// AddPast returns an error if the debugger's name is taken. To choose another name, open the recording
// with [WithName].
func (r *Registry) AddPast(past *Debugger) error {
	if r == nil || past.detached() || past.loop.Replay() == nil {
		return errors.New("AddPast needs a registry and a past tick; a live world joins through WithRegistry")
	}
	return r.add(past, past.name)
}

// add names a debugger and lists it. Debuggers without a name become "world", "world 2" and so on. A
// nil registry only names the debugger.
func (r *Registry) add(d *Debugger, name string) error {
	if r == nil {
		r = &Registry{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.worlds[name] != nil {
		return fmt.Errorf("the registry already has a world named %q", name)
	}
	if name == "" {
		name = "world"
		for n := 2; r.worlds[name] != nil; n++ {
			name = fmt.Sprintf("world %d", n)
		}
	}
	if r.worlds == nil {
		r.worlds = map[string]*Debugger{}
	}
	d.name = name
	r.worlds[name] = d
	return nil
}

func (r *Registry) remove(name string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.worlds, name)
}
