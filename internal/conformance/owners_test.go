package conformance

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// A physics engine in which every ball leads to the space, and so to every other ball.
type (
	ballSpace struct {
		First *ball
		Steps int
		Timer int
	}
	ball struct {
		Space      *ballSpace
		Prev, Next *ball
		Speed      int
		Shape      any
	}
	ballShape struct {
		Ball  *ball
		Timer int
	}
	BallRef  struct{ Ball *ball }
	SpaceRef struct{ Space *ballSpace }
)

// The ways in which a world may hold the space.
var spaceHolders = map[string]func(world, *ballSpace){
	"resource SpaceRef":  func(w world, space *ballSpace) { w.addResource(&SpaceRef{space}) },
	"resource ballSpace": func(w world, space *ballSpace) { w.addResource(space) },
	"#1":                 func(world, *ballSpace) {},
}

// dropBalls spawns 20 entities, whose UIDs fall to 1. balls[i] is that of the UID i+1.
func dropBalls(w world, holder string) (space *ballSpace, balls []*ball) {
	space = new(ballSpace)
	spaceHolders[holder](w, space)
	balls = make([]*ball, 20)
	for i := len(balls) - 1; i >= 0; i-- {
		b := &ball{Space: space, Next: space.First}
		b.Shape = &ballShape{Ball: b}
		if b.Next != nil {
			b.Next.Prev = b
		}
		space.First = b
		balls[i] = b
		w.spawn(Identity{int32(i + 1)}, BallRef{b})
	}
	return space, balls
}

// playBalls pushes three balls in tick 2, and takes the sixth out of the engine's list in tick 3.
func playBalls(t *testing.T, w world, holder string, push, timer int) *record.Recording {
	space, balls := dropBalls(w, holder)
	return perform(t, w, 3, []act{
		{"Push", func(tick int) {
			for _, i := range []int{3, 4, 12} {
				if tick == 2 {
					balls[i].Speed += push
				}
			}
		}},
		{"Step", func(int) {
			space.Steps++
			space.Timer += timer
		}},
		{"Unlink", func(tick int) {
			if tick == 3 {
				balls[4].Next, balls[6].Prev = balls[6], balls[4]
			}
		}},
	}, byIdentity)
}

func forEachSpaceHolder(t *testing.T, test func(t *testing.T, newWorld func() world, holder string)) {
	for holder := range spaceHolders {
		t.Run(holder, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, newWorld func() world) { test(t, newWorld, holder) })
		})
	}
}

func TestAHistoryLeavesSharedDataToItsOwner(t *testing.T) {
	forEachSpaceHolder(t, func(t *testing.T, newWorld func() world, holder string) {
		r := playBalls(t, newWorld(), holder, 1, 0)
		history := traced(t, r, "5")
		assert.Equal(t, []string{
			"tick 2, Push: BallRef.Ball.Speed 0 -> 1",
			"tick 3, Unlink: BallRef.Ball.Next data of #6 -> data of #7",
		}, changeLines(history))
		assert.Contains(t, history.LeftOut, "BallRef.Ball.Space leads to data of "+holder+",")

		steps := func(path string) (lines []string) {
			for tick := 1; tick <= 3; tick++ {
				lines = append(lines, fmt.Sprintf("tick %d, Step: %s.Steps %d -> %d", tick, path, tick-1, tick))
			}
			return lines
		}
		switch holder {
		case "resource SpaceRef":
			assert.Equal(t, steps("SpaceRef.Space"), changeLines(traced(t, r, "SpaceRef")))
		case "resource ballSpace":
			assert.Equal(t, steps("ballSpace"), changeLines(traced(t, r, "ballSpace")))
		default:
			assert.Equal(t, steps("BallRef.Ball.Space"), changeLines(traced(t, r, "1")))
		}
		assert.Equal(t, steps("BallRef.Ball.Space"), changeLines(traced(t, r, "5", "BallRef.Ball.Space")), "by name")
		assert.Equal(t, []string{"tick 2, Push: BallRef.Ball.Prev.Speed 0 -> 1"}, changeLines(traced(t, r, "5", "BallRef.Ball.Prev")))
		assert.Equal(t, changeLines(history)[1:], changeLines(traced(t, r, "5", "BallRef.Ball.Next")))
	})
}

// Once a large buffer has gone, the recorder packs its heap, and every offset changes.
func TestANewHeapMovesNoPointerInAHistory(t *testing.T) {
	type Buffer struct{ Bytes []byte }
	type Early struct{ Buffer *Buffer }
	forEachSpaceHolder(t, func(t *testing.T, newWorld func() world, holder string) {
		w := newWorld()
		buffer := &Buffer{make([]byte, 4<<20)}
		w.spawn(Early{buffer})
		space, balls := dropBalls(w, holder)
		r := perform(t, w, 3, []act{
			{"Free", func(int) { *buffer = Buffer{} }},
			{"Unlink", func(tick int) {
				space.Steps++
				if tick == 1 {
					balls[4].Next, balls[6].Prev = balls[6], balls[4]
				}
			}},
		}, byIdentity)
		assert.Equal(t, []string{"tick 1, Unlink: BallRef.Ball.Next data of #6 -> data of #7"}, changeLines(traced(t, r, "5")))
	})
}

func TestSystemsCountOnlyTheOwnersOfWhatTheyWrite(t *testing.T) {
	forEachSpaceHolder(t, func(t *testing.T, newWorld func() world, holder string) {
		systems, err := playBalls(t, newWorld(), holder, 1, 0).Systems(t.Context())
		require.NoError(t, err)
		got := map[string]string{}
		for _, system := range systems.List {
			got[system.Name] = fmt.Sprint(system.Changed, system.Writes)
		}
		step := map[string]string{
			"resource SpaceRef":  "0 [{SpaceRef.Space true 3}]",
			"resource ballSpace": "0 [{ballSpace.Steps true 3}]",
			"#1":                 "3 [{BallRef.Ball false 3}]",
		}
		assert.Equal(t, map[string]string{
			"Push":   "3 [{BallRef.Ball false 1}]",
			"Step":   step[holder],
			"Unlink": "2 [{BallRef.Ball false 1}]",
		}, got)
	})
}

func TestADiffListsSharedDataOnceByItsShortestPath(t *testing.T) {
	forEachSpaceHolder(t, func(t *testing.T, newWorld func() world, holder string) {
		a, b := playBalls(t, newWorld(), holder, 1, 1), playBalls(t, newWorld(), holder, 2, 2)
		timer := map[string]string{
			"resource SpaceRef":  "resource SpaceRef.Space.Timer",
			"resource ballSpace": "resource ballSpace.Timer",
			"#1":                 "#1 BallRef.Ball.Space.Timer",
		}[holder]
		parting := compared(t, a, b, record.DiffOptions{}).Parting
		require.Equal(t, []string{timer + ": 1 != 2"}, differenceLines(parting.Differences))

		printed := parting.Differences[0].Component + "." + parting.Differences[0].Field
		for _, exclusion := range []string{printed, "ballSpace.Timer", "conformance.ballspace.timer"} {
			parting = compared(t, a, b, record.DiffOptions{Exclude: []string{exclusion}}).Parting
			assert.Equal(t, []any{int64(2), "Push"}, []any{parting.Tick, parting.System}, exclusion)
			assert.Equal(t, []string{"#4 BallRef.Ball.Speed: 1 != 2", "#5 BallRef.Ball.Speed: 1 != 2", "#13 BallRef.Ball.Speed: 1 != 2"},
				differenceLines(parting.Differences), exclusion)
			assert.Equal(t, "tick 2: 3 entities (BallRef 3)", parting.Spread[0].String(), exclusion)
		}
	})
}

func TestAFieldIsExcludedByItsTypeInLiveWorlds(t *testing.T) {
	type Spare struct{ Shapes []ballShape } // a live world knows the types in interfaces only from elsewhere
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		var debuggers [2]*debugcore.Debugger
		var prints [2]uint64
		var last *ball
		exclude := []string{"ballSpace.Timer", "ballShape.Timer"}
		for i := range debuggers {
			w := newWorld()
			space, balls := dropBalls(w, "resource SpaceRef")
			w.spawn(Spare{[]ballShape{{Timer: i}}})
			space.Timer = i
			last = balls[19]
			last.Shape.(*ballShape).Timer = i
			debuggers[i] = attach(t, w, byIdentity)
			var err error
			prints[i], err = debuggers[i].Fingerprint(exclude...)
			require.NoError(t, err)
		}
		assert.Equal(t, prints[0], prints[1])

		last.Shape.(*ballShape).Ball = last.Prev
		differences, err := debugcore.Diff(debuggers[0], debuggers[1], 9, exclude...)
		require.NoError(t, err)
		assert.Equal(t, "#20 BallRef.Ball.Shape.Ball.Prev: data of #19 != data of #18", differences.List[0].String())

		_, err = debuggers[0].Fingerprint("ballSpace.Timr")
		assert.ErrorContains(t, err, `did you mean "Timer"`)
		_, err = debuggers[0].Fingerprint("ball.Next.Speed")
		assert.ErrorContains(t, err, "start with the type that has the field")
	})
}

func TestDataThatOnlyASkippedEntityOwnsIsStillCompared(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		var debuggers [2]*debugcore.Debugger
		for i := range debuggers {
			w := newWorld()
			_, balls := dropBalls(w, "#1")
			balls[2].Speed = i
			debuggers[i] = attach(t, w, byIdentity, debugcore.WithComparison(debugcore.Comparison{Skip: "Identity.ID == 3"}))
		}
		differences, err := debugcore.Diff(debuggers[0], debuggers[1], 9)
		require.NoError(t, err)
		assert.Equal(t, "#2 BallRef.Ball.Next.Speed: 0 != 1", differences.String())
	})
}

func TestSharingThatMayBeABugHidesNoChange(t *testing.T) {
	type (
		Route   struct{ Stops []int }
		Pursuit struct{ Prey *ball }
	)
	onEach(t, func(t *testing.T, w world) {
		stops, prey := []int{1, 2}, new(ball)
		w.spawn(Identity{1}, Route{stops}, Pursuit{prey})
		w.spawn(Identity{2}, Route{stops}, BallRef{prey})
		r := perform(t, w, 1, []act{{"Work", func(int) { stops[0], prey.Speed = 5, 6 }}}, byIdentity)
		assert.Equal(t, []string{"tick 1, Work: BallRef.Ball.Speed 0 -> 6", "tick 1, Work: Route.Stops[0] 1 -> 5"},
			changeLines(traced(t, r, "2")))
	})
}

func TestAPointerToAnotherSharedDefinitionIsTheEntitysOwnChange(t *testing.T) {
	type (
		Gait struct {
			Name  string
			Extra any
		}
		Walker struct{ Gait *Gait }
		Gaits  struct{ ByName map[string]*Gait }
	)
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		run := func(next string) *record.Recording {
			w := newWorld()
			gaits := map[string]*Gait{"idle": {Name: "idle"}, "trot": {Name: "trot"}}
			w.addResource(&Gaits{gaits})
			all := crowd(w, 6)
			for i, e := range all {
				w.set(e, Walker{gaits[[]string{"idle", "trot"}[i/4]]})
			}
			return perform(t, w, 1, []act{{"Decide", func(int) {
				w.set(all[0], Walker{gaits[next]})
				w.set(all[1], Walker{gaits[next]})
				get[Health](w, all[5]).Max = float32(next[0])
			}}}, byIdentity)
		}
		idle, trot := run("idle"), run("trot")
		assert.Equal(t, []string{"tick 1, Decide: Walker.Gait.Name idle -> trot"}, changeLines(traced(t, trot, "1005")))
		parting := compared(t, idle, trot, record.DiffOptions{}).Parting
		assert.Equal(t, []string{"#1005 Walker.Gait.Name: idle != trot", "#1006 Walker.Gait.Name: idle != trot"},
			differenceLines(parting.Differences)[1:])
		assert.Equal(t, "tick 1: 3 entities (Walker 2, Health 1)", parting.Spread[0].String())
		systems, err := trot.Systems(t.Context())
		require.NoError(t, err)
		assert.EqualValues(t, 3, systems.List[0].Changed)
	})
}

type knot struct {
	Value  int
	Next   *knot
	Any    any
	List   []*knot
	ByName map[string]*knot
}

func (k *knot) edges(visit func(to *knot, references int)) {
	held, _ := k.Any.(*knot)
	for to, references := range map[**knot]int{&k.Next: 1, &held: 1, &k.List[0]: 2, new(k.ByName["a"]): 2} {
		if *to != nil {
			visit(*to, references)
		}
	}
}

// plainDistances counts the references from a knot to each that it leads to.
func plainDistances(from *knot) map[*knot]int {
	distances := map[*knot]int{}
	var reach func(k *knot, distance int)
	reach = func(k *knot, distance int) {
		if known, seen := distances[k]; seen && known <= distance {
			return
		}
		distances[k] = distance
		k.edges(func(to *knot, references int) { reach(to, distance+references) })
	}
	reach(from, 0)
	return distances
}

func TestEachChangeInARandomGraphHasOneOwner(t *testing.T) {
	type Tie struct{ Knot *knot }
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for seed := range uint64(15) {
			r := rand.New(rand.NewPCG(seed, 9))
			knots := make([]*knot, 12)
			for i := range knots {
				knots[i] = new(knot)
			}
			some := func() *knot { return oneOf(r, nil, oneOf(r, knots...)) }
			for _, k := range knots {
				*k = knot{Next: some(), Any: some(), List: []*knot{some()}, ByName: map[string]*knot{"a": some()}}
			}
			w := newWorld()
			var distances []map[*knot]int // by UID, from 1
			for uid := range 4 {
				first := oneOf(r, knots...)
				w.spawn(Identity{int32(uid + 1)}, Tie{first})
				distances = append(distances, plainDistances(first))
			}
			recording := perform(t, w, len(knots), []act{{"Write", func(tick int) { knots[tick-1].Value = tick }}}, byIdentity)

			owners := map[*knot][]int{}
			for i := range distances {
				for _, change := range traced(t, recording.Between(1, 99), fmt.Sprint(i+1)).Changes {
					owners[knots[change.Tick-1]] = append(owners[knots[change.Tick-1]], i)
				}
			}
			for _, k := range knots {
				var nearest []int
				for i, from := range distances {
					distance, reaches := from[k]
					switch {
					case !reaches:
					case len(nearest) == 0 || distance < distances[nearest[0]][k]:
						nearest = []int{i}
					case distance == distances[nearest[0]][k]:
						nearest = append(nearest, i)
					}
				}
				require.Len(t, owners[k], min(len(nearest), 1), "seed %d", seed)
				if len(nearest) == 1 {
					require.Equal(t, nearest, owners[k], "seed %d", seed)
				}
			}
			systems, err := recording.Systems(t.Context())
			require.NoError(t, err)
			require.EqualValues(t, len(owners), systems.List[0].Changed, "seed %d", seed)
		}
	})
}
