package planted

import (
	"math"
	"slices"

	"github.com/mlange-42/ark/ecs"
)

var footballBugs = []bug{
	{"keeper-stays", "Clock", 100, "the change of ends starts at index 1, and leaves out the first of each line-up"},
	{"drier-than-dry", "Weather", 200, "the wetness of the grass is not clamped at 0"},
	{"shared-formation", "Tactics", 303, "a team pushes up by editing the formation that both teams share"},
	{"on-the-ball", "Steer", 401, "the way to the ball is normalised for a player who stands exactly on it"},
	{"overtired", "Run", 501, "a sprint takes stamina below 0"},
	{"left-in-zone", "Run", 602, "a player who is carried more than one zone is not taken out of the old one"},
	{"degrees", "Kick", 701, "the error of a weak-footed shot is in degrees, and is used as radians"},
	{"sinks", "Ball", 800, "a ball that lands on soaked grass keeps the sign of its vertical speed"},
	{"hurt-twice", "Tackle", 901, "a knock is added to a player who already has one"},
	{"card-for-victim", "Referee", 1003, "a foul in the box books the player who was fouled"},
	{"marks-a-ghost", "Referee", 1104, "opponents go on marking a player who was sent off and removed"},
	{"goal-counted-twice", "Goals", 1202, "a goal under review is counted at once, and again when it is confirmed"},
	{"stays-down", "Physio", 1300, "a player whose time on the ground ends during a stoppage never gets up"},
	{"limps-on", "Physio", 1400, "the speed that a bad knock took is not given back"},
	{"still-benched", "Bench", 1500, "the substitute for an injured player stays on the list of the bench"},
	{"cheer-wraps", "Crowd", 1604, "the joy of a goal overflows a signed byte"},
	{"queue-skips", "Kiosks", 1701, "removal of impatient fans from a queue while iterating skips the next fan"},
	{"round-of-drinks", "Kiosks", 1800, "a round that is larger than the stock wraps an unsigned count"},
	{"old-confetti", "Confetti", 1902, "confetti from the pool keeps the speed at which it last fell"},
	{"wrong-team-passes", "Stats", 2000, "after half time, pass accuracy is divided by the other team's passes"},
}

const (
	pitchLength = 105
	pitchWidth  = 68
	zoneSize    = 15
	zoneColumns = pitchLength/zoneSize + 1
	zoneRows    = pitchWidth/zoneSize + 1
	halfTime    = 430
)

type (
	matchPhase uint8
	posture    uint8
	fanState   uint8
)

const (
	inPlay matchPhase = iota
	setPiece
	underReview
	interval
)

const (
	jogging posture = iota
	sprinting
	grounded
)

const (
	fanSeated fanState = iota
	fanQueueing
	fanSinging
)

type (
	pitchPoint struct{ X, Y float64 }
	stride     struct{ X, Y float64 }
	footballer struct {
		Team, Number, Zone, Down, Yellows int
		Posture                           posture
		KeepsLeft                         bool
		TopSpeed, Stamina, Covered        float64
		Marks                             ecs.Entity
	}
	knock struct {
		Left     int
		Slowdown float64
	}
	matchBall struct {
		Height, Climb    float64
		Owner, LastTouch ecs.Entity
		Trail            []pitchPoint
	}
	foulCall struct{ By, On ecs.Entity }
	fan      struct {
		Team, Patience, Coins int
		State                 fanState
		Joy                   int8
		Thirst                float32
	}
	kiosk struct {
		Queue []ecs.Entity
		Stock uint16
		Till  int
	}
	confetti struct {
		Flying          bool
		X, Height, Fall float32
	}

	matchClock struct {
		Tick, Wait, Restart int // Restart is the team that takes the next set piece
		Phase               matchPhase
		Fouls               []foulCall
	}
	turf struct {
		Raining       bool
		Wetness, Wind float64
	}
	squad struct {
		Lineup, Bench                []ecs.Entity
		Formation                    []pitchPoint
		Pressing                     bool
		Goals, Shots, Passes, Caught int
		Accuracy, Possession         float64
	}
	scoreboard struct {
		Teams          [2]squad
		Scorers        map[int]int // by shirt number
		Scored, GoalAt int         // the team and the tick of the last goal
	}
	pitchZones struct {
		Players [zoneColumns * zoneRows][]ecs.Entity
	}
	confettiBin struct{ Free []ecs.Entity }
)

// football is a match on Ark: two teams pass, shoot and foul, in front of a crowd that sings and queues for drinks.
type football struct {
	dice
	bug   string
	world *ecs.World
	ball  ecs.Entity
	clock matchClock
	turf  turf
	board scoreboard
	zones pitchZones
	bin   confettiBin

	points   *ecs.Map[pitchPoint]
	strides  *ecs.Map[stride]
	players  *ecs.Map[footballer]
	knocks   *ecs.Map[knock]
	balls    *ecs.Map[matchBall]
	fans     *ecs.Map[fan]
	kiosks   *ecs.Map[kiosk]
	confetti *ecs.Map[confetti]
}

var centreSpot = pitchPoint{pitchLength / 2.0, pitchWidth / 2.0}

func newFootball(seed uint64, bug string) simulation {
	w := ecs.NewWorld(64)
	f := &football{
		dice: newDice(seed), bug: bug, world: w, turf: turf{Wetness: 0.4}, board: scoreboard{Scorers: map[int]int{}},
		points: ecs.NewMap[pitchPoint](w), strides: ecs.NewMap[stride](w), players: ecs.NewMap[footballer](w),
		knocks: ecs.NewMap[knock](w), balls: ecs.NewMap[matchBall](w), fans: ecs.NewMap[fan](w),
		kiosks: ecs.NewMap[kiosk](w), confetti: ecs.NewMap[confetti](w),
	}
	ecs.AddResource(w, &f.clock)
	ecs.AddResource(w, &f.turf)
	ecs.AddResource(w, &f.board)
	ecs.AddResource(w, &f.zones)
	ecs.AddResource(w, &f.bin)
	formation := []pitchPoint{
		{4, 34}, {22, 10}, {20, 26}, {20, 42}, {22, 58},
		{46, 12}, {42, 28}, {42, 40}, {46, 56}, {72, 27}, {72, 41},
	}
	for team := range f.board.Teams {
		s := &f.board.Teams[team]
		s.Formation = formation
		s.Possession = 0.5
		for i := range 16 {
			p := footballer{Team: team, Number: 20*team + i + 1, KeepsLeft: team == 0, TopSpeed: f.between(1.6, 2.2), Stamina: 1}
			e := f.players.NewEntity(&p)
			if i < len(formation) {
				s.Lineup = append(s.Lineup, e)
				f.enter(e, p.facing(formation[i]))
			} else {
				s.Bench = append(s.Bench, e)
			}
		}
	}
	f.ball = ecs.NewMap3[pitchPoint, stride, matchBall](w).NewEntity(&centreSpot, &stride{}, &matchBall{})
	for range 60 {
		f.fans.NewEntity(&fan{Team: f.IntN(2), Coins: 20 + f.IntN(40), Thirst: float32(f.between(0, 0.9))})
	}
	for range 2 {
		f.kiosks.NewEntity(&kiosk{Stock: uint16(30 + f.IntN(20))})
	}
	return simulation{w, []system{
		{"Clock", f.advance}, {"Weather", f.rain}, {"Tactics", f.coach}, {"Steer", f.steer}, {"Run", f.run},
		{"Kick", f.kick}, {"Ball", f.roll}, {"Tackle", f.tackle}, {"Referee", f.judge}, {"Goals", f.watchLines},
		{"Physio", f.treat}, {"Bench", f.substitute}, {"Crowd", f.cheer}, {"Kiosks", f.serve}, {"Confetti", f.scatter},
		{"Stats", f.count},
	}}
}

func (p pitchPoint) distance(to pitchPoint) float64 { return math.Hypot(to.X-p.X, to.Y-p.Y) }

func (p pitchPoint) onPitch() pitchPoint {
	return pitchPoint{min(max(p.X, 0), pitchLength), min(max(p.Y, 0), pitchWidth)}
}

func (p pitchPoint) zone() int {
	at := p.onPitch()
	return int(at.Y/zoneSize)*zoneColumns + int(at.X/zoneSize)
}

// facing turns a point that is measured from the player's own goal into a point on the pitch.
func (p *footballer) facing(at pitchPoint) pitchPoint {
	if p.KeepsLeft {
		return at
	}
	return pitchPoint{pitchLength - at.X, at.Y}
}

func (f *football) fielded() []ecs.Entity {
	return slices.Concat(f.board.Teams[0].Lineup, f.board.Teams[1].Lineup)
}

// nearest returns the player of a list who is on their feet and closest to a point, or the zero entity.
func (f *football) nearest(list []ecs.Entity, to pitchPoint) ecs.Entity {
	var best ecs.Entity
	reach := math.Inf(1)
	for _, e := range list {
		distance := f.points.Get(e).distance(to)
		if distance < reach && f.players.Get(e).Posture != grounded {
			best, reach = e, distance
		}
	}
	return best
}

func (f *football) enter(e ecs.Entity, at pitchPoint) {
	f.points.Add(e, &at)
	f.strides.Add(e, &stride{})
	f.players.Get(e).Zone = at.zone()
	f.zones.Players[at.zone()] = append(f.zones.Players[at.zone()], e)
}

func (f *football) leave(e ecs.Entity) {
	zone := f.players.Get(e).Zone
	f.zones.Players[zone] = withoutEntity(f.zones.Players[zone], e)
	b := f.balls.Get(f.ball)
	if b.LastTouch == e {
		b.LastTouch = ecs.Entity{}
	}
	f.world.RemoveEntity(e)
}

func (f *football) unmark(e ecs.Entity) {
	for query := ecs.NewFilter1[footballer](f.world).Query(); query.Next(); {
		p := query.Get()
		if p.Marks == e {
			p.Marks = ecs.Entity{}
		}
	}
}

// stop places the ball for a restart by a team.
func (f *football) stop(phase matchPhase, wait, team int, at pitchPoint) {
	f.clock.Phase = phase
	f.clock.Wait = wait
	f.clock.Restart = team
	*f.points.Get(f.ball) = at
	*f.strides.Get(f.ball) = stride{}
	*f.balls.Get(f.ball) = matchBall{LastTouch: f.balls.Get(f.ball).LastTouch}
}

func (f *football) advance() {
	c := &f.clock
	c.Tick++
	c.Wait = max(0, c.Wait-1)
	if c.Wait == 0 && (c.Phase == setPiece || c.Phase == interval) {
		c.Phase = inPlay
		f.balls.Get(f.ball).Owner = f.nearest(f.board.Teams[c.Restart].Lineup, *f.points.Get(f.ball))
	}
	if c.Tick != halfTime {
		return
	}
	f.stop(interval, 35, 1, centreSpot)
	first := 0
	if f.bug == "keeper-stays" {
		first = 1
	}
	for _, s := range f.board.Teams {
		for _, e := range slices.Concat(s.Lineup, s.Bench)[first:] {
			p := f.players.Get(e)
			p.KeepsLeft = !p.KeepsLeft
			p.Stamina = min(1, p.Stamina+0.2)
		}
	}
}

func (f *football) rain() {
	t := &f.turf
	t.Wind += 0.01*f.NormFloat64() - 0.03*t.Wind
	if f.chance(0.005) || t.Raining && f.chance(0.01) {
		t.Raining = !t.Raining
	}
	if t.Raining {
		t.Wetness = min(1, t.Wetness+f.between(0, 0.012))
		return
	}
	t.Wetness -= f.between(0, 0.003)
	if f.bug != "drier-than-dry" {
		t.Wetness = max(0, t.Wetness)
	}
}

func (f *football) coach() {
	for team := range f.board.Teams {
		s := &f.board.Teams[team]
		other := &f.board.Teams[1-team]
		if f.clock.Tick%15 == 0 {
			for _, e := range s.Lineup[1:5] {
				f.players.Get(e).Marks = f.nearest(other.Lineup[5:], *f.points.Get(e))
			}
		}
		behind := s.Goals < other.Goals
		if behind == s.Pressing || !f.chance(0.03) {
			continue
		}
		s.Pressing = behind
		if f.bug != "shared-formation" {
			s.Formation = slices.Clone(s.Formation)
		}
		push := -7.0
		if behind {
			push = 7
		}
		for i := 1; i < len(s.Formation); i++ {
			s.Formation[i].X += push
		}
	}
}

func (f *football) steer() {
	ball := *f.points.Get(f.ball)
	owner := f.balls.Get(f.ball).Owner
	for team, s := range f.board.Teams {
		chaser := f.nearest(s.Lineup, ball)
		for i, e := range s.Lineup {
			p, at := f.players.Get(e), *f.points.Get(e)
			if p.Posture == grounded {
				*f.strides.Get(e) = stride{}
				continue
			}
			p.Posture = jogging
			to := p.facing(s.Formation[i])
			to.X += 0.3*(ball.X-centreSpot.X) + f.between(-3, 3)
			to.Y += 0.2*(ball.Y-centreSpot.Y) + f.between(-3, 3)
			switch {
			case e == owner:
				to = p.facing(pitchPoint{pitchLength, centreSpot.Y})
			case e == chaser && (f.clock.Phase == inPlay || team == f.clock.Restart):
				to = ball
				if p.Stamina > 0 && f.clock.Phase == inPlay {
					p.Posture = sprinting
				}
			case f.world.Alive(p.Marks):
				mark := f.points.Get(p.Marks)
				to = pitchPoint{(to.X + mark.X) / 2, (to.Y + mark.Y) / 2}
			}
			distance := at.distance(to)
			speed := p.TopSpeed * (0.5 + 0.2*p.Stamina)
			if p.Posture == sprinting {
				speed = p.TopSpeed * 1.2
			}
			*f.strides.Get(e) = stride{}
			if distance > 0 || f.bug == "on-the-ball" {
				share := min(speed, distance) / distance
				*f.strides.Get(e) = stride{(to.X - at.X) * share, (to.Y - at.Y) * share}
			}
		}
	}
}

func (f *football) run() {
	for query := ecs.NewFilter3[pitchPoint, stride, footballer](f.world).Query(); query.Next(); {
		at, v, p := query.Get()
		*at = pitchPoint{at.X + v.X, at.Y + v.Y}.onPitch()
		speed := math.Hypot(v.X, v.Y)
		p.Covered += speed
		if p.Posture != sprinting {
			p.Stamina = min(1, max(0, p.Stamina+0.0006-0.0007*speed))
			continue
		}
		p.Stamina -= 0.005 * speed
		if f.bug != "overtired" {
			p.Stamina = max(0, p.Stamina)
		}
	}
	f.updateZones()
}

func (f *football) updateZones() {
	for query := ecs.NewFilter2[pitchPoint, footballer](f.world).Query(); query.Next(); {
		at, p := query.Get()
		zone := at.zone()
		if zone == p.Zone {
			continue
		}
		rows := zone/zoneColumns - p.Zone/zoneColumns
		if rows*rows <= 1 || f.bug != "left-in-zone" {
			f.zones.Players[p.Zone] = withoutEntity(f.zones.Players[p.Zone], query.Entity())
		}
		f.zones.Players[zone] = append(f.zones.Players[zone], query.Entity())
		p.Zone = zone
	}
}

func (f *football) kick() {
	b := f.balls.Get(f.ball)
	if b.Owner.IsZero() || !f.chance(0.3) {
		return
	}
	p := f.players.Get(b.Owner)
	at := *f.points.Get(b.Owner)
	s := &f.board.Teams[p.Team]
	to := p.facing(pitchPoint{pitchLength, centreSpot.Y})
	speed := 6.5
	miss := 0.15 * f.NormFloat64()
	if at.distance(to) < 30 {
		s.Shots++
		if f.chance(0.25) {
			miss = f.between(-20, 20)
			if f.bug != "degrees" {
				miss *= math.Pi / 180
			}
		}
	} else {
		to = *f.points.Get(pick(f.dice, s.Lineup[4:]))
		speed = min(7, 2+at.distance(to)/7)
		s.Passes++
		if at.distance(to) > 30 {
			b.Climb = f.between(1, 2)
		}
	}
	angle := math.Atan2(to.Y-at.Y, to.X-at.X) + miss
	*f.strides.Get(f.ball) = stride{speed * math.Cos(angle), speed * math.Sin(angle)}
	b.LastTouch = b.Owner
	b.Owner = ecs.Entity{}
}

func (f *football) roll() {
	if f.clock.Phase != inPlay {
		return
	}
	b := f.balls.Get(f.ball)
	at := f.points.Get(f.ball)
	b.Trail = append(b.Trail[max(0, len(b.Trail)-5):], *at)
	v := f.strides.Get(f.ball)
	if !b.Owner.IsZero() {
		carrier := f.points.Get(b.Owner)
		*at = pitchPoint{carrier.X + f.between(-0.4, 0.4), carrier.Y + f.between(-0.4, 0.4)}.onPitch()
		return
	}
	*at = pitchPoint{at.X + v.X, at.Y + v.Y}
	grip := 0.87 + 0.05*f.turf.Wetness
	*v = stride{v.X * grip, v.Y*grip + f.turf.Wind*b.Height}
	if b.Height > 0 || b.Climb != 0 {
		b.Height += b.Climb
		b.Climb -= 0.6
	}
	if b.Height < 0 {
		b.Height = 0
		b.Climb *= 0.4
		if f.turf.Wetness < 0.7 || f.bug != "sinks" {
			b.Climb = -b.Climb
		}
		if math.Abs(b.Climb) < 0.5 {
			b.Climb = 0
		}
	}
}

func (f *football) tackle() {
	b := f.balls.Get(f.ball)
	at := *f.points.Get(f.ball)
	if f.clock.Phase != inPlay || b.Height > 1.5 {
		return
	}
	for _, e := range f.zones.Players[at.zone()] {
		if !f.world.Alive(e) || e == b.Owner || f.points.Get(e).distance(at) > 3 || f.players.Get(e).Posture == grounded {
			continue
		}
		team := f.players.Get(e).Team
		switch {
		case b.Owner.IsZero() && f.chance(0.6):
			if !b.LastTouch.IsZero() && f.players.Get(b.LastTouch).Team == team {
				f.board.Teams[team].Caught++
			}
		case b.Owner.IsZero() || f.players.Get(b.Owner).Team == team:
			continue
		case f.chance(0.25):
			f.foul(e, b.Owner)
			return
		case !f.chance(0.3):
			continue
		}
		*b = matchBall{Owner: e, LastTouch: e, Trail: b.Trail}
		*f.strides.Get(f.ball) = stride{}
		return
	}
}

func (f *football) foul(by, on ecs.Entity) {
	f.clock.Fouls = append(f.clock.Fouls, foulCall{by, on})
	p := f.players.Get(on)
	p.Posture = grounded
	p.Down = 3 + f.IntN(12)
	if !f.chance(0.5) || f.knocks.Has(on) && f.bug != "hurt-twice" {
		return
	}
	k := knock{Left: 40 + f.IntN(80), Slowdown: f.between(0.1, 0.6)}
	p.TopSpeed -= k.Slowdown
	f.knocks.Add(on, &k)
}

func (f *football) judge() {
	for _, call := range f.clock.Fouls {
		offender := f.players.Get(call.By)
		at := *f.points.Get(call.On)
		f.stop(setPiece, 3+f.IntN(3), 1-offender.Team, at)
		if f.knocks.Has(call.On) && f.chance(0.2) {
			f.points.Get(call.On).Y = 0 // carried off for treatment
		}
		inBox := offender.facing(at).X < 25
		if !inBox && !f.chance(0.3) {
			continue
		}
		if inBox && f.bug == "card-for-victim" {
			f.players.Get(call.On).Yellows++
			continue
		}
		offender.Yellows++
		s := &f.board.Teams[offender.Team]
		if offender.Yellows < 2 || len(s.Lineup) <= 8 {
			continue
		}
		s.Lineup = withoutEntity(s.Lineup, call.By)
		if f.bug != "marks-a-ghost" {
			f.unmark(call.By)
		}
		f.leave(call.By)
	}
	f.clock.Fouls = f.clock.Fouls[:0]
}

func (f *football) watchLines() {
	c, at := &f.clock, *f.points.Get(f.ball)
	if c.Phase == underReview && c.Wait == 0 {
		if f.chance(0.7) {
			f.award(1 - c.Restart)
		}
		f.stop(setPiece, 6, c.Restart, centreSpot)
	}
	if c.Phase != inPlay || at == at.onPitch() || !f.balls.Get(f.ball).Owner.IsZero() {
		return
	}
	defenders := 0
	if f.players.Get(f.board.Teams[0].Lineup[1]).facing(at).X > centreSpot.X {
		defenders = 1
	}
	switch {
	case math.Abs(at.Y-centreSpot.Y) > 3.66:
		f.stop(setPiece, 2+f.IntN(3), defenders, at.onPitch())
	case f.chance(0.4):
		if f.bug == "goal-counted-twice" {
			f.award(1 - defenders)
		}
		f.stop(underReview, 8, defenders, at.onPitch())
	default:
		f.award(1 - defenders)
		f.stop(setPiece, 10, defenders, centreSpot)
	}
}

func (f *football) award(team int) {
	f.board.Teams[team].Goals++
	f.board.Scored = team
	f.board.GoalAt = f.clock.Tick
	scorer := f.balls.Get(f.ball).LastTouch
	if !scorer.IsZero() {
		f.board.Scorers[f.players.Get(scorer).Number]++
	}
}

func (f *football) treat() {
	for _, e := range f.fielded() {
		p := f.players.Get(e)
		if p.Down > 0 {
			p.Down--
			if p.Down == 0 && (f.clock.Phase == inPlay || f.bug != "stays-down") {
				p.Posture = jogging
			}
		}
		if !f.knocks.Has(e) {
			continue
		}
		k := f.knocks.Get(e)
		k.Left--
		if k.Left > 0 {
			continue
		}
		if k.Slowdown < 0.4 || f.bug != "limps-on" {
			p.TopSpeed += k.Slowdown
		}
		f.knocks.Remove(e)
	}
}

func (f *football) substitute() {
	if f.clock.Phase == inPlay || f.clock.Phase == underReview {
		return
	}
	for team := range f.board.Teams {
		s := &f.board.Teams[team]
		slot := f.IntN(len(s.Lineup))
		off := s.Lineup[slot]
		hurt := f.knocks.Has(off)
		if len(s.Bench) == 0 || !hurt && f.players.Get(off).Stamina > 0.3 || !f.chance(0.3) {
			continue
		}
		on := s.Bench[0]
		if !hurt || f.bug != "still-benched" {
			s.Bench = s.Bench[1:]
		}
		s.Lineup[slot] = on
		f.unmark(off)
		f.leave(off)
		f.enter(on, pitchPoint{centreSpot.X, 0})
	}
}

func (f *football) cheer() {
	kiosks := arkEntities[kiosk](f.world)
	for query := ecs.NewFilter1[fan](f.world).Query(); query.Next(); {
		v := query.Get()
		joy := int(v.Joy) + f.IntN(3) - 1
		switch {
		case f.board.GoalAt == f.clock.Tick && v.Team == f.board.Scored:
			joy += 50 + f.IntN(30)
		case f.board.GoalAt == f.clock.Tick:
			joy -= 30
		case f.chance(0.1):
			joy -= joy / 30
		}
		if f.bug != "cheer-wraps" {
			joy = min(joy, math.MaxInt8)
		}
		v.Joy = int8(max(joy, math.MinInt8))
		v.Thirst = min(1, v.Thirst+float32(f.between(0, 0.004)))
		switch {
		case v.State == fanQueueing:
		case v.Thirst > 0.8 && v.Coins >= 12 && (f.chance(0.02) || f.clock.Phase == interval && f.chance(0.3)):
			v.State = fanQueueing
			v.Patience = 8 + f.IntN(12)
			k := f.kiosks.Get(pick(f.dice, kiosks))
			k.Queue = append(k.Queue, query.Entity())
		case v.Joy > 40 && f.chance(0.1):
			v.State = fanSinging
		case f.chance(0.05):
			v.State = fanSeated
		}
	}
}

func (f *football) serve() {
	for query := ecs.NewFilter1[kiosk](f.world).Query(); query.Next(); {
		k := query.Get()
		if k.Stock == 0 && f.chance(0.05) {
			k.Stock = 40
		}
		if len(k.Queue) > 0 && k.Stock > 0 && f.chance(0.25) {
			v := f.fans.Get(k.Queue[0])
			k.Queue = k.Queue[1:]
			round := uint16(1 + f.IntN(3))
			if f.bug != "round-of-drinks" {
				round = min(round, k.Stock)
			}
			k.Stock -= round
			k.Till += 4 * int(round)
			v.Coins -= 4 * int(round)
			v.Thirst = 0
			v.State = fanSeated
		}
		for i := 0; i < len(k.Queue); i++ {
			v := f.fans.Get(k.Queue[i])
			v.Patience--
			if v.Patience > 0 {
				continue
			}
			v.State = fanSeated
			k.Queue = slices.Delete(k.Queue, i, i+1)
			if f.bug != "queue-skips" {
				i--
			}
		}
	}
}

func (f *football) scatter() {
	for query := ecs.NewFilter1[confetti](f.world).Query(); query.Next(); {
		c := query.Get()
		if !c.Flying {
			continue
		}
		c.Fall += 0.02
		c.Height = max(0, c.Height-c.Fall)
		c.X += float32(f.turf.Wind + f.between(-0.2, 0.2))
		if c.Height == 0 {
			c.Flying = false
			f.bin.Free = append(f.bin.Free, query.Entity())
		}
	}
	if f.board.GoalAt != f.clock.Tick {
		return
	}
	for range 12 + f.IntN(12) {
		if len(f.bin.Free) == 0 {
			f.bin.Free = append(f.bin.Free, f.confetti.NewEntity(&confetti{}))
		}
		c := f.confetti.Get(f.bin.Free[0])
		f.bin.Free = f.bin.Free[1:]
		c.Flying = true
		c.X = float32(f.between(0, pitchLength))
		c.Height = float32(f.between(8, 20))
		if f.bug != "old-confetti" {
			c.Fall = 0
		}
	}
}

func (f *football) count() {
	owner := f.balls.Get(f.ball).Owner
	for team := range f.board.Teams {
		s := &f.board.Teams[team]
		if !owner.IsZero() {
			s.Possession *= 0.98
			if f.players.Get(owner).Team == team {
				s.Possession += 0.02
			}
		}
		passes := s.Passes
		if f.clock.Tick > halfTime && f.bug == "wrong-team-passes" {
			passes = f.board.Teams[1-team].Passes
		}
		if f.clock.Tick%20 == 0 && passes > 0 {
			s.Accuracy = float64(s.Caught) / float64(passes)
		}
	}
}
