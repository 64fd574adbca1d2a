package conformance

import (
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// moment is what a search sees of one actor. If it is new, was is zero and old is false.
type moment struct {
	is, was                actor
	old                    bool
	day, dayBefore         int
	enemies, enemiesBefore int
}

func (m moment) bothHealthy() bool { return m.is.health != nil && m.was.health != nil }
func (m moment) bothNamed() bool   { return m.is.nickname != nil && m.was.nickname != nil }
func (m moment) bothRich() bool    { return m.is.purse != nil && m.was.purse != nil }

func (m moment) moved() float64 {
	return math.Hypot(m.is.position.X-m.was.position.X, m.is.position.Y-m.was.position.Y)
}

func (m moment) anyCoin(test func(float64) bool) bool {
	return m.is.purse != nil && slices.ContainsFunc(m.is.purse.Coins, func(coin int32) bool { return test(float64(coin)) })
}

// plainSearches defines each search on full copies. All of them look back.
var plainSearches = map[string]func(m moment) bool{
	"len(Position - prev(Position)) > 10":        func(m moment) bool { return m.old && m.moved() > 10 },
	"len(2*(prev(Position) - Position) / 4) > 1": func(m moment) bool { return m.old && m.moved() > 2 },
	"Position != prev(Position)":                 func(m moment) bool { return m.old && m.moved() > 0 },
	"!changed(Position)":                         func(m moment) bool { return !m.old || m.moved() == 0 },
	"prev(Position).X > Position.X":              func(m moment) bool { return m.old && m.was.position.X > m.is.position.X },
	"prev(Health.Current) < 0":                   func(m moment) bool { return m.was.health != nil && m.was.health.Current < 0 },
	"prev(Health.Current / Health.Max) >= 2":     func(m moment) bool { return m.was.health != nil && m.was.health.Current >= 20 },
	"Health.Current < 0 && !prev(Health.Current < 0)": func(m moment) bool {
		return m.is.health != nil && m.is.health.Current < 0 && (m.was.health == nil || m.was.health.Current >= 0)
	},
	"changed(Health)":                           func(m moment) bool { return m.bothHealthy() && *m.is.health != *m.was.health },
	"added(Enemy)":                              func(m moment) bool { return m.is.enemy && !m.was.enemy },
	"added(Position)":                           func(m moment) bool { return !m.old },
	"removed(Enemy) || removed(Health)":         func(m moment) bool { return m.was.enemy && !m.is.enemy || m.was.health != nil && m.is.health == nil },
	"changed(has(Enemy))":                       func(m moment) bool { return m.old && m.is.enemy != m.was.enemy },
	"changed(Nickname)":                         func(m moment) bool { return m.bothNamed() && *m.is.nickname != *m.was.nickname },
	"prev(Nickname.Text) == Nickname.Text":      func(m moment) bool { return m.bothNamed() && *m.is.nickname == *m.was.nickname },
	`"Bob" == prev(Nickname.Text)`:              func(m moment) bool { return m.was.nickname != nil && m.was.nickname.Text == "Bob" },
	"changed(Purse)":                            func(m moment) bool { return m.bothRich() && !reflect.DeepEqual(m.is.purse, m.was.purse) },
	"len(Purse.Coins) > prev(len(Purse.Coins))": func(m moment) bool { return m.bothRich() && len(m.is.purse.Coins) > len(m.was.purse.Coins) },
	"prev(Purse.Best) != 1":                     func(m moment) bool { return m.was.purse != nil && m.was.purse.Best != nil && *m.was.purse.Best != 1 },
	"any(Purse.Coins, it == 99) && changed(Position)": func(m moment) bool {
		return m.old && m.moved() > 0 && m.anyCoin(func(c float64) bool { return c == 99 })
	},
	"any(Purse.Coins, it < prev(Position.X))":      func(m moment) bool { return m.old && m.anyCoin(func(c float64) bool { return c < m.was.position.X }) },
	"Season.Day > prev(Season.Day) + 1":            func(m moment) bool { return m.day > m.dayBefore+1 },
	"count(Enemy) < prev(count(Enemy))":            func(m moment) bool { return m.enemies < m.enemiesBefore },
	"added(Enemy) && count(!has(Enemy)) < count()": func(m moment) bool { return m.is.enemy && !m.was.enemy },
}

// matches returns the UIDs that match in a scene, in order.
func (s *story) matches(where string, now *scene) (uids []string) {
	before, isEnemy := s.endOf(now.tick-1), func(a actor) bool { return a.enemy }
	m := moment{day: now.day, dayBefore: before.day, enemies: now.count(isEnemy), enemiesBefore: before.count(isEnemy)}
	for _, uid := range slices.Sorted(maps.Keys(now.actors)) {
		m.is = now.actors[uid]
		if m.was, m.old = before.actors[uid]; plainSearches[where](m) {
			uids = append(uids, fmt.Sprint(uid))
		}
	}
	if len(uids) > 0 && (strings.HasPrefix(where, "Season") || strings.HasPrefix(where, "count")) {
		return []string{"world"}
	}
	return uids
}

// onset returns the first tick from 2 on that matches, how many do, and who is to blame for the first.
func (s *story) onset(where string) (tick int64, matched int, systems []string) {
	for tick = 2; int(tick)*len(storySystems) <= len(s.scenes); tick++ {
		uids := s.matches(where, s.endOf(tick))
		for _, uid := range uids[:min(len(uids), 10)] {
			at := int(tick)*len(storySystems) - 1
			for s.scenes[at-1].tick == tick && slices.Contains(s.matches(where, &s.scenes[at-1]), uid) {
				at--
			}
			start := s.scenes[at-1]
			if start.tick = tick; start.endOfTick && slices.Contains(s.matches(where, &start), uid) {
				systems = append(systems, uid+" ") // by its previous values alone
			} else {
				systems = append(systems, uid+" "+s.scenes[at].system)
			}
		}
		if len(uids) > 0 {
			return tick, len(uids), systems
		}
	}
	return 0, 0, nil
}

func found(t *testing.T, d *debugcore.Debugger, where string) (uids []string) {
	t.Helper()
	matches, err := d.Find(where, math.MaxInt32)
	require.NoError(t, err)
	require.Empty(t, matches.LeftOut)
	if matches.OfWorld && matches.Matched == 1 {
		return []string{"world"}
	}
	for _, e := range matches.Entities {
		uids = append(uids, e.UID.String())
	}
	return uids
}

func blamed(offenders []debugcore.Offender, values []debugcore.Value, system string) (systems []string) {
	if len(values) > 0 {
		return []string{"world " + system}
	}
	for _, o := range offenders {
		systems = append(systems, o.Entity.UID.String()+" "+o.System)
	}
	return systems
}

func TestQuestionsAboutThePastAgreeWithFullCopies(t *testing.T) {
	sizes := []int{6, 70, 300, 6000}
	if testing.Short() {
		sizes = sizes[1:2]
	}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for seed, actors := range sizes {
			t.Run(fmt.Sprint("actors=", actors), func(t *testing.T) { askStory(t, newStory(newWorld(), uint64(seed), actors)) })
		}
	})
}

func askStory(t *testing.T, s *story) {
	ticks, searches := int64(30), slices.Sorted(maps.Keys(plainSearches))
	if len(s.now) > 1000 {
		ticks = 4
	}
	options := debugcore.Options(byIdentity, debugcore.WithComponents(Enemy{}, Nickname{}, Purse{}), debugcore.WithWorkers(1+len(s.now)%3+len(s.now)/1000%2))
	d, path := attach(t, s.w, options), filepath.Join(t.TempDir(), "story.mdrec")
	rec, err := record.Start(d, record.Options{EachSystem: true, Path: path, Log: io.Discard})
	require.NoError(t, err)
	defer rec.Close()

	s.play(d, 1)
	s.Shuffle(len(searches), func(i, j int) { searches[i], searches[j] = searches[j], searches[i] })
	live := searches[:16]
	for _, where := range searches {
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: where, EachSystem: true}))
	}
	for _, where := range live {
		matches, err := d.Find(where, 1)
		require.NoError(t, err)
		require.Zero(t, matches.Matched)
		require.Contains(t, matches.LeftOut, "no previous tick")
	}
	for tick := int64(2); tick <= ticks; tick++ {
		s.play(d, tick)
		for _, where := range live {
			require.Equal(t, s.matches(where, s.endOf(tick)), found(t, d, where), "tick %d: %s", tick, where)
		}
	}
	for _, wire := range d.Tripwires() {
		tick, matched, systems := s.onset(wire.Where)
		if require.Empty(t, wire.Fault); matched == 0 {
			require.Nil(t, wire.Trip, wire.Where)
			continue
		}
		require.NotNil(t, wire.Trip, wire.Where)
		require.Equal(t, []any{tick, matched}, []any{wire.Trip.Tick, wire.Trip.Matched}, wire.Where)
		if matched < 1000 {
			require.Equal(t, systems, blamed(wire.Trip.Offenders, wire.Trip.Values, wire.Trip.System), wire.Where)
		}
	}

	ask := func(r *record.Recording) {
		askSearches(t, s, r, searches)
		askHistories(t, s, r)
		askSystems(t, s, r)
		askSeries(t, s, r)
	}
	ask(rec.Recording)
	require.NoError(t, rec.Close())
	r, err := record.Open(path)
	require.NoError(t, err)
	defer r.Close()
	ask(r)
}

func askSearches(t *testing.T, s *story, r *record.Recording, searches []string) {
	_, last := r.Ticks()
	for _, where := range searches {
		tick := 2 + s.Int64N(last-1)
		past, err := r.At(tick)
		require.NoError(t, err)
		for range 2 {
			require.Equal(t, s.matches(where, s.endOf(tick)), found(t, past, where), "tick %d: %s", tick, where)
		}

		steps := r.SystemsIn(tick)
		back := s.IntN(len(storySystems) - 1)
		within, err := r.AfterSystem(tick, len(steps)-1-back)
		require.NoError(t, err)
		then := &s.scenes[int(tick)*len(storySystems)-1-back]
		require.Equal(t, []any{tick, then.system}, []any{within.TickNumber(), steps[len(steps)-1-back]})
		require.Equal(t, s.matches(where, then), found(t, within, where), "tick %d after %s: %s", tick, then.system, where)

		tick, matched, systems := s.onset(where)
		onset, err := r.First(t.Context(), where)
		require.NoError(t, err)
		require.Equal(t, []any{int64(2), tick, matched > 0, false}, []any{onset.From, onset.Tick, onset.Found, onset.Earlier}, where)
		require.Equal(t, matched, onset.Matched, where)
		require.Equal(t, systems, blamed(onset.Offenders, onset.Values, onset.System), where)
	}
}

// history is that of an actor's plain fields.
func (s *story) history(uid int32) (lines []string) {
	var before map[string]string
	for i, sc := range s.scenes {
		a, alive := sc.actors[uid]
		switch at := fmt.Sprint(sc.tick, " ", sc.system, " "); {
		case !alive && before != nil:
			return append(lines, at+"removed")
		case !alive:
			continue
		case before == nil && i == 0:
			lines = append(lines, "existed")
		case before == nil:
			lines = append(lines, at+"created")
		default:
			for _, field := range []string{"Enemy", "Health", "Health.Current", "Position.X", "Position.Y"} {
				if old, now := before[field], a.fields()[field]; old != now && old != "" && now != "" {
					lines = append(lines, at+field+" "+old+" "+now)
				}
			}
		}
		before = a.fields()
	}
	return lines
}

func askHistories(t *testing.T, s *story, r *record.Recording) {
	for range 12 {
		uid := 1 + s.Int32N(s.lastUID)
		history, err := r.History(t.Context(), fmt.Sprint("#", uid), "Position", "Health.Current", "Enemy")
		want := s.history(uid)
		if len(want) == 0 { // it came and went within one system
			require.ErrorIs(t, err, debugcore.ErrGone)
			continue
		}
		require.NoError(t, err)
		var lines []string
		for _, c := range history.Changes {
			line := fmt.Sprint(c.Tick, " ", c.System, " ")
			switch {
			case c.Event == record.Existed:
				line = "existed"
			case c.Event != record.Changed:
				line += string(c.Event)
			case c.Field == "Health" && c.Old == "absent":
				line += "Health absent present"
			case c.Field == "Health":
				line += "Health present " + c.New
			default:
				line += c.Field + " " + c.Old + " " + c.New
			}
			lines = append(lines, line)
		}
		require.Equal(t, want, slices.Compact(lines), "#%d", uid)
	}

	var want, got []string
	for i, sc := range s.scenes[1:] {
		if before := s.scenes[i].day; before != sc.day {
			want = append(want, fmt.Sprintln(sc.tick, sc.system, "Season.Day", before, sc.day))
		}
	}
	history, err := r.History(t.Context(), "season", "day")
	require.NoError(t, err)
	for _, c := range history.Changes[1:] {
		got = append(got, fmt.Sprintln(c.Tick, c.System, c.Field, c.Old, c.New))
	}
	require.Equal(t, want, got)
}

func askSystems(t *testing.T, s *story, r *record.Recording) {
	want := map[string][3]int64{}
	for i, sc := range s.scenes[1:] {
		before, did := s.scenes[i].actors, want[sc.system]
		for uid, a := range sc.actors {
			if was, old := before[uid]; !old {
				did[0]++
			} else if !reflect.DeepEqual(was, a) {
				did[2]++
			}
		}
		for uid := range before {
			if _, alive := sc.actors[uid]; !alive {
				did[1]++
			}
		}
		want[sc.system] = did
	}
	systems, err := r.Systems(t.Context())
	require.NoError(t, err)
	got, share := map[string][3]int64{debugcore.OutsideSystems: {}}, 0.0
	for _, system := range systems.List {
		got[system.Name], share = [3]int64{system.Created, system.Removed, system.Changed}, share+system.Share
		if system.Name != debugcore.OutsideSystems {
			require.Len(t, s.scenes, system.Ticks*len(storySystems))
		}
	}
	require.Equal(t, want, got)
	require.InDelta(t, 1, share, 1e-9)
}

func askSeries(t *testing.T, s *story, r *record.Recording) {
	_, last := r.Ticks()
	uid := slices.Max(slices.Collect(maps.Keys(s.endOf(3).actors)))
	series, err := r.Between(2, last+5).Series(t.Context(),
		"count(added(Enemy))", "Season.Day", fmt.Sprintf("#%d Position.X", uid), "Health.Current where !has(Enemy)", "max(Health.Current) where !has(Enemy)")
	require.NoError(t, err)
	require.Len(t, series.Ticks, int(last)-1)
	for i, tick := range series.Ticks {
		sc, nan := s.endOf(tick), math.NaN()
		want := []float64{float64(len(s.matches("added(Enemy)", sc))), float64(sc.day), nan, nan, nan, nan}
		if a, alive := sc.actors[uid]; alive {
			want[2] = a.position.X
		}
		var healths []float64
		sum := 0.0
		for _, a := range sc.actors {
			if a.health != nil && !a.enemy {
				healths, sum = append(healths, float64(a.health.Current)), sum+float64(a.health.Current)
			}
		}
		if len(healths) > 0 {
			want[3], want[4], want[5] = slices.Min(healths), sum/float64(len(healths)), slices.Max(healths)
		}
		var got []float64
		for _, line := range series.Lines {
			got = append(got, line.Values[i])
		}
		require.Equal(t, fmt.Sprint(append(want, want[5])), fmt.Sprint(got), "tick %d", tick)
	}
}
