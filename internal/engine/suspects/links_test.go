package suspects_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	Rota struct{ Turns map[ark.Entity]int }
	// A Duty shares its rota with the others.
	Duty    struct{ Rota *Rota }
	Almonry struct {
		Alms map[string]map[ark.Entity]int
	}
)

func TestAKeyThatWasDeletedFromASharedMapDoesNotDangle(t *testing.T) {
	a := newAbbey(t, 1, eachSystem)
	rota := &Rota{Turns: map[ark.Entity]int{}}
	for _, e := range a.monks {
		rota.Turns[e] = 1
	}
	duties := ark.NewMap[Duty](a.World)
	duties.NewEntity(&Duty{rota})
	a.run(ticks, bugTick, system{"Appoint", func(a *abbey) {
		if a.isBuggy {
			duties.NewEntity(&Duty{rota})
		}
	}}, system{"Replace", func(a *abbey) {
		i := a.tick % 16
		delete(rota.Turns, a.monks[i])
		a.RemoveEntity(a.monks[i])
		a.monks[i] = a.newMonk()
		rota.Turns[a.monks[i]] = 1
	}})
	assert.NotContains(t, hunt(t, a.open(t), record.SuspectOptions{}).String(), "still led to it")
}

func TestAKeyOfAnInnerMapHasASearchForItsField(t *testing.T) {
	a := newAbbey(t, 1, eachSystem)
	bread := map[ark.Entity]int{}
	ark.AddResource(a.World, &Almonry{Alms: map[string]map[ark.Entity]int{"bread": bread}})
	a.run(ticks, bugTick, system{"Work", func(a *abbey) {
		i := a.tick % 16
		if !a.isBuggy {
			delete(bread, a.monks[i])
		}
		a.RemoveEntity(a.monks[i])
		a.monks[i] = a.newMonk()
		bread[a.monks[i]] = 1
	}})
	found := hunt(t, a.open(t), record.SuspectOptions{})
	requireFirst(t, found, bugTick, "Work")
	assert.Contains(t, found.String(), "search: dangling(Almonry.Alms[\"bread\"])")
}

func TestARemovedEntityInAKeyIsFoundWithTheOwnerOfTheMap(t *testing.T) {
	type pair struct {
		Rank int32
		Monk ark.Entity
	}
	t.Run("set", func(t *testing.T) { testKeys(t, func(e ark.Entity) ark.Entity { return e }, struct{}{}) })
	t.Run("map", func(t *testing.T) { testKeys(t, func(e ark.Entity) ark.Entity { return e }, 1) })
	t.Run("struct", func(t *testing.T) { testKeys(t, func(e ark.Entity) pair { return pair{7, e} }, struct{}{}) })
}

type Roll[K comparable, V any] struct{ Members map[K]V }

func testKeys[K comparable, V any](t *testing.T, keyOf func(ark.Entity) K, value V) {
	a := newAbbey(t, 1, eachSystem)
	rolls := ark.NewMap[Roll[K, V]](a.World)
	rolls.NewEntity(&Roll[K, V]{})
	members := map[K]V{}
	owner := rolls.NewEntity(&Roll[K, V]{members})
	a.run(ticks, bugTick, system{"Work", func(a *abbey) {
		i := a.tick % 16
		if !a.isBuggy {
			delete(members, keyOf(a.monks[i]))
		}
		a.RemoveEntity(a.monks[i])
		a.monks[i] = a.newMonk()
		members[keyOf(a.monks[i])] = value
	}})
	first := requireFirst(t, hunt(t, a.open(t), record.SuspectOptions{}), bugTick, "Work")
	assert.Regexp(t, fmt.Sprintf(`a key of .+Members of #%d \(entity \S+\) still led to it`, owner.ID()), first.Text)
	assert.NotNil(t, first.Entity)
	assert.Contains(t, first.Search, "dangling(")
}

func TestAClippedSliceSharesItsMemory(t *testing.T) {
	// The recorder may meet either slice first, and the one with spare capacity may be new or old.
	for _, borrower := range []int{2, 9} {
		for _, isNew := range []bool{false, true} {
			found := hunt(t, recordAbbey(t, ticks, bugTick, system{"Lend", func(a *abbey) {
				if a.tick < bugTick || a.isBuggy && isNew {
					get[Monk](a, a.monks[(a.tick+5)%16]).Books = make([]int32, 3, 8)
				}
				if a.isBuggy {
					get[Monk](a, a.monks[borrower]).Books = slices.Clip(get[Monk](a, a.monks[5]).Books)
				}
			}}), record.SuspectOptions{})
			requireFirst(t, found, bugTick, "Lend")
			assert.Contains(t, found.String(), "now shares its memory with Monk.Books of")
		}
	}
}

func TestARelationWithNoTargetIsNotSet(t *testing.T) {
	a := newAbbey(t, 1, eachSystem)
	serves := ark.NewMap[Serves](a.World)
	for _, e := range a.monks {
		serves.Add(e, &Serves{}, ark.Entity{})
	}
	a.run(ticks, bugTick, system{"Work", func(a *abbey) {
		e := a.monks[1+(a.tick+1)/2%15]
		get[Monk](a, e).Mood = Mood(a.tick % 2)
		if a.tick%2 == 1 {
			serves.SetRelation(e, a.monks[0])
		} else if !a.isBuggy {
			serves.SetRelation(e, ark.Entity{})
		}
	}})
	found := hunt(t, a.open(t), record.SuspectOptions{})
	requireFirst(t, found, bugTick, "Work")
	assert.Contains(t, found.String(), "and left (Serves != none) at true. It had always made that false then")
}

func TestAUIDWithTwoHoldersIsARepeat(t *testing.T) {
	type Novice struct{ ID int64 }
	for _, first := range []int64{1, 1 << 40} { // small UIDs are kept in another way
		a := &abbey{World: ark.NewWorld(), path: filepath.Join(t.TempDir(), "novices.mdrec")}
		novices := ark.NewMap[Novice](a.World)
		for i := range int64(16) {
			a.monks = append(a.monks, novices.NewEntity(&Novice{first + i}))
		}
		a.record(t, eachSystem, debugcore.WithUID("Novice.ID"))
		a.run(bugTick, bugTick, system{"Admit", func(a *abbey) {
			i := a.tick % 16
			a.RemoveEntity(a.monks[i])
			// The UID of the one who has left is free again.
			a.monks[i] = novices.NewEntity(&Novice{first + int64(choose(a, i, i+1))})
		}})
		found := hunt(t, a.open(t), record.SuspectOptions{})
		assert.Equal(t, "repeat", requireFirst(t, found, bugTick, "Admit").Rule)
	}
}
