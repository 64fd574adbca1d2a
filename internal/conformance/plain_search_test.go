package conformance

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// sight is what a search sees of one actor. If the actor is new, was is zero and old is false.
type sight struct {
	is, was     actor
	old         bool
	now, before *scene
}

func (v sight) moved() float64 {
	return math.Hypot(v.is.position.X-v.was.position.X, v.is.position.Y-v.was.position.Y)
}

func (v sight) bothNamed() bool { return v.is.nickname != nil && v.was.nickname != nil }
func (v sight) bothRich() bool  { return v.is.purse != nil && v.was.purse != nil }

func (v sight) anyCoin(test func(float64) bool) bool {
	return v.is.purse != nil && slices.ContainsFunc(v.is.purse.Coins, func(coin int32) bool { return test(float64(coin)) })
}

func hasChanged[T any](was, is *T) bool {
	return was != nil && is != nil && was != is && !reflect.DeepEqual(was, is)
}

func isOverkill(a actor) bool { return a.health != nil && a.health.Current < 0 }

// plainSearch is a search, and its meaning on full copies.
type plainSearch struct {
	where string
	holds func(sight) bool
}

var plainSearches = []plainSearch{
	{"Health.Current < 0", func(v sight) bool { return isOverkill(v.is) }},
	{"Position.X > 20", func(v sight) bool { return v.is.position.X > 20 }},
	{"has(Hit)", func(v sight) bool { return v.is.hit }},
	{"has(Enemy) && !has(Identity)", func(v sight) bool { return v.is.enemy && v.is.identity == nil }},
	{"has(Position)", func(sight) bool { return true }},
	{"nan(Chain)", func(v sight) bool { return v.is.chain != nil && slices.Contains(v.is.chain[:], math.Inf(1)) }},
	{chainEnd + " == 9", func(v sight) bool { return v.is.chain != nil && v.is.chain[20] == 9 }},
	{"count(Enemy) == 2", func(v sight) bool { return v.now.enemies() == 2 }},

	{"changed(Chain)", func(v sight) bool { return hasChanged(v.was.chain, v.is.chain) }},
	{chainEnd + " > prev(" + chainEnd + ")", func(v sight) bool {
		return v.is.chain != nil && v.was.chain != nil && v.is.chain[20] > v.was.chain[20]
	}},
	{"changed(Identity)", func(v sight) bool { return hasChanged(v.was.identity, v.is.identity) }},
	{"added(Identity) && !added(Position)", func(v sight) bool { return v.old && v.is.identity != nil && v.was.identity == nil }},
	{"removed(Identity)", func(v sight) bool { return v.is.identity == nil && v.was.identity != nil }},
	{"added(Hit)", func(v sight) bool { return v.is.hit && !v.was.hit }},
	{"len(Position - prev(Position)) > 10", func(v sight) bool { return v.old && v.moved() > 10 }},
	{"len(2*(prev(Position) - Position) / 4) > 1", func(v sight) bool { return v.old && v.moved() > 2 }},
	{"Position != prev(Position)", func(v sight) bool { return v.old && v.moved() > 0 }},
	{"!changed(Position)", func(v sight) bool { return !v.old || v.moved() == 0 }},
	{"prev(Position).X > Position.X", func(v sight) bool { return v.old && v.was.position.X > v.is.position.X }},
	{"prev(Health.Current) < 0", func(v sight) bool { return isOverkill(v.was) }},
	{"prev(Health.Current / Health.Max) >= 2", func(v sight) bool { return v.was.health != nil && v.was.health.Current >= 20 }},
	{"Health.Current < 0 && !prev(Health.Current < 0)", func(v sight) bool { return isOverkill(v.is) && !isOverkill(v.was) }},
	{"changed(Health)", func(v sight) bool { return hasChanged(v.was.health, v.is.health) }},
	{"added(Enemy)", func(v sight) bool { return v.is.enemy && !v.was.enemy }},
	{"added(Position)", func(v sight) bool { return !v.old }},
	{"removed(Enemy) || removed(Health)", func(v sight) bool {
		return v.was.enemy && !v.is.enemy || v.was.health != nil && v.is.health == nil
	}},
	{"changed(has(Enemy))", func(v sight) bool { return v.old && v.is.enemy != v.was.enemy }},
	{"changed(Nickname)", func(v sight) bool { return hasChanged(v.was.nickname, v.is.nickname) }},
	{"prev(Nickname.Text) == Nickname.Text", func(v sight) bool { return v.bothNamed() && *v.is.nickname == *v.was.nickname }},
	{`"Bob" == prev(Nickname.Text)`, func(v sight) bool { return v.was.nickname != nil && v.was.nickname.Text == "Bob" }},
	{"changed(Purse)", func(v sight) bool { return hasChanged(v.was.purse, v.is.purse) }},
	{"len(Purse.Coins) > prev(len(Purse.Coins))", func(v sight) bool {
		return v.bothRich() && len(v.is.purse.Coins) > len(v.was.purse.Coins)
	}},
	{"prev(Purse.Best) != 1", func(v sight) bool { return v.was.best() >= 0 && v.was.best() != 1 }},
	{"any(Purse.Coins, it == 99) && changed(Position)", func(v sight) bool {
		return v.old && v.moved() > 0 && v.anyCoin(func(coin float64) bool { return coin == 99 })
	}},
	{"any(Purse.Coins, it < prev(Position.X))", func(v sight) bool {
		return v.old && v.anyCoin(func(coin float64) bool { return coin < v.was.position.X })
	}},
	{"added(Enemy) && count(!has(Enemy)) < count()", func(v sight) bool { return v.is.enemy && !v.was.enemy }},
	{"Season.Day > prev(Season.Day) + 1", func(v sight) bool { return v.now.day > v.before.day+1 }},
	{"count(Enemy) < prev(count(Enemy))", func(v sight) bool { return v.now.enemies() < v.before.enemies() }},
}

var (
	looksBack = regexp.MustCompile(`prev|changed|added|removed`).MatchString
	isOfWorld = regexp.MustCompile(`^\(?(count|Season)`).MatchString
)

// onDay narrows a search to one day, so that it may first match late in a story.
func (p plainSearch) onDay(day int) plainSearch {
	return plainSearch{
		where: fmt.Sprintf("(%s) && Season.Day == %d", p.where, day),
		holds: func(v sight) bool { return v.now.day == day && p.holds(v) },
	}
}

// matcher runs a plain search on scenes. For a search of the world as a whole, the one match is a nil actor.
type matcher struct {
	plainSearch
	naming
	looksBack, ofWorld bool
}

func newMatcher(p plainSearch, n naming) matcher {
	return matcher{p, n, looksBack(p.where), isOfWorld(p.where)}
}

func (p matcher) canSearch(m *moment) bool { return !p.looksBack || m.previousTick != nil }

func (p matcher) holdsFor(a *actor, now, previousTick *moment) bool {
	v := sight{now: now.scene}
	if previousTick != nil {
		v.before = previousTick.scene
	} else if p.looksBack {
		return false
	}
	if a == nil {
		return p.holds(v)
	}
	v.is = *a
	if p.looksBack {
		if was := p.earlier(a, v.before); was != nil {
			v.was = *was
			v.old = true
		}
	}
	return p.holds(v)
}

func (p matcher) matches(m *moment) []*actor {
	if p.ofWorld && p.holdsFor(nil, m, m.previousTick) {
		return []*actor{nil}
	}
	var matches []*actor
	for i := range m.cast {
		if !p.ofWorld && p.holdsFor(&m.cast[i], m, m.previousTick) {
			matches = append(matches, &m.cast[i])
		}
	}
	return matches
}

// began returns the moment at which a match began, and from which it went on matching. It returns nil if the match
// was there when the tick began, or if the world has no earlier moment that could tell.
func (p matcher) began(a *actor, at *moment) *moment {
	for m := at; ; m = m.before {
		if m.before == nil && m.afterReset && m.system != "" {
			return m // that system made the new world
		}
		if m.before == nil {
			break
		}
		if a != nil {
			a = p.earlier(a, m.before.scene)
			if a == nil {
				return m
			}
		}
		if !p.holdsFor(a, m.before, at.previousTick) {
			return m
		}
		if m.startsTick() {
			break
		}
	}
	return nil
}

// requireFind holds Find to the model, on a debugger that stands at a moment.
func (p matcher) requireFind(t *testing.T, d *debugcore.Debugger, m *moment) {
	t.Helper()
	found, err := d.Find(p.where, math.MaxInt32)
	require.NoError(t, err)
	matches := p.matches(m)
	require.Equal(t, len(matches), found.Matched, "%s at %v", p.where, m)
	require.Equal(t, p.canSearch(m), found.LeftOut == "", "%s at %v: %s", p.where, m, found.LeftOut)
	if p.ofWorld {
		return
	}
	want, got := map[handle]bool{}, map[handle]bool{}
	for i, a := range matches {
		want[a.handle] = true
		got[handleOf(found.Entities[i])] = true
	}
	require.Equal(t, want, got, "%s at %v", p.where, m)
}

// requireOffenders checks that the offenders are ten different matches, or all, and returns their actors.
func (p matcher) requireOffenders(t *testing.T, offenders []debugcore.Offender, m *moment) []*actor {
	t.Helper()
	matches := p.matches(m)
	if p.ofWorld {
		require.Empty(t, offenders)
		return matches
	}
	require.Len(t, offenders, min(len(matches), 10))
	var actors []*actor
	for _, offender := range offenders {
		a := m.byHandle[handleOf(offender.Entity)]
		require.True(t, slices.Contains(matches, a) && !slices.Contains(actors, a), "%s at %v: %v", p.where, m, offender)
		actors = append(actors, a)
	}
	return actors
}

// requireLowestUIDs checks that the offenders are the first matches by UID, and are called by it.
func (p matcher) requireLowestUIDs(t *testing.T, offenders []debugcore.Offender, m *moment) {
	t.Helper()
	matches := p.matches(m)
	slices.SortFunc(matches, func(a, b *actor) int { return cmp.Compare(p.label(a).number, p.label(b).number) })
	for i, offender := range offenders {
		require.Equal(t, p.label(m.byHandle[handleOf(offender.Entity)]), labelOf(offender.Entity), "%s at %v", p.where, m)
		require.Equal(t, p.label(matches[i]).number, labelOf(offender.Entity).number, "%s at %v", p.where, m)
	}
}

// systemsOf returns the system of each offender, or for a search of the world as a whole the only one.
func systemsOf(offenders []debugcore.Offender, earliest string) []string {
	if len(offenders) == 0 {
		return []string{earliest}
	}
	var systems []string
	for _, offender := range offenders {
		systems = append(systems, offender.System)
	}
	return systems
}

// blamed returns the system of each of the moments at which some matches began, and the earliest that is known.
func blamed(onsets []*moment, at *moment) (systems []string, earliest string) {
	for _, m := range onsets {
		system := ""
		if m != nil {
			system = m.system
		}
		systems = append(systems, system)
	}
	for m := at; m != nil; m = m.before {
		if slices.Contains(onsets, m) {
			earliest = cmp.Or(m.system, earliest)
		}
	}
	return systems, earliest
}
