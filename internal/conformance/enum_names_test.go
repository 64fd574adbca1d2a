package conformance

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// The String methods here end the process, or never return, on a value that no world has held.
type (
	stars    int64
	lifeStep uint8
	weather  uint16
	opaque   uint8 // flags that have a name only by themselves
	serial   int32

	Crate struct {
		Step  lifeStep
		Stars stars
		Sky   weather
		Bits  opaque
		Past  []lifeStep
		Next  *lifeStep
	}
	Harvest struct{ Step lifeStep }
)

const (
	fresh   lifeStep = 0
	ripe    lifeStep = 1
	stale   lifeStep = 7
	expired lifeStep = 200
)

var (
	stepNames    = map[lifeStep]string{fresh: "Fresh", ripe: "Ripe", stale: "Stale", expired: "Expired"}
	weatherNames = []string{"Wet", "Windy", "Cold", "Foggy"}
)

func (s stars) String() string { return strings.Repeat("*", int(s)) }

func (s lifeStep) String() string {
	if stepNames[s] == "" {
		log.Fatalf("unknown step %d", uint8(s))
	}
	return stepNames[s]
}

func (w weather) String() string {
	if w >= 1<<len(weatherNames) {
		log.Fatalf("unknown weather %d", uint16(w))
	}
	var names []string
	for bit, name := range slices.Backward(weatherNames) {
		if w&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

func (o opaque) String() string { return map[opaque]string{1: "Red", 2: "Blue"}[o] }

func (s serial) String() string { return fmt.Sprint("S", int32(s)) }

func search(t *testing.T, d *debugcore.Debugger, where string) debugcore.Matches {
	t.Helper()
	found, err := d.Find(where, 0)
	require.NoError(t, err, where)
	return found
}

func TestStringSeesOnlyValuesThatOccur(t *testing.T) {
	inChild(t, func() {
		onEach(t, func(t *testing.T, w world) {
			e := w.spawn(Position{}, Crate{Stars: 3})
			d := attach(t, w, debugcore.WithStates(debugcore.State{Key: "Gone", When: debugcore.Is("Crate.Step", "Expired")}))
			rec, err := record.Start(d, record.Options{Log: io.Discard})
			require.NoError(t, err)
			defer rec.Close()
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "gone", Where: "Crate.Step == Expired"}))

			d.Tick()
			const unseen = `no value of Crate.Step has had the name "Expired"; try "Fresh"`
			assert.Equal(t, debugcore.Matches{Entities: []debugcore.Entity{}, LeftOut: unseen, Unseen: true}, search(t, d, "Crate.Step == Expired"))
			assert.Equal(t, []any{debugcore.VerdictPassed, unseen}, []any{d.Tripwires()[0].Verdict, d.Tripwires()[0].LeftOut})
			assert.Equal(t, 1, count(t, d, `Crate.Stars == "***" && Crate.Step != Expired`))
			assert.Zero(t, row(t, d, "Gone").Active)
			onset, err := rec.First(t.Context(), "Crate.Step == Expired")
			require.NoError(t, err)
			assert.Equal(t, []any{false, unseen}, []any{onset.Found, onset.LeftOut})
			assert.Contains(t, shown(t, d, "Crate", "Stars"), "***")
			_, err = d.Summarize("", "Crate.Step")
			require.NoError(t, err)

			get[Crate](w, e).Step = expired
			d.Tick()
			require.NotNil(t, d.Tripwires()[0].Trip)
			assert.EqualValues(t, 2, d.Tripwires()[0].Trip.Tick)
			assert.Empty(t, d.Tripwires()[0].LeftOut)
			assert.Len(t, found(t, d, "Crate.Step == expired && Gone"), 1)
			onset, err = rec.First(t.Context(), "Crate.Step == Expired && Gone")
			require.NoError(t, err)
			assert.Equal(t, []any{true, int64(2), ""}, []any{onset.Found, onset.Tick, onset.LeftOut})
		})
	})
}

func TestNamesMatchAsTheirValuesDo(t *testing.T) {
	steps := []lifeStep{fresh, ripe, stale, expired}
	numbers := strings.NewReplacer("Fresh", "0", "Ripe", "1", "Stale", "7", "Expired", "200", "Wet", "1", "Windy", "2", "Cold", "4", "Foggy", "8")
	searches := []string{
		"Crate.Step == Expired", "Stale != Crate.Step", "Crate.Next == Stale", "Crate.Next != Ripe", "any(Crate.Past, it == Expired)",
		"prev(Crate.Step) == Stale && Crate.Step == Fresh", "added(Crate.Step == Expired)", "count(Crate.Step == Stale) > 0",
		"Harvest.Step == Stale", "Crate.Sky & Cold != 0", "Crate.Sky & (Wet|Foggy) == Wet", "Crate.Sky & Windy == Windy",
		"Crate.Sky == Windy|Cold", "Crate.Sky == Wet", "Crate.Sky & (Wet|Cold) == 0", "prev(Crate.Sky & Foggy) == Foggy",
		"changed(Crate.Sky & Wet)",
	}
	inChild(t, func() {
		for seed := range uint64(12) {
			random := rand.New(rand.NewPCG(seed, 1))
			w := backends[seed%2].new()
			harvest := new(Harvest)
			w.addResource(harvest)
			var crates []entity
			for range 1 + random.IntN(300) {
				crates = append(crates, w.spawn(Position{}, Crate{}))
			}
			d := attach(t, w, debugcore.WithStates(
				debugcore.State{Key: "ByName", When: debugcore.Is("Crate.Step", "stale")},
				debugcore.State{Key: "ByValue", When: debugcore.Is("Crate.Step", stale)},
				debugcore.State{Key: "NotByName", When: debugcore.Not(debugcore.Is("Crate.Next", "Ripe"))},
				debugcore.State{Key: "NotByValue", When: debugcore.Not(debugcore.Is("Crate.Next", ripe))}))
			rec, err := record.Start(d, record.Options{Log: io.Discard})
			require.NoError(t, err)
			requireAlike := func(d *debugcore.Debugger) {
				for _, where := range searches {
					require.Equal(t, count(t, d, numbers.Replace(where)), count(t, d, where), "seed %d, tick %d: %s", seed, d.TickNumber(), where)
				}
				require.Equal(t, row(t, d, "ByValue").Active, row(t, d, "ByName").Active)
				require.Equal(t, row(t, d, "NotByValue").Active, row(t, d, "NotByName").Active)
			}
			kept := make([]lifeStep, 0, 40) // Arche hides rows from the collector
			for tick := range 20 {
				crate := get[Crate](w, crates[random.IntN(min(len(crates), 3))])
				step := steps[random.IntN(len(steps))]
				kept = append(kept, step)
				switch random.IntN(5) {
				case 0:
					harvest.Step = step
				case 1:
					crate.Past = kept
				case 2:
					crate.Next = &kept[tick]
				default:
					crate.Step = step
					crate.Sky = weather(random.IntN(16))
				}
				d.Tick()
				requireAlike(d)
			}
			for tick := range int64(21) {
				past, err := rec.At(tick)
				require.NoError(t, err)
				requireAlike(past)
			}
			require.NoError(t, rec.Close())
		}
	})
}

func TestANameThatCannotBeCheckedIsNotPassedOver(t *testing.T) {
	w := newArche()
	w.spawn(Position{}, Crate{Step: expired, Bits: 3})
	d := attach(t, w,
		debugcore.WithStates(debugcore.State{Key: "Gone", When: debugcore.Is("Crate.Step", "Expird")}))
	for where, want := range map[string]string{
		"Crate.Step == Expird":    `no value of Crate.Step has had the name "Expird"; did you mean "Expired"?`,
		"Gone":                    `no value has had the name "Expird"; did you mean "Expired"?`,
		"Crate.Step > Ripe":       `no value of Crate.Step has had the name "Ripe", so its value is unknown`,
		"Crate.Step - Stale != 0": `no value of Crate.Step has had the name "Stale", so its value is unknown`,
		"Crate.Bits & Red != 0":   `no value of Crate.Bits has had the name "Red", so its value is unknown`,
	} {
		found := search(t, d, where)
		assert.Equal(t, []any{0, true}, []any{found.Matched, found.Unread}, where)
		assert.Contains(t, found.LeftOut, want)
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "wire", Where: where}))
		d.Tick()
		assert.Equal(t, debugcore.VerdictUnknown, d.Tripwires()[0].Verdict, where)
	}
	assert.Contains(t, row(t, d, "Gone").Note, `did you mean "Expired"?`)
	_, err := lastTickOf(t, recorded(t, d, record.Options{})).Find("Crate.Step == Expird", 0)
	require.ErrorContains(t, err, `column 15: Crate.Step has no value named "Expird"; did you mean "Expired"?`)
}

func TestANameOutlastsItsValueAndTheSchema(t *testing.T) {
	w := newArche()
	e := w.spawn(Crate{Step: stale})
	d := attach(t, w)
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "revived", Where: "prev(Crate.Step) == Stale && Crate.Step < Stale"}))
	d.Tick()
	get[Crate](w, e).Step = ripe
	w.spawn(Enemy{})
	d.Tick()
	assert.NotNil(t, d.Tripwires()[0].Trip)
}

func TestANameIsFoundAmongVeryManyValues(t *testing.T) {
	type Ticket struct{ Number serial }
	w := newArche()
	for i := range 10_000 {
		w.spawn(Ticket{serial(i)})
	}
	d := attach(t, w)
	assert.Len(t, found(t, d, "Ticket.Number == S9000"), 1)
	assert.Len(t, found(t, d, "Ticket.Number == S9999"), 1)
	missing := search(t, d, "Ticket.Number == S10000")
	assert.Equal(t, []any{0, true}, []any{missing.Matched, missing.Unread})
}

func TestWaitingForANameAllocatesNothing(t *testing.T) {
	if raceIsOn() {
		t.Skip("the race detector allocates")
	}
	w := newArche()
	for i := range 200 {
		w.spawn(Crate{Step: lifeStep(i % 2), Sky: weather(i % 4)})
	}
	d := attach(t, w, debugcore.WithStates(debugcore.State{Key: "Gone", When: debugcore.Is("Crate.Step", "Expired")}))
	const where = "Crate.Step == Expired || Crate.Sky & Foggy != 0 || Gone"
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "wire", Where: where}))
	var rows []debugcore.Row
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		d.Tick()
		_, _ = d.Find(where, 10)
		rows = d.CollectStats(rows)
	}))
}

func TestAValueOfZeroIsNamedInARecording(t *testing.T) {
	type Shelf struct{ Steps [3]struct{ Step lifeStep } }
	w := newArche()
	w.spawn(Shelf{[3]struct{ Step lifeStep }{{ripe}, {ripe}, {ripe}}})
	d := attach(t, w)
	rec, err := record.Start(d, record.Options{Log: io.Discard})
	require.NoError(t, err)
	defer rec.Close()
	d.Tick()
	w.spawn(Shelf{}) // which changes none of the column's bytes
	d.Tick()
	past, err := rec.Last()
	require.NoError(t, err)
	assert.Len(t, found(t, past, "Shelf.Steps[0].Step == Fresh"), 1)
}

func TestANameBesideAMaskNeedNotBeAFlag(t *testing.T) {
	type Ticket struct{ Number serial }
	w := newArche()
	w.spawn(Ticket{1})
	w.spawn(Ticket{2})
	d := attach(t, w)
	assert.Zero(t, count(t, d, "Ticket.Number & 15 == S3"))
	w.spawn(Ticket{3})
	assert.Equal(t, 1, count(t, d, "Ticket.Number & 15 == S3"))
}

// sign names all values but 0 alike, as the default case of a String method does.
type sign int8

func (s sign) String() string { return map[bool]string{true: "Zero", false: "Other"}[s == 0] }

func TestANameMatchesEveryValueThatHasIt(t *testing.T) {
	type Gate struct {
		Sign sign
		Next *sign
		Past []sign
	}
	numbers := strings.NewReplacer("== Other", "!= 0", "other ==", "0 !=", "!= Other", "== 0")
	searches := []string{
		"Gate.Sign == Other", "Gate.Sign != Other", "other == Gate.Next", "Gate.Next != Other",
		"any(Gate.Past, it == Other)", "prev(Gate.Sign) == Other",
	}
	onEach(t, func(t *testing.T, w world) {
		random := rand.New(rand.NewPCG(1, 2))
		values := make([]sign, 30) // Arche hides rows from the collector
		var gates []entity
		for range values {
			gates = append(gates, w.spawn(Gate{}))
		}
		w.spawn(Position{})
		d := attach(t, w)
		rec, err := record.Start(d, record.Options{Log: io.Discard})
		require.NoError(t, err)
		defer rec.Close()
		requireAlike := func(d *debugcore.Debugger) {
			for _, where := range searches {
				require.Equal(t, count(t, d, numbers.Replace(where)), count(t, d, where), "tick %d: %s", d.TickNumber(), where)
			}
		}
		for i, e := range gates {
			values[i] = sign(random.IntN(41) - 20)
			*get[Gate](w, e) = Gate{Sign: sign(random.IntN(41) - 20), Next: &values[i], Past: values[i : i+1]}
			d.Tick()
			requireAlike(d)
		}
		past, err := rec.Last()
		require.NoError(t, err)
		requireAlike(past)
	})
}

func TestANameOfSeveralValuesIsNoNumber(t *testing.T) {
	type Gate struct{ Sign sign }
	const doubt = `several values of Gate.Sign have the name "Other"`
	w := newArk()
	w.spawn(Gate{0})
	w.spawn(Gate{1})
	d := attach(t, w)
	assert.Equal(t, 1, count(t, d, "Gate.Sign < Other"))

	w.spawn(Gate{3})
	assert.Contains(t, search(t, d, "Gate.Sign < Other").LeftOut, doubt)
	assert.Equal(t, 2, count(t, d, "Gate.Sign & 7 == Other"))
	assert.Equal(t, 1, count(t, d, "Gate.Sign & 7 != Other"))
	assert.Equal(t, 2, count(t, d, "Gate.Sign & Other != 0"), "both values have the bit of the lower")

	w.spawn(Gate{2})
	past := lastTickOf(t, recorded(t, d, record.Options{}))
	for _, where := range []string{"Gate.Sign >= Other", "Gate.Sign - Other == 0", "Gate.Sign & Other != 0"} {
		for _, d := range []*debugcore.Debugger{attach(t, w), past} {
			found := search(t, d, where)
			assert.Equal(t, []any{0, true}, []any{found.Matched, found.Unread}, where)
			assert.Contains(t, found.LeftOut, doubt)
		}
	}
}

func TestAHistoryDoesNotChooseAmongKeysThatPrintAlike(t *testing.T) {
	type Gate struct{ Tolls map[sign]int }
	w := newArk()
	tolls := map[sign]int{1: 10, 2: 20}
	w.spawn(Identity{1}, Gate{tolls})
	r := perform(t, w, 1, []act{{"Raise", func(int) { tolls[2]++ }}}, byIdentity)

	past, err := r.Last()
	require.NoError(t, err)
	assert.Contains(t, search(t, past, "Gate.Tolls[Other] > 0").LeftOut, "several")
	byName := traced(t, r, "1", "Gate.Tolls[Other]")
	assert.Empty(t, changeLines(byName))
	assert.Contains(t, byName.LeftOut, "fits several keys")
	assert.Equal(t, []string{"tick 1, Raise: Gate.Tolls[2] 20 -> 21"}, changeLines(traced(t, r, "1", "Gate.Tolls[2]")))
}

func TestAComparisonSkipsByTheNameOfAValue(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		skipping := func(where string) (a, b *debugcore.Debugger) {
			var both [2]*debugcore.Debugger
			for side := range both {
				w := newWorld()
				w.spawn(Identity{1}, Crate{Step: ripe, Stars: stars(side)})
				w.spawn(Identity{2}, Crate{Step: stale, Stars: stars(side)})
				both[side] = attach(t, w, byIdentity, debugcore.WithComparison(debugcore.Comparison{Skip: where}))
			}
			return both[0], both[1]
		}
		for _, where := range []string{"Crate.Step == Stale", "Crate.Step != Ripe", "Crate.Step > Ripe"} {
			a, b := skipping(where)
			differences, err := debugcore.Diff(a, b, 9)
			require.NoError(t, err)
			assert.Equal(t, "#1 Crate.Stars: 0 != *", differences.String(), where)
			printA, errA := a.Fingerprint()
			printB, errB := b.Fingerprint()
			require.NoError(t, errors.Join(errA, errB))
			assert.NotEqual(t, printA, printB, where)
		}

		a, b := skipping("Crate.Step != Rype")
		differences, err := debugcore.Diff(a, b, 9)
		require.NoError(t, err)
		assert.Contains(t, differences.String(), `has had the name "Rype"; did you mean "Ripe"?`)
		a, _ = skipping("!(Crate.Step < Expired)")
		_, err = a.Fingerprint()
		assert.ErrorContains(t, err, "so its value is unknown")
	})
}

// rung has no value 0.
type rung uint8

func (r rung) String() string {
	if r == 0 {
		log.Fatal("no such rung")
	}
	return "Top"
}

func TestTheErrorForAWrongKeyDoesNotCallString(t *testing.T) {
	type (
		hold   struct{ Hand, Foot rung }
		Ladder struct{ Loads map[hold]int }
	)
	inChild(t, func() {
		w := newArk()
		w.spawn(Ladder{map[hold]int{{1, 1}: 1}})
		_, err := attach(t, w).Find("Ladder.Loads[3] > 0", 0)
		assert.ErrorContains(t, err, "a constant such as {Hand:0 Foot:0}")
	})
}
