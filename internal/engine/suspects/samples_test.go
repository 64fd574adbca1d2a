package suspects_test

import (
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/record"
)

type Lamp struct {
	IsLit bool
	Wick  int
	Oil   float64
}

// huntAmongLamps gives a system some lamps, and returns the text of the suspects.
func huntAmongLamps(t *testing.T, count int, run func(*abbey, []*Lamp)) string {
	t.Helper()
	a := newAbbey(t, 1, eachSystem)
	var lamps []*Lamp
	ark.NewMap1[Lamp](a.World).NewBatchFn(count, func(_ ark.Entity, lamp *Lamp) {
		lamp.Oil = 2 + a.random.Float64()
		lamps = append(lamps, lamp)
	})
	a.run(ticks, bugTick, system{"Work", func(a *abbey) { run(a, lamps) }})
	return hunt(t, a.open(t), record.SuspectOptions{}).String()
}

// A rule that looks at only some cases of a large world cannot know what happened in all.
func TestASentenceSaysIfItsEvidenceIsASample(t *testing.T) {
	const note = "That is from a sample of the cases."
	for words, run := range map[string]func(*abbey, []*Lamp){
		"had always made that 0 then": func(a *abbey, lamps []*Lamp) {
			for i, lamp := range lamps {
				lamp.IsLit = !lamp.IsLit
				if lamp.IsLit {
					lamp.Wick = 1 + a.random.IntN(5)
				} else if !a.isBuggy || i > 0 {
					lamp.Wick = 0
				}
			}
		},
		"had always put back": func(a *abbey, lamps []*Lamp) {
			for i := range min(len(lamps), 100) {
				lamp := lamps[((a.tick-1)/2*100+i)%len(lamps)]
				if a.tick%2 == 1 {
					lamp.Oil /= 2
				} else {
					lamp.Oil *= choose(a, 2, 1.9)
				}
			}
		},
		"it had otherwise lasted at most": func(a *abbey, lamps []*Lamp) {
			for i, lamp := range lamps {
				isStuck := i == 0 && lamp.IsLit && a.tick > bugTick/2
				if !isStuck && a.random.IntN(2) == 0 {
					lamp.IsLit = !lamp.IsLit
				}
			}
		},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			few := huntAmongLamps(t, 20, run)
			assert.Contains(t, few, words)
			assert.NotContains(t, few, note)
			assert.Regexp(t, words+"[^\n]* "+note, huntAmongLamps(t, 1500, run))
		})
	}
}

func TestALinkThatIsClearedLateSaysIfItsEvidenceIsASample(t *testing.T) {
	type Reader struct{ Letter ark.Entity }
	// Each letter is burnt at the end of a tick, and its reader gets another in the next.
	huntAmongReaders := func(count int) string {
		a := newAbbey(t, 1, eachSystem)
		var readers []*Reader
		ark.NewMap1[Reader](a.World).NewBatchFn(count, func(_ ark.Entity, r *Reader) { readers = append(readers, r) })
		letters := ark.NewMap[Letter](a.World)
		a.run(ticks, bugTick, system{"Post", func(a *abbey) {
			for _, r := range readers[choose(a, 0, 1):] {
				r.Letter = letters.NewEntity(&Letter{})
			}
		}}, system{"Burn", func(a *abbey) { a.RemoveEntities(ark.NewFilter1[Letter](a.World).Batch(), nil) }})
		return hunt(t, a.open(t), record.SuspectOptions{}).String()
	}
	const usual = "Clearing such a link had taken at most 1 tick."
	assert.Contains(t, huntAmongReaders(20), usual+"\n")
	assert.Contains(t, huntAmongReaders(300), usual+" That is from a sample of the cases.")
}
