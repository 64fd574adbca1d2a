package debugcore

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Registry lists debuggers by name, as for a panel's world picker. A live one joins through
// [WithRegistry] and leaves when it is closed. The zero value is empty, and any goroutine may use it.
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

// Lookup returns the debugger with a name, or nil.
func (r *Registry) Lookup(name string) *Debugger {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.worlds[name]
}

// AddPast lists a debugger that package record gave for a past tick, and a panel then offers the
// whole recording. It stays listed even when it is closed. If its name is taken, that is an error:
// open the recording with [WithName].
func (r *Registry) AddPast(past *Debugger) error {
	if r == nil || past.detached() || past.host.Replay() == nil {
		return errors.New("AddPast needs a registry and a past tick; a live world joins through WithRegistry")
	}
	return r.add(past, past.name)
}

// add names and lists a debugger. Unnamed ones become "world", "world 2" and so on.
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
	d.name, r.worlds[name] = name, d
	return nil
}

func (r *Registry) remove(name string) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.worlds, name)
	}
}
