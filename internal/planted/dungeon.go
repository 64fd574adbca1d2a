package planted

import (
	"cmp"
	"slices"

	"github.com/mlange-42/ark/ecs"
)

var dungeonBugs = []bug{
	{"ambush-overlaps", "Spawn", 109, "a monster of an ambush is put on a tile that is taken"},
	{"shared-drops", "Spawn", 204, "an elite's better drops are written into the slice that its whole breed shares"},
	{"flees-for-ever", "Sense", 310, "a monster that has recovered does not stop fleeing"},
	{"flee-wrong-axis", "Walk", 400, "a fleeing elite takes its step in Y from the difference in X"},
	{"teleport-ghost", "Traps", 504, "a teleport does not clear the tile that the hero left"},
	{"broken-weapon", "Melee", 600, "a hero keeps the link to a weapon that broke and was removed"},
	{"critical-overflows", "Melee", 701, "a strong critical hit overflows a signed byte"},
	{"killed-twice", "Melee", 831, "a blow to a monster that fell in the same turn counts as another kill"},
	{"poisoned-twice", "Bite", 905, "poison is added to a hero who already has it"},
	{"mana-overdrawn", "Spells", 1002, "under a blood moon the usual cost is checked, and the higher one paid"},
	{"rage-recomputed", "Effects", 1102, "a rage ends by taking off the bonus of the present level, not the one it gave"},
	{"wrong-slot", "Drink", 1205, "a potion is drunk, and the last slot of the bag is emptied"},
	{"picked-twice", "Loot", 1313, "two heroes pick up the same item in one turn"},
	{"full-bag", "Loot", 1400, "an item that does not fit in the bag is taken off the floor all the same"},
	{"orphans", "Death", 1502, "the servants of a dead necromancer are not removed"},
	{"grudge-kept", "Death", 1617, "a dead hero stays in the monsters' tables of threat"},
	{"wrong-stat", "LevelUp", 1700, "the bonus of every fourth level goes to the current hit points, not the maximum"},
	{"sale-skips", "Trade", 1800, "removal from a bag while iterating skips the next item"},
	{"reused-banner", "Popups", 1950, "a popup from the pool keeps the scale of a banner"},
	{"no-casts", "Tally", 2000, "the mean damage of a spell is 0/0 in a period with no casts"},
}

const (
	dungeonSide = 22
	partySize   = 10
	bagSlots    = 5
	spellCost   = 30
)

type (
	heroClass uint8
	breed     uint8
	mood      uint8
	itemKind  uint8
)

const (
	fighter heroClass = iota
	berserker
	wizard
)

const (
	goblin breed = iota
	spider
	ogre
	necromancer
	skeleton
)

const (
	lurking mood = iota
	chasing
	fleeing
)

const (
	potion itemKind = iota
	sword
	gem
)

type (
	tile   struct{ X, Y int }
	vitals struct{ HP, MaxHP int }
	hero   struct {
		Class                   heroClass
		Level, XP, Attack, Gold int
		Mana                    float32
		Weapon, Foe             ecs.Entity
		Bag                     []ecs.Entity
	}
	monster struct {
		Breed  breed
		Mood   mood
		Elite  bool
		Bite   int
		Foe    ecs.Entity
		Threat map[ecs.Entity]int
		Drops  []float32 // the chance of each itemKind
	}
	servantOf struct{ ecs.RelationMarker }
	item      struct {
		Kind             itemKind
		Power, Uses, Age int
		Owner            ecs.Entity
	}
	poison struct{ Stacks, Left int }
	rage   struct{ Bonus, Left int }
	trap   struct {
		Teleports bool
		Rearm     int
	}
	popup struct {
		Text        string
		Left        int
		X, Y, Scale float32
	}
	notice struct {
		Text   string
		At     tile
		Banner bool
	}

	moon struct {
		Turn  int
		Blood bool
	}
	floorPlan struct {
		Occupant [dungeonSide][dungeonSide]ecs.Entity
	}
	bestiary struct{ Drops [skeleton + 1][]float32 }
	guild    struct {
		Kills                      map[breed]int
		Fallen, Casts, SpellDamage int
		MeanSpell                  float64
	}
	overlay struct {
		Pending []notice
		Free    []ecs.Entity
	}
)

// dungeon is a roguelike on Ark: heroes fight monsters on a grid of tiles, pick up what they drop, and gain levels.
type dungeon struct {
	dice
	bug      string
	world    *ecs.World
	moon     moon
	floor    floorPlan
	bestiary bestiary
	guild    guild
	overlay  overlay

	tiles    *ecs.Map[tile]
	vitals   *ecs.Map[vitals]
	heroes   *ecs.Map[hero]
	monsters *ecs.Map[monster]
	servants *ecs.Map[servantOf]
	items    *ecs.Map[item]
	poisons  *ecs.Map[poison]
	rages    *ecs.Map[rage]
	popups   *ecs.Map[popup]
}

func newDungeon(seed uint64, bug string) simulation {
	w := ecs.NewWorld(64)
	d := &dungeon{
		dice: newDice(seed), bug: bug, world: w, guild: guild{Kills: map[breed]int{}},
		tiles: ecs.NewMap[tile](w), vitals: ecs.NewMap[vitals](w), heroes: ecs.NewMap[hero](w),
		monsters: ecs.NewMap[monster](w), servants: ecs.NewMap[servantOf](w), items: ecs.NewMap[item](w),
		poisons: ecs.NewMap[poison](w), rages: ecs.NewMap[rage](w), popups: ecs.NewMap[popup](w),
	}
	d.bestiary.Drops = [...][]float32{
		goblin: {0.15, 0.05, 0.1}, spider: {0.2, 0, 0.05}, ogre: {0.2, 0.25, 0.2},
		necromancer: {0.5, 0.1, 0.5}, skeleton: {0, 0.05, 0},
	}
	ecs.AddResource(w, &d.moon)
	ecs.AddResource(w, &d.floor)
	ecs.AddResource(w, &d.bestiary)
	ecs.AddResource(w, &d.guild)
	ecs.AddResource(w, &d.overlay)
	for range partySize {
		d.addHero()
	}
	for range 20 {
		d.addMonster(goblin, d.freeTile())
	}
	for i := range 8 {
		at := d.freeTile()
		ecs.NewMap2[tile, trap](w).NewEntity(&at, &trap{Teleports: i < 2})
	}
	return simulation{w, []system{
		{"Moon", d.advance}, {"Spawn", d.spawn}, {"Sense", d.sense}, {"Walk", d.walk}, {"Traps", d.spring}, {"Melee", d.strike},
		{"Bite", d.bite}, {"Spells", d.cast}, {"Effects", d.affect}, {"Drink", d.drink}, {"Loot", d.loot}, {"Death", d.bury},
		{"LevelUp", d.promote}, {"Trade", d.trade}, {"Popups", d.announce}, {"Tally", d.tally},
	}}
}

func (t tile) distance(to tile) int { return max(t.X-to.X, to.X-t.X, t.Y-to.Y, to.Y-t.Y) }

// shifted returns a tile at an offset, kept inside the walls.
func (t tile) shifted(dx, dy int) tile {
	return tile{min(max(t.X+dx, 0), dungeonSide-1), min(max(t.Y+dy, 0), dungeonSide-1)}
}

func (d *dungeon) occupant(at tile) *ecs.Entity { return &d.floor.Occupant[at.Y][at.X] }

func (d *dungeon) near(at tile, reach int) tile {
	return at.shifted(d.IntN(2*reach+1)-reach, d.IntN(2*reach+1)-reach)
}

func (d *dungeon) freeTile() tile {
	for {
		at := tile{d.IntN(dungeonSide), d.IntN(dungeonSide)}
		if d.occupant(at).IsZero() {
			return at
		}
	}
}

// closest returns the nearest of some entities within reach, or the zero entity.
func (d *dungeon) closest(at tile, list []ecs.Entity, reach int) ecs.Entity {
	var best ecs.Entity
	for _, e := range list {
		distance := at.distance(*d.tiles.Get(e))
		if distance <= reach {
			best, reach = e, distance-1
		}
	}
	return best
}

func (d *dungeon) notify(e ecs.Entity, text string, banner bool) {
	d.overlay.Pending = append(d.overlay.Pending, notice{text, *d.tiles.Get(e), banner})
}

func (d *dungeon) addHero() {
	at := d.freeTile()
	h := hero{Class: heroClass(d.IntN(3)), Level: 1, Attack: 7 + d.IntN(4), Gold: d.IntN(20)}
	points := 60 + d.IntN(25)
	*d.occupant(at) = ecs.NewMap3[tile, vitals, hero](d.world).NewEntity(&at, &vitals{points, points}, &h)
}

func (d *dungeon) addMonster(kind breed, at tile) ecs.Entity {
	m := monster{Breed: kind, Threat: map[ecs.Entity]int{}, Drops: d.bestiary.Drops[kind]}
	m.Bite = [...]int{goblin: 3, spider: 2, ogre: 8, necromancer: 4, skeleton: 3}[kind]
	points := [...]int{goblin: 22, spider: 16, ogre: 60, necromancer: 45, skeleton: 14}[kind] + d.IntN(8) + d.moon.Turn/40
	e := ecs.NewMap3[tile, vitals, monster](d.world).NewEntity(&at, &vitals{points, points}, &m)
	*d.occupant(at) = e
	return e
}

func (d *dungeon) removeActor(e ecs.Entity) {
	*d.occupant(*d.tiles.Get(e)) = ecs.Entity{}
	d.world.RemoveEntity(e)
}

func (d *dungeon) advance() {
	d.moon.Turn++
	if d.moon.Turn%40 == 0 {
		d.moon.Blood = d.chance(0.15)
	}
}

func (d *dungeon) spawn() {
	heroes := arkEntities[hero](d.world)
	if len(heroes) < partySize && d.chance(0.1) {
		d.addHero()
	}
	monsters := arkEntities[monster](d.world)
	if len(monsters) >= 40 {
		return
	}
	for _, master := range monsters {
		if d.monsters.Get(master).Breed != necromancer || !d.chance(0.08) {
			continue
		}
		at := d.near(*d.tiles.Get(master), 2)
		if d.occupant(at).IsZero() {
			d.servants.Add(d.addMonster(skeleton, at), &servantOf{}, master)
		}
	}
	if len(heroes) > 0 && d.chance(0.012) {
		victim := *d.tiles.Get(pick(d.dice, heroes))
		for range 5 {
			at := d.near(victim, 2)
			if d.occupant(at).IsZero() || d.bug == "ambush-overlaps" {
				d.addMonster(goblin, at)
			}
		}
	}
	if d.chance(0.25) || d.moon.Blood && d.chance(0.4) {
		kind := pick(d.dice, []breed{goblin, goblin, goblin, goblin, goblin, spider, ogre, ogre})
		if d.chance(0.04) {
			kind = necromancer
		}
		e := d.addMonster(kind, d.freeTile())
		if d.chance(0.04) {
			d.makeElite(e)
		}
	}
}

func (d *dungeon) makeElite(e ecs.Entity) {
	m := d.monsters.Get(e)
	m.Elite = true
	m.Bite *= 2
	points := 3 * d.vitals.Get(e).MaxHP
	*d.vitals.Get(e) = vitals{points, points}
	if d.bug != "shared-drops" {
		m.Drops = slices.Clone(m.Drops)
	}
	for i := range m.Drops {
		m.Drops[i] = min(1, 3*m.Drops[i])
	}
}

func (d *dungeon) sense() {
	heroes := arkEntities[hero](d.world)
	monsters := arkEntities[monster](d.world)
	for _, e := range heroes {
		d.heroes.Get(e).Foe = d.closest(*d.tiles.Get(e), monsters, 5)
	}
	for _, e := range monsters {
		m, v := d.monsters.Get(e), d.vitals.Get(e)
		m.Foe = d.closest(*d.tiles.Get(e), heroes, 4)
		for _, h := range heroes {
			if m.Threat[h] > m.Threat[m.Foe] {
				m.Foe = h
			}
		}
		switch {
		case m.Mood == fleeing:
			v.HP = min(v.MaxHP, v.HP+2)
			if v.HP > v.MaxHP*2/3 && d.bug != "flees-for-ever" {
				m.Mood = lurking
			}
		case v.HP < v.MaxHP/3 && (m.Elite || d.chance(0.1)):
			m.Mood = fleeing
		case m.Foe.IsZero():
			m.Mood = lurking
		default:
			m.Mood = chasing
		}
	}
}

func (d *dungeon) walk() {
	for _, e := range arkEntities[vitals](d.world) {
		at := d.tiles.Get(e)
		next := d.near(*at, 1)
		if d.heroes.Has(e) {
			next = d.approach(*at, d.heroes.Get(e).Foe, next)
		} else if m := d.monsters.Get(e); m.Mood == chasing {
			next = d.approach(*at, m.Foe, next)
		} else if m.Mood == fleeing && !m.Foe.IsZero() {
			from := d.tiles.Get(m.Foe)
			dx := cmp.Compare(at.X, from.X)
			dy := cmp.Compare(at.Y, from.Y)
			if m.Elite && d.bug == "flee-wrong-axis" {
				dy = dx
			}
			next = at.shifted(dx, dy)
		}
		if d.occupant(next).IsZero() && d.chance(0.7) {
			*d.occupant(*at) = ecs.Entity{}
			*d.occupant(next) = e
			*at = next
		}
	}
}

// approach returns the next tile on the way to a foe, or the fallback if there is no foe.
func (d *dungeon) approach(at tile, foe ecs.Entity, fallback tile) tile {
	if foe.IsZero() {
		return fallback
	}
	to := d.tiles.Get(foe)
	return at.shifted(cmp.Compare(to.X, at.X), cmp.Compare(to.Y, at.Y))
}

func (d *dungeon) spring() {
	for query := ecs.NewFilter2[tile, trap](d.world).Query(); query.Next(); {
		at, t := query.Get()
		t.Rearm = max(0, t.Rearm-1)
		e := *d.occupant(*at)
		if t.Rearm > 0 || e.IsZero() || !d.heroes.Has(e) || !d.chance(0.5) {
			continue
		}
		t.Rearm = 30
		if !t.Teleports {
			d.vitals.Get(e).HP -= 5 + d.IntN(10)
			continue
		}
		to := d.freeTile()
		if d.bug != "teleport-ghost" {
			*d.occupant(*at) = ecs.Entity{}
		}
		*d.occupant(to) = e
		*d.tiles.Get(e) = to
	}
}

func (d *dungeon) hurt(attacker, victim ecs.Entity, damage int) {
	m := d.monsters.Get(victim)
	v := d.vitals.Get(victim)
	v.HP -= damage
	m.Threat[attacker] += damage
	if v.HP <= 0 {
		d.heroes.Get(attacker).XP += v.MaxHP / 3
		d.guild.Kills[m.Breed]++
	}
}

func (d *dungeon) strike() {
	for _, e := range arkEntities[hero](d.world) {
		h := d.heroes.Get(e)
		if h.Foe.IsZero() || d.tiles.Get(e).distance(*d.tiles.Get(h.Foe)) > 1 || !d.chance(0.4) {
			continue
		}
		if d.vitals.Get(h.Foe).HP <= 0 && d.bug != "killed-twice" {
			continue
		}
		damage := h.Attack + d.IntN(4)
		if !h.Weapon.IsZero() {
			weapon := d.items.Get(h.Weapon)
			damage += weapon.Power
			weapon.Uses--
			if weapon.Uses == 0 {
				d.world.RemoveEntity(h.Weapon)
				if d.bug != "broken-weapon" {
					h.Weapon = ecs.Entity{}
				}
			}
		}
		if d.chance(0.06) {
			damage *= 5
			if d.bug == "critical-overflows" {
				damage = int(int8(damage))
			}
			d.notify(h.Foe, "critical", false)
		}
		d.hurt(e, h.Foe, damage)
	}
}

func (d *dungeon) bite() {
	for _, e := range arkEntities[monster](d.world) {
		m := d.monsters.Get(e)
		if m.Mood != chasing || d.tiles.Get(e).distance(*d.tiles.Get(m.Foe)) > 1 || !d.chance(0.4) {
			continue
		}
		d.vitals.Get(m.Foe).HP -= m.Bite + d.IntN(3)
		h := d.heroes.Get(m.Foe)
		if h.Class == berserker && !d.rages.Has(m.Foe) && d.chance(0.15) {
			h.Attack += 2 + h.Level
			d.rages.Add(m.Foe, &rage{Bonus: 2 + h.Level, Left: 15})
		}
		if m.Breed != spider || !d.chance(0.6) {
			continue
		}
		if !d.poisons.Has(m.Foe) || d.bug == "poisoned-twice" {
			d.poisons.Add(m.Foe, &poison{})
		}
		p := d.poisons.Get(m.Foe)
		p.Stacks = min(3, p.Stacks+1)
		p.Left = 8
	}
}

func (d *dungeon) cast() {
	cost := float32(spellCost)
	if d.moon.Blood {
		cost *= 1.5
	}
	needed := cost
	if d.bug == "mana-overdrawn" {
		needed = spellCost
	}
	monsters := arkEntities[monster](d.world)
	for _, e := range arkEntities[hero](d.world) {
		h := d.heroes.Get(e)
		if h.Class != wizard {
			continue
		}
		h.Mana = min(60, h.Mana+float32(d.between(0.5, 1.2)))
		if h.Foe.IsZero() || h.Mana < needed || !d.chance(0.15) {
			continue
		}
		h.Mana -= cost
		d.guild.Casts++
		for _, victim := range monsters {
			if d.vitals.Get(victim).HP > 0 && d.tiles.Get(victim).distance(*d.tiles.Get(h.Foe)) <= 2 {
				damage := 10 + 2*h.Level
				d.hurt(e, victim, damage)
				d.guild.SpellDamage += damage
			}
		}
	}
}

func (d *dungeon) affect() {
	for _, e := range arkEntities[hero](d.world) {
		v := d.vitals.Get(e)
		if d.poisons.Has(e) {
			p := d.poisons.Get(e)
			v.HP -= p.Stacks
			p.Left--
			if p.Left == 0 {
				d.poisons.Remove(e)
			}
		} else if v.HP > 0 && v.HP < v.MaxHP && d.chance(0.35) {
			v.HP++
		}
	}
	for _, e := range arkEntities[rage](d.world) {
		r, h := d.rages.Get(e), d.heroes.Get(e)
		r.Left--
		if r.Left > 0 {
			continue
		}
		if d.bug == "rage-recomputed" {
			h.Attack -= 2 + h.Level
		} else {
			h.Attack -= r.Bonus
		}
		d.rages.Remove(e)
	}
}

func (d *dungeon) drink() {
	for _, e := range arkEntities[hero](d.world) {
		h, v := d.heroes.Get(e), d.vitals.Get(e)
		slot := slices.IndexFunc(h.Bag, func(held ecs.Entity) bool { return d.items.Get(held).Kind == potion })
		if slot < 0 || v.HP <= 0 || v.HP > v.MaxHP/2 {
			continue
		}
		v.HP = min(v.MaxHP, v.HP+5*d.items.Get(h.Bag[slot]).Power)
		d.world.RemoveEntity(h.Bag[slot])
		last := len(h.Bag) - 1
		if d.bug != "wrong-slot" {
			h.Bag[slot] = h.Bag[last]
		}
		h.Bag = h.Bag[:last]
	}
}

func (d *dungeon) loot() {
	heroes := arkEntities[hero](d.world)
	for _, e := range arkEntities[item](d.world) {
		if !d.tiles.Has(e) {
			continue
		}
		at, it := *d.tiles.Get(e), d.items.Get(e)
		it.Age++
		for _, finder := range heroes {
			if at.distance(*d.tiles.Get(finder)) > 1 || !d.chance(0.3) {
				continue
			}
			if it.Owner.IsZero() || d.bug == "picked-twice" {
				d.pickUp(finder, e)
			}
		}
		if !it.Owner.IsZero() {
			d.tiles.Remove(e)
		} else if it.Age > 80 {
			d.world.RemoveEntity(e)
		}
	}
}

func (d *dungeon) pickUp(finder, e ecs.Entity) {
	h, it := d.heroes.Get(finder), d.items.Get(e)
	switch {
	case it.Kind == sword && h.Weapon.IsZero():
		h.Weapon = e
	case len(h.Bag) < bagSlots:
		h.Bag = append(h.Bag, e)
	case d.bug != "full-bag":
		return
	}
	it.Owner = finder
}

func (d *dungeon) bury() {
	for _, e := range arkEntities[vitals](d.world) {
		if !d.world.Alive(e) || d.vitals.Get(e).HP > 0 {
			continue
		}
		if d.heroes.Has(e) {
			d.buryHero(e)
		} else {
			d.buryMonster(e)
		}
	}
	for _, e := range arkEntities[hero](d.world) {
		h := d.heroes.Get(e)
		if !d.world.Alive(h.Foe) {
			h.Foe = ecs.Entity{}
		}
	}
}

func (d *dungeon) buryMonster(e ecs.Entity) {
	at := *d.tiles.Get(e)
	for kind, chance := range d.monsters.Get(e).Drops {
		if d.chance(float64(chance)) {
			dropped := item{Kind: itemKind(kind), Power: 3 + d.IntN(6), Uses: 15 + d.IntN(25)}
			ecs.NewMap2[tile, item](d.world).NewEntity(&at, &dropped)
		}
	}
	for _, servant := range arkEntities[servantOf](d.world) {
		if d.servants.GetRelation(servant) == e && d.bug != "orphans" {
			d.removeActor(servant)
		}
	}
	d.removeActor(e)
}

func (d *dungeon) buryHero(e ecs.Entity) {
	h := d.heroes.Get(e)
	for _, held := range h.Bag {
		d.world.RemoveEntity(held)
	}
	if !h.Weapon.IsZero() {
		d.world.RemoveEntity(h.Weapon)
	}
	for query := ecs.NewFilter1[monster](d.world).Query(); query.Next(); {
		m := query.Get()
		if d.bug != "grudge-kept" {
			delete(m.Threat, e)
		}
		if m.Foe == e {
			m.Foe = ecs.Entity{}
		}
	}
	d.guild.Fallen++
	d.notify(e, "a hero falls", true)
	d.removeActor(e)
}

func (d *dungeon) promote() {
	for query := ecs.NewFilter2[hero, vitals](d.world).Query(); query.Next(); {
		h, v := query.Get()
		if h.XP < 35*h.Level {
			continue
		}
		h.XP -= 35 * h.Level
		h.Level++
		h.Attack++
		v.MaxHP += 5
		v.HP += 5
		d.notify(query.Entity(), "level up", false)
		if h.Level%4 != 0 {
			continue
		}
		if d.bug == "wrong-stat" {
			v.HP += 15
		} else {
			v.MaxHP += 15
		}
	}
}

func (d *dungeon) trade() {
	if d.moon.Blood || !d.chance(0.008) {
		return
	}
	for _, e := range arkEntities[hero](d.world) {
		h := d.heroes.Get(e)
		for i := 0; i < len(h.Bag); i++ {
			it := d.items.Get(h.Bag[i])
			if it.Kind == potion {
				continue
			}
			h.Gold += 4 * it.Power
			d.world.RemoveEntity(h.Bag[i])
			h.Bag = slices.Delete(h.Bag, i, i+1)
			if d.bug != "sale-skips" {
				i--
			}
		}
		if h.Gold >= 30 && len(h.Bag) < bagSlots {
			h.Gold -= 30
			h.Bag = append(h.Bag, d.items.NewEntity(&item{Kind: potion, Power: 8, Owner: e}))
		}
	}
}

func (d *dungeon) announce() {
	o := &d.overlay
	for query := ecs.NewFilter1[popup](d.world).Query(); query.Next(); {
		p := query.Get()
		if p.Left == 0 {
			continue
		}
		p.Y -= 0.1
		p.Left--
		if p.Left == 0 {
			o.Free = append(o.Free, query.Entity())
		}
	}
	for _, n := range o.Pending {
		if len(o.Free) == 0 {
			o.Free = append(o.Free, d.popups.NewEntity(&popup{Scale: 1}))
		}
		p := d.popups.Get(o.Free[0])
		o.Free = o.Free[1:]
		shown := popup{Text: n.Text, Left: 12, X: float32(n.At.X), Y: float32(n.At.Y), Scale: 1}
		if n.Banner {
			shown.Scale = 2.5
		} else if d.bug == "reused-banner" {
			shown.Scale = p.Scale
		}
		*p = shown
	}
	o.Pending = o.Pending[:0]
}

func (d *dungeon) tally() {
	if d.moon.Turn%50 != 0 {
		return
	}
	g := &d.guild
	if g.Casts > 0 || d.bug == "no-casts" {
		g.MeanSpell += 0.3 * (float64(g.SpellDamage)/float64(g.Casts) - g.MeanSpell)
	}
	g.Casts = 0
	g.SpellDamage = 0
}
