package conformance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
)

// Components of a story.
type (
	Nickname struct{ Text string }
	Purse    struct {
		Coins []int32
		Best  *int32
	}
	Season struct{ Day int }
)

// actor is the plain model of one entity. Nil means that it lacks the component.
type actor struct {
	entity   entity
	position Position
	health   *Health
	nickname *Nickname
	purse    *Purse
	enemy    bool
}

// scene is a full copy of the world after a system, with the actors by UID.
type scene struct {
	tick      int64
	system    string
	endOfTick bool
	day       int
	actors    map[int32]actor
}

// story changes a world at random, system by system, and keeps every scene.
type story struct {
	*rand.Rand
	w       world
	season  *Season
	lastUID int32
	now     map[int32]actor
	scenes  []scene
}

var storySystems = []string{debugcore.OutsideSystems, "Walk", "Fight", "Trade"}

func newStory(w world, seed uint64, actors int) *story {
	s := &story{Rand: rand.New(rand.NewPCG(seed, 13)), w: w, season: &Season{}, now: map[int32]actor{}}
	w.addResource(s.season)
	for range actors {
		s.spawn()
	}
	return s
}

func (s *story) spawn() {
	s.lastUID++
	a := actor{position: Position{float64(s.IntN(9)), float64(s.IntN(9))}, health: &Health{10, 10}}
	a.entity = s.w.spawn(a.position, Identity{s.lastUID}, *a.health)
	s.now[s.lastUID] = a
}

// act does one thing to an actor. It never writes through a pointer, since the scenes share those.
func (s *story) act(uid int32) {
	a, alive := s.now[uid]
	if !alive {
		return
	}
	switch s.IntN(14) {
	case 0:
		s.w.despawn(a.entity)
		delete(s.now, uid)
		s.spawn() // mostly with the same index
		return
	case 1: // as a pool does
		delete(s.now, uid)
		s.lastUID++
		uid = s.lastUID
		s.w.set(a.entity, Identity{uid})
	case 2, 3, 4:
		a.position.X += []float64{1, -1, 2, 12}[s.IntN(4)]
		a.position.Y += float64(s.IntN(2))
		s.w.set(a.entity, a.position)
	case 5, 6:
		a.health = &Health{float32(s.IntN(24) - 2), 10}
		s.w.set(a.entity, *a.health)
	case 7:
		if a.health != nil {
			s.w.unset(a.entity, Health{})
		}
		a.health = nil
	case 8, 9:
		if a.enemy = !a.enemy; a.enemy {
			s.w.set(a.entity, Enemy{})
		} else {
			s.w.unset(a.entity, Enemy{})
		}
	case 10, 11:
		a.nickname = &Nickname{[]string{"", "Bob", "a name of over sixteen bytes"}[s.IntN(3)]}
		s.w.set(a.entity, *a.nickname)
	default:
		a.purse = &Purse{Coins: make([]int32, s.IntN(3)*s.IntN(50))}
		for i := range a.purse.Coins {
			a.purse.Coins[i], a.purse.Best = int32(s.IntN(100)), new(int32(s.IntN(3)))
		}
		s.w.set(a.entity, *a.purse)
	}
	s.now[uid] = a
}

// play runs one tick.
func (s *story) play(d *debugcore.Debugger, tick int64) {
	for i, system := range storySystems {
		if i > 0 {
			d.BeginSystem(system)
		}
		uids := slices.Sorted(maps.Keys(s.now))
		for range s.IntN(2+len(uids)/8) * min(i+s.IntN(2), 1) {
			s.act(uids[s.IntN(len(uids))])
		}
		if s.IntN(5) == 0 {
			s.season.Day++
		}
		s.scenes = append(s.scenes, scene{tick, system, i == len(storySystems)-1, s.season.Day, maps.Clone(s.now)})
	}
	d.Tick()
}

// endOf returns the scene at the end of a tick.
func (s *story) endOf(tick int64) *scene { return &s.scenes[int(tick)*len(storySystems)-1] }

func (sc *scene) count(test func(actor) bool) (n int) {
	for _, a := range sc.actors {
		if test(a) {
			n++
		}
	}
	return n
}

// fields prints an actor's plain fields as a history does.
func (a actor) fields() map[string]string {
	fields := map[string]string{"Position.X": fmt.Sprint(a.position.X), "Position.Y": fmt.Sprint(a.position.Y), "Enemy": "absent", "Health": "absent"}
	if a.enemy {
		fields["Enemy"] = "present"
	}
	if a.health != nil {
		fields["Health"], fields["Health.Current"] = "present", fmt.Sprint(a.health.Current)
	}
	return fields
}
