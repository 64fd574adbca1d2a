package conformance

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// glitch is a random source that gets one draw wrong. What follows from that may spread or heal.
type glitch struct {
	rand.Source
	in int // draws
}

func (g *glitch) Uint64() uint64 {
	if g.in--; g.in == 0 {
		return ^g.Source.Uint64()
	}
	return g.Source.Uint64()
}

// differences lists "UID Component" for all that two scenes differ in, in the order of a diff.
func (sc *scene) differences(other *scene) (lines []string) {
	if sc.day != other.day {
		lines = append(lines, "resource Season")
	}
	all := maps.Clone(sc.actors)
	maps.Copy(all, other.actors)
	for _, uid := range slices.Sorted(maps.Keys(all)) {
		a, inA := sc.actors[uid]
		b, inB := other.actors[uid]
		if inA != inB {
			lines = append(lines, fmt.Sprint(uid, map[bool]string{true: " only_a", false: " only_b"}[inA]))
			continue
		}
		for i, values := range [][2]any{{a.enemy, b.enemy}, {a.health, b.health}, {a.nickname, b.nickname}, {a.position, b.position}, {a.purse, b.purse}} {
			if !reflect.DeepEqual(values[0], values[1]) {
				lines = append(lines, fmt.Sprint(uid, " ", []string{"Enemy", "Health", "Nickname", "Position", "Purse"}[i]))
			}
		}
	}
	return lines
}

func TestWhereRunsPartAgreesWithFullCopies(t *testing.T) {
	const ticks = 14
	seeds, parted, healed := 80, 0, 0
	if testing.Short() {
		seeds = 24
	}
	for seed := range seeds {
		actors := []int{3, 3, 12, 60}[seed/4%4]
		if seed == 79 {
			actors = 5000
		}
		var stories [2]*story
		var runs [2]*record.Recording
		for side := range stories {
			s := newStory(backends[seed>>side&1].new(), uint64(seed), actors)
			d := attach(t, s.w, debugcore.WithUID("Identity.ID"))
			path := filepath.Join(t.TempDir(), "run.mdrec")
			rec, err := record.Start(d, record.Options{EachSystem: true})
			require.NoError(t, err)
			s.play(d, 1)
			s.Rand = rand.New(&glitch{rand.NewPCG(uint64(seed), 1), side * (1 + seed*7%(20+actors))})
			for tick := int64(2); tick <= ticks; tick++ {
				s.play(d, tick)
			}
			if stories[side], runs[side] = s, rec.Recording; seed%3 == side {
				require.NoError(t, rec.Save(path))
				runs[side], err = record.Open(path)
				require.NoError(t, err)
			}
			defer rec.Close()
			defer runs[side].Close()
		}
		result, err := record.Diff(t.Context(), runs[0], runs[1], record.DiffOptions{Limit: math.MaxInt32})
		require.NoError(t, err)
		if checkParting(t, stories[0], stories[1], result) {
			if parted++; slices.ContainsFunc(result.Parting.Spread, func(s record.Spread) bool { return s.Entities+len(s.Resources) == 0 }) {
				healed++
			}
		}
	}
	require.Greater(t, parted, seeds/4)
	require.Positive(t, healed)
}

// checkParting reports whether the runs part.
func checkParting(t *testing.T, a, b *story, result record.DiffResult) bool {
	at := 0
	for at < len(a.scenes) && (!a.scenes[at].endOfTick || a.scenes[at].differences(&b.scenes[at]) == nil) {
		at++
	}
	require.Equal(t, at/len(storySystems), result.Equal, result)
	if at == len(a.scenes) {
		require.Nil(t, result.Parting)
		return false
	}
	for a.scenes[at-1].differences(&b.scenes[at-1]) != nil {
		at--
	}
	p := result.Parting
	require.Equal(t, a.scenes[at].tick, p.Tick, result)
	require.Equal(t, a.scenes[at].system, p.System, result)

	var lines []string
	for _, d := range p.Differences {
		switch uid, _ := d.UID.Int64(); {
		case d.Resource:
			lines = append(lines, "resource "+d.Component)
			require.Equal(t, fmt.Sprint(a.scenes[at].day, b.scenes[at].day), d.A+" "+d.B)
		case d.Component == "":
			lines = append(lines, fmt.Sprint(uid, map[string]string{"present": " only_a", "absent": " only_b"}[d.A]))
		default:
			lines = append(lines, fmt.Sprint(uid, " ", d.Component))
			if want, plain := a.scenes[at].actors[int32(uid)].fields()[d.Component+"."+d.Field]; plain {
				require.Equal(t, want+" "+b.scenes[at].actors[int32(uid)].fields()[d.Component+"."+d.Field], d.A+" "+d.B)
			}
		}
	}
	require.Equal(t, a.scenes[at].differences(&b.scenes[at]), slices.Compact(lines), result)

	require.Equal(t, p.Tick, p.Spread[0].Tick)
	require.Equal(t, a.scenes[len(a.scenes)-1].tick, p.Spread[len(p.Spread)-1].Tick)
	for _, spread := range p.Spread {
		want, entities := map[string]int{}, map[string]bool{}
		for _, line := range a.endOf(spread.Tick).differences(b.endOf(spread.Tick)) {
			var owner, what string
			_, err := fmt.Sscan(line, &owner, &what)
			require.NoError(t, err)
			if want[what]++; owner != "resource" {
				entities[owner] = true
			}
		}
		got := map[string]int{"only_a": spread.OnlyA, "only_b": spread.OnlyB, "Season": len(spread.Resources)}
		for _, c := range spread.Components {
			got[c.Name] = c.Entities
		}
		maps.DeleteFunc(got, func(_ string, n int) bool { return n == 0 })
		require.Equal(t, want, got, result)
		require.Len(t, entities, spread.Entities)
	}
	return true
}
