package planted

import (
	"math"

	"github.com/mlange-42/ark/ecs"
)

var siegeBugs = []bug{
	{"health-in-a-byte", "Spawn", 100, "a boss's health passes through a byte and overflows"},
	{"last-bucket", "Index", 200, "the last bucket of the spatial index is never cleared"},
	{"reused-shot", "Fire", 306, "a shot from the pool keeps the chill of its last use"},
	{"lost-shot", "Fly", 421, "a shot that leaves the field is not returned to the pool"},
	{"armour-heals", "Impact", 500, "armour above the damage heals the creep"},
	{"chilled-twice", "Impact", 619, "a second chill saves the slowed speed as the one to return to"},
	{"released-twice", "Expire", 700, "a shot that hits in its last tick is returned to the pool twice"},
	{"overheal", "Heal", 800, "healing is not capped at the maximum"},
	{"split-restarts", "Reap", 900, "the halves of a slime do not inherit its waypoint"},
	{"upgrade-a-copy", "Upgrade", 1016, "the third level is paid for, but applied to a copy of the tower"},
}

const (
	fieldSide  = 40
	bucketSide = 8
	bucketsRow = fieldSide / bucketSide
)

var lane = []point{{0, 4}, {30, 4}, {30, 16}, {8, 16}, {8, 28}, {36, 28}, {36, 38}}

type creepKind uint8

const (
	grunt creepKind = iota
	runner
	slime
	shaman
	knight
)

type (
	point  struct{ X, Y float32 }
	health struct{ Current, Max int32 }
	creep  struct {
		Kind           creepKind
		Waypoint       int
		Speed          float32
		Armour, Bounty int32
	}
	boss  struct{}
	chill struct {
		Left  int
		Speed float32
	}
	tower struct {
		Frost                   bool
		Level, Cooldown, Reload int
		Damage, Dealt           int32
		Range                   float32
		Target                  ecs.Entity
	}
	shot struct {
		Active        bool
		Life, Chill   int
		Damage        int32
		Velocity      point
		Target, Owner ecs.Entity
	}

	waves    struct{ Number, ToSpawn, Pause int }
	player   struct{ Gold, Lives, Score int32 }
	shotPool struct{ Free []ecs.Entity }
	buckets  struct{ Cells [][]ecs.Entity }
)

// siege is a tower defence on Ark: waves of creeps walk a lane, and towers fire shots from a pool.
type siege struct {
	dice
	bug     string
	world   *ecs.World
	waves   waves
	player  player
	pool    shotPool
	buckets buckets

	points  *ecs.Map[point]
	healths *ecs.Map[health]
	creeps  *ecs.Map[creep]
	chills  *ecs.Map[chill]
	towers  *ecs.Map[tower]
	shots   *ecs.Map[shot]
}

func newSiege(seed uint64, bug string) simulation {
	w := ecs.NewWorld(64)
	s := &siege{
		dice: newDice(seed), bug: bug, world: w,
		player: player{Gold: 20, Lives: 200}, buckets: buckets{Cells: make([][]ecs.Entity, bucketsRow*bucketsRow)},
		points: ecs.NewMap[point](w), healths: ecs.NewMap[health](w), creeps: ecs.NewMap[creep](w),
		chills: ecs.NewMap[chill](w), towers: ecs.NewMap[tower](w), shots: ecs.NewMap[shot](w),
	}
	ecs.AddResource(w, &s.waves)
	ecs.AddResource(w, &s.player)
	ecs.AddResource(w, &s.pool)
	ecs.AddResource(w, &s.buckets)
	for range 48 {
		s.pool.Free = append(s.pool.Free, ecs.NewMap2[point, shot](w).NewEntity(&point{}, &shot{}))
	}
	for range 10 {
		s.addTower(false)
	}
	return simulation{w, []system{
		{"Waves", s.schedule}, {"Spawn", s.spawn}, {"Walk", s.walk}, {"Thaw", s.thaw}, {"Index", s.index}, {"Aim", s.aim},
		{"Fire", s.fire}, {"Fly", s.fly}, {"Impact", s.impact}, {"Expire", s.expire}, {"Heal", s.heal}, {"Reap", s.reap},
		{"Build", s.build}, {"Upgrade", s.upgrade},
	}}
}

func (p point) distance(to point) float32 {
	return float32(math.Hypot(float64(to.X-p.X), float64(to.Y-p.Y)))
}

// step returns a vector towards a point, no longer than speed.
func (p point) step(to point, speed float32) point {
	share := speed / max(speed, p.distance(to))
	return point{(to.X - p.X) * share, (to.Y - p.Y) * share}
}

func (p point) plus(q point) point { return point{p.X + q.X, p.Y + q.Y} }

func (s *siege) addTower(frost bool) {
	at := point{float32(s.between(4, 34)), float32(s.between(6, 26))}
	t := tower{Frost: frost, Level: 1, Reload: 5 + s.IntN(4), Damage: 6 + s.Int32N(4), Range: 9}
	ecs.NewMap2[point, tower](s.world).NewEntity(&at, &t)
}

func (s *siege) addCreep(at point, c creep, points int32) ecs.Entity {
	return ecs.NewMap3[point, creep, health](s.world).NewEntity(&at, &c, &health{points, points})
}

func (s *siege) release(e ecs.Entity) {
	s.shots.Get(e).Active = false
	s.pool.Free = append(s.pool.Free, e)
}

func (s *siege) schedule() {
	w := &s.waves
	switch {
	case w.ToSpawn > 0:
	case w.Pause > 0:
		w.Pause--
	default:
		w.Number++
		w.ToSpawn = 14 + 2*w.Number
		w.Pause = 25 + s.IntN(25)
	}
}

func (s *siege) spawn() {
	w := &s.waves
	if w.ToSpawn == 0 || !s.chance(0.5) {
		return
	}
	w.ToSpawn--
	kind := creepKind(s.IntN(min(w.Number, 5)))
	c := creep{Kind: kind, Waypoint: 1, Speed: float32(s.between(0.5, 0.7)), Bounty: 3 + s.Int32N(3)}
	points := int32(22 + 9*w.Number + s.IntN(10))
	switch c.Kind {
	case runner:
		c.Speed *= 1.6
	case knight:
		c.Armour = 4 + s.Int32N(4)
	}
	if w.ToSpawn > 0 || w.Number%2 != 0 {
		s.addCreep(lane[0], c, points)
		return
	}
	points *= 5
	if s.bug == "health-in-a-byte" {
		points = int32(uint8(points))
	}
	c.Bounty *= 10
	ecs.NewMap[boss](s.world).Add(s.addCreep(lane[0], c, points), &boss{})
}

func (s *siege) walk() {
	for _, e := range arkEntities[creep](s.world) {
		at, c := s.points.Get(e), s.creeps.Get(e)
		*at = at.plus(at.step(lane[c.Waypoint], c.Speed))
		if at.distance(lane[c.Waypoint]) < 0.01 {
			c.Waypoint++
		}
		if c.Waypoint == len(lane) {
			s.player.Lives--
			s.world.RemoveEntity(e)
		}
	}
}

func (s *siege) thaw() {
	for _, e := range arkEntities[chill](s.world) {
		c := s.chills.Get(e)
		c.Left--
		if c.Left == 0 {
			s.creeps.Get(e).Speed = c.Speed
			s.chills.Remove(e)
		}
	}
}

func (s *siege) index() {
	cells := s.buckets.Cells
	count := len(cells)
	if s.bug == "last-bucket" {
		count--
	}
	for i := range count {
		cells[i] = cells[i][:0]
	}
	for query := ecs.NewFilter2[point, creep](s.world).Query(); query.Next(); {
		at, _ := query.Get()
		cell := int(at.Y)/bucketSide*bucketsRow + int(at.X)/bucketSide
		cells[cell] = append(cells[cell], query.Entity())
	}
}

// nearest returns the closest creep within reach, or the zero entity.
func (s *siege) nearest(at point, reach float32) ecs.Entity {
	var best ecs.Entity
	for cell, list := range s.buckets.Cells {
		centre := point{(float32(cell%bucketsRow) + 0.5) * bucketSide, (float32(cell/bucketsRow) + 0.5) * bucketSide}
		if len(list) == 0 || at.distance(centre) > reach+bucketSide {
			continue
		}
		for _, e := range list {
			distance := at.distance(*s.points.Get(e))
			if distance < reach {
				best, reach = e, distance
			}
		}
	}
	return best
}

func (s *siege) aim() {
	for query := ecs.NewFilter2[point, tower](s.world).Query(); query.Next(); {
		at, t := query.Get()
		t.Target = s.nearest(*at, t.Range)
	}
}

func (s *siege) fire() {
	for query := ecs.NewFilter2[point, tower](s.world).Query(); query.Next(); {
		at, t := query.Get()
		t.Cooldown = max(0, t.Cooldown-1)
		last := len(s.pool.Free) - 1
		if t.Cooldown > 0 || t.Target.IsZero() || last < 0 {
			continue
		}
		e := s.pool.Free[last]
		s.pool.Free = s.pool.Free[:last]
		fired := shot{Active: true, Life: 7, Damage: t.Damage, Target: t.Target, Owner: query.Entity()}
		if t.Frost {
			fired.Chill = 6
		} else if s.bug == "reused-shot" {
			fired.Chill = s.shots.Get(e).Chill
		}
		*s.shots.Get(e) = fired
		*s.points.Get(e) = *at
		t.Cooldown = t.Reload
	}
}

func (s *siege) fly() {
	for query := ecs.NewFilter2[point, shot](s.world).Query(); query.Next(); {
		at, p := query.Get()
		if !p.Active {
			continue
		}
		p.Life--
		if s.world.Alive(p.Target) {
			p.Velocity = at.step(*s.points.Get(p.Target), 2)
		}
		*at = at.plus(p.Velocity)
		if min(at.X, at.Y) >= -1 && max(at.X, at.Y) <= fieldSide+1 {
			continue
		}
		if s.bug == "lost-shot" {
			p.Active = false
		} else {
			s.release(query.Entity())
		}
	}
}

func (s *siege) impact() {
	for _, e := range arkEntities[shot](s.world) {
		p := s.shots.Get(e)
		if !p.Active || !s.world.Alive(p.Target) || s.points.Get(e).distance(*s.points.Get(p.Target)) > 0.5 {
			continue
		}
		damage := p.Damage - s.creeps.Get(p.Target).Armour
		if s.bug != "armour-heals" {
			damage = max(0, damage)
		}
		s.healths.Get(p.Target).Current -= damage
		s.towers.Get(p.Owner).Dealt += damage
		if p.Chill > 0 {
			s.slow(p.Target, p.Chill)
		}
		s.release(e)
	}
}

func (s *siege) slow(e ecs.Entity, duration int) {
	c := s.creeps.Get(e)
	fresh := chill{Left: duration, Speed: c.Speed}
	switch {
	case !s.chills.Has(e):
		c.Speed *= 0.6
		s.chills.Add(e, &fresh)
	case s.bug == "chilled-twice":
		*s.chills.Get(e) = fresh
	default:
		s.chills.Get(e).Left = duration
	}
}

func (s *siege) expire() {
	for query := ecs.NewFilter1[shot](s.world).Query(); query.Next(); {
		p := query.Get()
		if p.Life > 0 || p.Owner.IsZero() {
			continue
		}
		if p.Active || s.bug == "released-twice" {
			s.release(query.Entity())
		}
		p.Owner = ecs.Entity{}
	}
}

func (s *siege) heal() {
	creeps := arkEntities[creep](s.world)
	for _, healer := range creeps {
		if s.creeps.Get(healer).Kind != shaman || !s.chance(0.3) {
			continue
		}
		h := s.healths.Get(pick(s.dice, creeps))
		if h.Current <= 0 || h.Current == h.Max {
			continue
		}
		h.Current += 8
		if s.bug != "overheal" {
			h.Current = min(h.Current, h.Max)
		}
	}
}

func (s *siege) reap() {
	for _, e := range arkEntities[creep](s.world) {
		h := *s.healths.Get(e)
		if h.Current > 0 {
			continue
		}
		at, c := *s.points.Get(e), *s.creeps.Get(e)
		s.player.Gold += c.Bounty
		s.player.Score += h.Max
		s.world.RemoveEntity(e)
		if c.Kind != slime {
			continue
		}
		half := creep{Kind: grunt, Waypoint: c.Waypoint, Speed: 0.6, Bounty: 1}
		if s.bug == "split-restarts" {
			half.Waypoint = 0
		}
		s.addCreep(at, half, h.Max/3)
		s.addCreep(at, half, h.Max/3)
	}
}

func (s *siege) build() {
	if s.player.Gold >= 40 && s.chance(0.05) {
		s.player.Gold -= 40
		s.addTower(s.waves.Number >= 4 && s.chance(0.6))
	}
}

func (s *siege) upgrade() {
	if !s.chance(0.1) {
		return
	}
	t := s.towers.Get(pick(s.dice, arkEntities[tower](s.world)))
	price := int32(25 + 10*t.Level)
	if s.player.Gold < price || t.Level == 4 {
		return
	}
	s.player.Gold -= price
	if t.Level == 2 && s.bug == "upgrade-a-copy" {
		preview := *t
		t = &preview
	}
	t.Level++
	t.Damage += 4
	t.Range++
}
