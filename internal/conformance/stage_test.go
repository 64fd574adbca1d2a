package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
)

// stage changes a world at random, and keeps a copy of it in step.
type stage struct {
	*rand.Rand
	w        world
	tidyUIDs bool
	season   *Season
	cast     []actor // in order of birth
	lastUID  int32
}

func newStage(w world, tidyUIDs bool) *stage {
	s := &stage{w: w, tidyUIDs: tidyUIDs, season: &Season{}}
	w.addResource(s.season)
	w.despawn(w.spawn(Position{}, Identity{}, Health{})) // so these are registered even in an empty world
	return s
}

func (s *stage) freshUID() *Identity {
	s.lastUID++
	return &Identity{s.lastUID}
}

func (s *stage) spawn() {
	a := actor{position: Position{float64(s.IntN(9)), float64(s.IntN(9))}, health: &Health{10, 10}}
	switch choice := s.IntN(12); {
	case choice > 2 || s.tidyUIDs:
		a.identity = s.freshUID()
	case choice == 0 && s.season.Day > 0: // earlier, two of these would spoil most guesses
		a.identity = &Identity{}
	}
	if s.IntN(4) == 0 && s.season.Day > 0 {
		a.chain = &chainValues{}
	}
	s.cast = append(s.cast, s.create(a))
}

// create makes a new entity with an actor's components.
func (s *stage) create(a actor) actor {
	a.entity = s.w.spawn()
	a.handle = handle{a.entity.ID(), s.w.generation(a.entity)}
	s.write(actor{}, a)
	return a
}

// write gives an entity the components of an actor.
func (s *stage) write(was, is actor) {
	s.w.set(is.entity, is.position)
	writeComponent(s.w, is.entity, was.identity, is.identity)
	writeComponent(s.w, is.entity, was.health, is.health)
	writeComponent(s.w, is.entity, was.nickname, is.nickname)
	writeComponent(s.w, is.entity, was.purse, is.purse)
	writeTag[Enemy](s.w, is.entity, was.enemy, is.enemy)
	writeTag[Hit](s.w, is.entity, was.hit, is.hit)
	writeChain(s.w, is.entity, was.chain, is.chain)
}

func writeComponent[T any](w world, e entity, was, is *T) {
	if is != nil {
		w.set(e, *is)
	} else if was != nil {
		w.unset(e, *was)
	}
}

func writeTag[T any](w world, e entity, had, has bool) {
	var tag T
	if has {
		w.set(e, tag)
	} else if had {
		w.unset(e, tag)
	}
}

// writeChain writes through the pointers that the entity has, so that its row stays as it is.
func writeChain(w world, e entity, was, is *chainValues) {
	switch {
	case was == is:
		return
	case is == nil:
		w.unset(e, Chain{})
		return
	case was == nil:
		var first *Chain
		for range is {
			first = &Chain{Next: first}
		}
		w.set(e, *first)
	}
	link := get[Chain](w, e)
	for _, value := range is {
		link.Value = value
		link = link.Next
	}
}

func (s *stage) change(i int, edit func(*actor)) {
	was := s.cast[i]
	edit(&s.cast[i])
	s.write(was, s.cast[i])
}

// act does one thing to the world.
func (s *stage) act() {
	if len(s.cast) < 2 {
		s.spawn()
		return
	}
	i := s.IntN(len(s.cast))
	if s.cast[i].uid() == 0 && s.IntN(3) == 0 {
		s.change(i, func(a *actor) { a.identity = s.freshUID() })
		return
	}
	switch s.IntN(12) {
	case 0:
		s.spawn()
	case 1:
		s.w.despawn(s.cast[i].entity)
		s.cast = slices.Delete(s.cast, i, i+1)
		if s.IntN(2) == 0 {
			s.spawn() // with the same index
		}
	case 2, 3:
		s.changeUID(i)
	default:
		s.change(i, s.editValue)
	}
}

func (s *stage) changeUID(i int) {
	identity := s.freshUID()
	choice := s.IntN(10)
	switch {
	case choice < 3: // two exchange theirs
		other := s.IntN(len(s.cast))
		identity = s.cast[other].identity
		s.change(other, func(a *actor) { a.identity = s.cast[i].identity })
	case choice < 6 || s.tidyUIDs:
	case choice < 8: // one that another entity has, or has had
		identity = &Identity{1 + s.Int32N(s.lastUID)}
	case choice < 9:
		identity = &Identity{}
	default:
		identity = nil
	}
	s.change(i, func(a *actor) { a.identity = identity })
}

func (s *stage) editValue(a *actor) {
	switch s.IntN(14) {
	case 0, 1, 2:
		a.position.X += oneOf[float64](s.Rand, 1, -1, 2, 12)
		a.position.Y += float64(s.IntN(2))
	case 3, 4:
		a.health = &Health{float32(s.IntN(24) - 2), 10}
	case 5:
		a.health = nil
	case 6, 7:
		a.enemy = !a.enemy
	case 8:
		a.nickname = &Nickname{oneOf(s.Rand, "Al", "Bob", "a name of over sixteen bytes")}
	case 9:
		a.purse = &Purse{Coins: make([]int32, s.IntN(3)*s.IntN(30))}
		for i := range a.purse.Coins {
			a.purse.Coins[i] = s.Int32N(100)
			a.purse.Best = new(s.Int32N(3))
		}
	default:
		var values chainValues
		if a.chain != nil {
			values = *a.chain
		}
		values[oneOf(s.Rand, 20, 20, s.IntN(20))] = oneOf(s.Rand, 1, 2, 3, 9, math.Inf(1))
		a.chain = &values
	}
}

// work is what any system does: a few things, or at times nothing.
func (s *stage) work() {
	for range s.IntN(3 + len(s.cast)/8) {
		s.act()
	}
	if s.IntN(4) == 0 {
		s.season.Day += 1 + s.IntN(2)
	}
}

func (s *stage) strike() {
	if len(s.cast) > 0 && s.IntN(4) == 0 {
		s.change(s.IntN(len(s.cast)), func(a *actor) { a.hit = true })
	}
}

func (s *stage) clearHits() {
	for i := range s.cast {
		if s.cast[i].hit {
			s.change(i, func(a *actor) { a.hit = false })
		}
	}
}

// empty resets the world, which keeps its season.
func (s *stage) empty() {
	if raceIsOn() { // Ark fails that check when it resets a table that holds pointers
		for _, a := range s.cast {
			s.w.despawn(a.entity)
		}
	}
	s.w.reset()
	s.w.addResource(s.season)
	s.cast = nil
}

// refill resets the world, and spawns actors with the handles and the UIDs that others had before.
func (s *stage) refill(actors int) {
	s.empty()
	s.lastUID = 0
	for range actors {
		s.spawn()
	}
}

// savedGame is what a rollback restores.
type savedGame struct {
	*scene
	lastUID      int32
	loadEntities func()
}

func (s *stage) save(now *scene) savedGame { return savedGame{now, s.lastUID, s.w.saveEntities()} }

// restoreInPlace has to give new handles to the entities that have been removed since.
func (s *stage) restoreInPlace(saved savedGame) {
	survivors := map[handle]actor{}
	for _, a := range s.cast {
		if saved.byHandle[a.handle] != nil {
			survivors[a.handle] = a
		} else {
			s.w.despawn(a.entity)
		}
	}
	s.cast = slices.Clone(saved.cast)
	for i, a := range s.cast {
		if now, alive := survivors[a.handle]; alive {
			s.write(now, a)
		} else {
			s.cast[i] = s.create(a)
		}
	}
	s.season.Day = saved.day
	s.lastUID = saved.lastUID
}

// load resets the world, and brings back each entity with its own handle.
func (s *stage) load(saved savedGame) {
	s.empty()
	saved.loadEntities()
	s.cast = slices.Clone(saved.cast)
	for _, a := range s.cast {
		s.write(actor{}, a)
	}
	s.season.Day = saved.day
	s.lastUID = saved.lastUID
}
