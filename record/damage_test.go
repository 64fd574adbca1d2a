package record

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// damageable returns a file with several keys and a late type, and where each of its ticks ends.
func damageable(t *testing.T) (p *pasture, file []byte, ends []int) {
	p = newPasture(t, 40)
	rec := p.start(Options{Path: p.path("whole.mdrec")})
	for i := range 30 {
		if p.run(1); i == 12 {
			require.Eventually(t, func() bool { return lastTickIn(p.path("whole.mdrec")) == p.tick }, time.Minute, time.Millisecond)
			ark.NewMap[Sheep](p.world).Add(p.herd[0], &Sheep{Name: "a name that is stored in the heap"})
		}
	}
	require.NoError(t, rec.Close())
	file, err := os.ReadFile(p.path("whole.mdrec"))
	require.NoError(t, err)
	keys := 0
	for _, r := range splitFile(t, file) {
		if r.kind == 'M' {
			ends, keys = append(ends, r.end), keys+int(r.payload[flagsAt]&keyFlag)/keyFlag
		}
	}
	require.Greater(t, keys, 1)
	return p, file, ends[1:] // the first moment is the starting state
}

// places returns some at random, and those around the ends of some ticks and of the file.
func (p *pasture) places(size int, ends []int) (all []int) {
	count := 120
	if testing.Short() {
		count = 10
	}
	for range count {
		all = append(all, p.IntN(size))
	}
	for _, end := range []int{8, 16, ends[0], ends[12], ends[29], size - 24} {
		all = append(all, end-1, end, end+1, end+16)
	}
	return append(all, size-1)
}

func ticksWithin(ends []int, size int) int64 {
	whole, _ := slices.BinarySearch(ends, size+1)
	return int64(whole)
}

func TestAFileThatIsCutHasItsWholeTicks(t *testing.T) {
	p, file, ends := damageable(t)
	for _, size := range p.places(len(file), ends) {
		require.NoError(t, os.WriteFile(p.path("cut.mdrec"), file[:size], 0o600))
		r, err := Open(p.path("cut.mdrec"))
		switch whole := ticksWithin(ends, size); {
		case err != nil:
			require.Zero(t, whole)
			require.ErrorContains(t, err, "cut short")
		case whole == 0:
			require.Zero(t, r.Info().Runs[0].Recorded)
			require.NoError(t, r.Close())
		default:
			require.NoError(t, err)
			p.requireTicks(r, 1, whole)
			require.Contains(t, r.Info().String(), "it ends early: the file is cut short")
			require.NoError(t, r.Close())
		}
	}
}

func TestAFlippedBitGivesNoWrongAnswer(t *testing.T) {
	p, file, ends := damageable(t)
	refused := 0
	for i, at := range p.places(len(file), ends) {
		damaged := slices.Clone(file[:len(file)-i%2]) // with its index, or without
		damaged[min(at, len(damaged)-1)] ^= 1 << p.IntN(8)
		require.NoError(t, os.WriteFile(p.path("flipped.mdrec"), damaged, 0o600))
		r, err := Open(p.path("flipped.mdrec"))
		whole := ticksWithin(ends, at)
		if err != nil {
			require.Zero(t, whole, err)
			continue
		}
		for _, n := range p.Perm(len(ends)) {
			tick := int64(n + 1)
			if look, err := lookAt(r, tick); err == nil || tick <= whole {
				require.Equal(t, p.looks[tick], look, "tick %d with byte %d flipped: %v", tick, at, err)
			} else if refused++; r.Info().Damage == "" {
				require.ErrorIs(t, err, tape.ErrDamaged)
				require.NotContains(t, err.Error(), "panic")
			}
		}
		require.NoError(t, r.Close())
	}
	require.Positive(t, refused)
}

func TestWhatIsNoRecordingIsNamed(t *testing.T) {
	sample, err := os.ReadFile(samplePath)
	require.NoError(t, err)
	definitions := func(text string) []byte {
		return joinFile(slices.Insert(sampleRecords(t), 0, rawRecord{kind: 'D', payload: []byte(text)}))
	}
	changed := func(old, text string) []byte {
		records := sampleRecords(t)
		records[0].payload = []byte(strings.Replace(string(records[0].payload), old, text, 1))
		return joinFile(records)
	}
	for want, file := range map[string][]byte{
		"the file is empty":                nil,
		"does not start as":                []byte("tick,x,y\n"),
		"start as a massdebug recording":   []byte(strings.ReplaceAll(string(sample), "\r\n", "\n")),
		"version 2, and this massdebug":    append(fileHeader(2), sample[16:]...),
		"no tick was recorded":             joinFile(nil),
		"over the limit of 16 MiB":         definitions(strings.Repeat(" ", 16<<20+1)),
		"over the limit of 524288 objects": definitions(`{"types":[` + strings.Repeat("{},", 1<<19) + "{}]}"),
		"contains itself":                  changed(`"name":"X","offset":0,"type":1`, `"name":"X","offset":0,"type":0`),
		"do not fit":                       changed(`"name":"Y","offset":4`, `"name":"Y","offset":5`),
		"there is no announced type 9":     changed(`"needs":[0]`, `"needs":[9]`),
		"there is no announced type -1":    changed(`"position":{`, `"position":{"computed":true,"from":-1,`),
		`layer "toy" is of no known kind`:  changed(`"kind":7`, `"kind":8`),
		`row "Wild" is of no known kind`:   changed(`"kind":1`, `"kind":3`),
	} {
		_, err := Open(writeBytes(t, file))
		require.ErrorContains(t, err, want)
	}
	_, err = Open(t.TempDir())
	require.ErrorContains(t, err, "not a file")
	_, err = Open("missing.mdrec")
	require.ErrorIs(t, err, os.ErrNotExist)
}

// lastTickIn returns 0 for a file that does not open yet.
func lastTickIn(path string) int64 {
	r, err := Open(path)
	if err != nil {
		return 0
	}
	defer r.Close()
	_, last := r.Ticks()
	return last
}

func TestEntitiesThatCannotBeToldApartAreDamage(t *testing.T) {
	for _, flip := range []int64{3, 3 ^ 4} { // the first sheep has index 3, and the second 4
		records := sampleRecords(t)
		first := &records[slices.IndexFunc(records, func(r rawRecord) bool { return r.kind == 'B' })]
		first.payload = editStream(first.payload, 1, 0, flip)
		r, err := Open(writeBytes(t, joinFile(records)))
		require.NoError(t, err)
		defer r.Close()
		a, _ := r.atMoment(0)
		b, _ := r.atMoment(1)
		_, err = debugcore.Diff(a, b, 10)
		require.ErrorIs(t, err, tape.ErrDamaged)
	}
}

func TestSystemsGoesAroundADamagedDelta(t *testing.T) {
	p := newPasture(t, 40)
	rec := p.start(Options{Path: p.path("whole.mdrec"), EachSystem: true})
	for range 60 {
		p.d.BeginSystem("Walk")
		p.walk()
		p.endTick()
	}
	require.NoError(t, rec.Close())
	want, err := p.open("whole.mdrec").Systems(t.Context())
	require.NoError(t, err)

	file, err := os.ReadFile(p.path("whole.mdrec"))
	require.NoError(t, err)
	blocks := slices.DeleteFunc(splitFile(t, file), func(r rawRecord) bool { return r.kind != 'B' })
	file[blocks[4].end-1] ^= 1
	require.NoError(t, os.WriteFile(p.path("flipped.mdrec"), file, 0o600))
	got, err := p.open("flipped.mdrec").Systems(t.Context())
	require.NoError(t, err)
	require.Equal(t, want, got)
}
