package planted

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// Recording and comparing two runs takes about a second. Pass -diff-every=1 after a change to a world.
var diffEvery = flag.Int("diff-every", 10, "compare the recordings of every nth bug")

// eachBug runs a subtest for every nth bug, or in a short test for the first of each world. Subtests are named by number,
// so that their output does not describe the held-out half.
func eachBug(t *testing.T, n int, test func(t *testing.T, w world, index int)) {
	for _, w := range slices.Concat(worlds[:]...) {
		for i := 0; i < len(w.bugs); i += n {
			if i > 0 && testing.Short() {
				break
			}
			t.Run(fmt.Sprintf("%s-%d", w.name, i), func(t *testing.T) {
				t.Parallel()
				test(t, w, i)
			})
		}
	}
}

func open(t *testing.T, path string) *record.Recording {
	recording, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { recording.Close() })
	return recording
}

func TestEachBugBeginsMidRunInItsSystem(t *testing.T) {
	eachBug(t, 1, func(t *testing.T, w world, index int) {
		truth, err := measure(w, w.bugs[index])
		require.NoError(t, err)
		assert.Equal(t, w.bugs[index].system, truth.System)
		assert.GreaterOrEqual(t, truth.Tick, int64(ticks/5))
		assert.LessOrEqual(t, truth.Tick, int64(ticks*4/5))
	})
}

// The truth comes from fingerprints of live worlds. A diff of the recordings must agree with it, which also shows that
// the runs are deterministic, and identical until then.
func TestADiffOfTheRecordingsAgreesWithTheTruth(t *testing.T) {
	eachBug(t, *diffEvery, func(t *testing.T, w world, index int) {
		dir := t.TempDir()
		buggy, truth, err := buggyFile(dir, w, index)
		require.NoError(t, err)
		healthy, err := healthyFile(dir, w, w.bugs[index].seed)
		require.NoError(t, err)
		diff, err := record.Diff(t.Context(), open(t, healthy), open(t, buggy), record.DiffOptions{})
		require.NoError(t, err)
		require.NotNil(t, diff.Parting)
		assert.Equal(t, truth, Truth{diff.Parting.Tick, diff.Parting.System})
		assert.Empty(t, diff.LeftOut)
	})
}

func TestEachHalfHasItsBugsInWorldsOfItsOwn(t *testing.T) {
	seen := map[string]bool{}
	for half, want := range map[Half]int{Tuning: 80, HeldOut: 40} {
		count := 0
		for _, w := range worlds[half] {
			assert.False(t, seen[w.name], w.name)
			seen[w.name] = true
			count += len(w.bugs)
		}
		assert.Equal(t, want, count)
	}
}

func TestHealthyRunsDoNotPanic(t *testing.T) {
	for _, w := range slices.Concat(worlds[:]...) {
		for seed := uint64(1); seed <= referenceSeeds[HeldOut]; seed++ {
			sim := w.build(seed, "")
			assert.NotPanics(t, func() {
				for i := range ticks * len(sim.systems) {
					sim.systems[i%len(sim.systems)].run()
				}
			}, "%s with seed %d", w.name, seed)
		}
	}
}

func TestScoreHuntsInEachRunOfAHalfAndKeepsItsFiles(t *testing.T) {
	w := world{"siege", newSiege, siegeBugs[:2]}
	dir := t.TempDir()
	files := map[string]os.FileInfo{}
	hunt := func(path, reference string) ([]Lead, error) {
		assert.NotEqual(t, path, reference)
		assert.FileExists(t, reference)
		info, err := os.Stat(path)
		if files[path] != nil {
			assert.Equal(t, files[path].ModTime(), info.ModTime(), "recorded again")
		}
		files[path] = info
		return []Lead{{Text: path}}, err
	}
	first, err := score([]world{w}, dir, Tuning, hunt)
	require.NoError(t, err)
	require.Len(t, first.Bugs, 2)
	require.Len(t, first.Healthy, 3)
	assert.Len(t, files, 5)
	assert.Equal(t, w.bugs[1].name, first.Bugs[1].Name)
	assert.Equal(t, []Lead{{Text: first.Bugs[1].Path}}, first.Bugs[1].Leads)

	again, err := score([]world{w}, dir, Tuning, hunt)
	require.NoError(t, err)
	assert.Equal(t, first, again)

	failure := errors.New("no luck")
	_, err = score([]world{w}, dir, Tuning, func(string, string) ([]Lead, error) { return nil, failure })
	assert.ErrorIs(t, err, failure)
}

func TestReportCountsOnlyTheFirstThreeLeads(t *testing.T) {
	result := func(leads ...Lead) BugResult {
		return BugResult{World: "pond", Name: "secret", Truth: Truth{300, "Move"}, Leads: leads}
	}
	exact := Lead{300, "Move", "exact"}
	other := Lead{300, "Eat", "other"}
	report := Report{
		Bugs: []BugResult{
			result(other, other, exact),
			result(other, other, other, exact),
			result(Lead{295, "Move", "early"}),
			result(Lead{306, "Move", "late"}),
			result(),
		},
		Healthy: []HealthyResult{{World: "pond"}, {World: "pond", Leads: []Lead{other, other}}},
	}
	assert.Equal(t, []int{1, 2, 3}, []int{report.Found(), report.Near(), report.RightSystem()})
	assert.Contains(t, report.String(), "pond secret: tick 300, Move: rank 4, 4 leads")
	assert.Contains(t, report.String(), "3. tick 300, Move: exact")

	report.Half = HeldOut
	assert.Contains(t, report.String(), "pond 0 2\n")
	assert.NotContains(t, report.String(), "secret")
	assert.NotContains(t, report.String(), "Move")
	assert.Contains(t, report.Detail(), "secret")
}
