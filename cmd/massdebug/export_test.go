package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mlange-42/ark/ecs"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// recordTicks records a world after each call of step, in a file of some name.
func recordTicks(t testing.TB, name string, ticks int, step func(*ecs.World, int), options ...debugcore.Option) string {
	world, path := ecs.NewWorld(), filepath.Join(t.TempDir(), name+".mdrec")
	step(world, 1)
	d, err := arkdebug.Attach(world, options...)
	require.NoError(t, err)
	defer d.Close()
	recorder, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	d.Tick()
	for tick := 2; tick <= ticks; tick++ {
		step(world, tick)
		d.Tick()
	}
	require.NoError(t, recorder.Close())
	return path
}

// recordOne records one tick with an entity for each value.
func recordOne[T any](t *testing.T, name string, values ...T) string {
	return recordTicks(t, name, 1, func(world *ecs.World, _ int) {
		for _, value := range values {
			ecs.NewMap1[T](world).NewEntity(&value)
		}
	}, debugcore.WithoutUID())
}

// exportTo writes a file, and returns its path.
func exportTo(t testing.TB, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	got := massdebug(append([]string{"export", "-o", path}, args...)...)
	require.Equal(t, result{stderr: got.stderr}, got)
	return path
}

type (
	mood    uint8
	vec     struct{ X, Y float32 }
	wrapped struct{ vec }
	asleep  struct{}
	childOf struct{ ecs.RelationMarker }
	chain   struct {
		Depth int8
		Next  *chain
	}
	exotic struct {
		Big    uint64
		Low    int64
		Ratio  float64
		Mood   mood
		Wait   time.Duration
		Born   time.Time
		Home   netip.Addr
		Hits   atomic.Int32
		Friend ecs.Entity
		Pair   [2]bool
		Chain  *chain
		Trail  []int16
		N, n   uint32
	}
)

func (m mood) String() string { return [...]string{"", "=calm"}[m] }

func recordExotic(t *testing.T) string {
	return recordTicks(t, "zoo", 1, func(world *ecs.World, _ int) {
		first := ecs.NewMap2[wrapped, asleep](world).NewEntity(&wrapped{vec{0.1, float32(math.Inf(-1))}}, &asleep{})
		values := ecs.NewMap2[exotic, childOf](world)
		full, _ := values.Get(values.NewEntity(&exotic{
			Big: math.MaxUint64, Low: math.MinInt64 + 1, Ratio: math.NaN(), Mood: 1, Wait: time.Second,
			Born: time.Date(2026, 1, 2, 3, 4, 5, 6000, time.FixedZone("", 3600)), Home: netip.MustParseAddr("10.0.0.1"),
			Friend: first, Pair: [2]bool{false, true}, Chain: &chain{Depth: -3}, Trail: []int16{7, -8}, N: math.MaxUint32, n: 2,
		}, &childOf{}, ecs.Rel[childOf](first)))
		full.Hits.Store(-5)
		values.NewEntity(&exotic{Ratio: 2}, &childOf{}, ecs.Rel[childOf](first))
	}, debugcore.WithoutUID())
}

func TestExportGivesEachKindOfFieldItsColumns(t *testing.T) {
	path := recordExotic(t)
	got := massdebug("export", path, "-o", "-")
	assert.Equal(t, "run,tick,uid,entity,generation,wrapped_X,wrapped_Y,asleep,"+
		"exotic_Big,exotic_Low,exotic_Ratio,exotic_Mood,exotic_Mood_name,exotic_Wait,exotic_Born,exotic_Home,exotic_Hits,"+
		"exotic_Friend_entity,exotic_Friend_generation,exotic_Pair_0,exotic_Pair_1,exotic_Chain_Depth,exotic_N,exotic_n_2,childOf_entity,childOf_generation\n"+
		`"zoo",1,2,2,0,0.1,-Inf,true,,,,,,,,,,,,,,,,,,`+"\n"+
		`"zoo",1,3,3,0,,,false,18446744073709551615,-9223372036854775807,NaN,1,"'=calm",1000000000,2026-01-02T02:04:05.000006Z,"10.0.0.1",-5,2,0,false,true,-3,4294967295,2,2,0`+"\n"+
		`"zoo",1,4,4,0,,,false,0,0,2.0,0,,0,,,0,,,false,false,,0,0,2,0`+"\n", got.stdout)
	assert.Contains(t, got.stderr, "no column for exotic.Chain.Next, exotic.Trail;")

	assert.Equal(t, "run,tick,uid,entity,generation,exotic_Trail,exotic_Trail_1\n"+`"zoo",1,3,3,0,"[7 -8]",-8`+"\n"+`"zoo",1,4,4,0,"[]",`+"\n",
		output(t, "export", path, "-o", "-", "-fields", " EXOTIC.trail, exotic.Trail[1],", "-fields", "exotic.Trail"))
	long := massdebug("export", recordOne(t, "long", make([]int, 5000)), "-o", "-", "-fields", "[]int")
	assert.Contains(t, long.stderr, "too long to print whole")
	assert.Contains(t, output(t, "export", recordOne(t, "short", []string{"well…"}), "-o", "-", "-fields", "[]string"), "well…")
}

type note struct{ Text string }

var awkwardNotes = []note{{"=1+1"}, {" +cmd"}, {"-2"}, {"-2+3"}, {"@x"}, {"\u200b＝1"}, {"\t=1"}, {"a,\"b\"\n\x1b"}, {"\xff"}, {""}, {"狐 = 1"}}

func TestExportedTextIsNoFormula(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(output(t, "export", recordOne(t, "=run", awkwardNotes...), "-o", "-"))).ReadAll()
	require.NoError(t, err)
	var cells []string
	for _, row := range rows[1:] {
		assert.Equal(t, "'=run", row[0])
		cells = append(cells, row[5])
	}
	assert.Equal(t, []string{"'=1+1", "' +cmd", "-2", "'-2+3", "'@x", "'\u200b＝1", "'\t=1", "a,\"b\"\n\\x1b", `\xff`, "", "狐 = 1"}, cells)
}

type (
	tally struct {
		ID    int64
		Count int32
		Idle  bool
	}
	late struct{ Level float64 }
)

// The reference is written down from the world itself, as that runs.
func TestExportMatchesRandomWorlds(t *testing.T) {
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 1))
		var want []string
		var alive []ecs.Entity
		nextID := int64(-1 << 62)
		path := recordTicks(t, "r", 9, func(world *ecs.World, tick int) {
			tallies, notes := ecs.NewMap1[tally](world), ecs.NewMap1[note](world)
			for range random.IntN(3000) + 1 {
				nextID++
				entity := tallies.NewEntity(&tally{ID: nextID, Idle: random.IntN(4) == 0})
				if alive = append(alive, entity); random.IntN(5) == 0 {
					notes.Add(entity, &note{fmt.Sprint("n", nextID)})
				}
				if tick > 4 && random.IntN(3) == 0 {
					ecs.NewMap1[late](world).Add(entity, &late{0.5})
				}
			}
			random.Shuffle(len(alive), func(i, j int) { alive[i], alive[j] = alive[j], alive[i] })
			for _, entity := range alive[:len(alive)/8] {
				world.RemoveEntity(entity)
			}
			alive = alive[len(alive)/8:]
			for _, entity := range alive {
				value, text, level := tallies.Get(entity), "", ""
				if value.Count = random.Int32N(100) - 20; value.Count >= 60 || tick%2 != 0 || tick < 3 {
					continue
				}
				if notes.HasAll(entity) {
					text = `"` + notes.Get(entity).Text + `"`
				}
				if tick > 4 && ecs.NewMap1[late](world).HasAll(entity) {
					level = "0.5"
				}
				want = append(want, fmt.Sprintf(`"r",%d,%d,%d,%d,%v,%d,%s,%s`, tick, value.ID, entity.ID(), entity.Gen(), value.Idle, value.Count, text, level))
			}
		}, debugcore.WithUID("tally.ID"), debugcore.WithCategories(debugcore.Category{Key: "T", With: []string{"tally"}, Active: debugcore.Is("tally.Idle", false)}))

		got := strings.Fields(output(t, "export", path, "-o", "-", "-fields", "tally.Count,note,late", "-where", "tally.Count < 60", "-from", "3", "-every", "2"))
		require.Equal(t, "run,tick,uid,entity,generation,pooled,tally_Count,note_Text,late_Level", got[0])
		got = got[1:]
		slices.Sort(got)
		slices.Sort(want)
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestExportOfRunsResourcesAndChanges(t *testing.T) {
	path := depot{again: true}.record(t)
	table := func(args ...string) string { return output(t, append([]string{"export", path, "-o", "-"}, args...)...) }
	assert.Equal(t, "run,tick,ledger_Delivered\n\"the depot#1\",2,0\n\"the depot#2\",2,1\n", table("-fields", "ledger.Delivered", "-tick", "2"))
	assert.Equal(t, "run,tick,ledger_Fees\n\"the depot#1\",12,0\n", table("-fields", "ledger.Fees", "-run", "1", "-where", "changed(parcel.Weight)"))
	assert.Equal(t, "run,tick,uid,entity,generation,parcel_Weight,ledger_Fees\n\"the depot#1\",12,107,9,0,-2.0,0\n",
		table("-fields", "parcel.Weight,ledger.Fees", "-run", "1", "-where", "changed(parcel.Weight)"))
	assert.Equal(t, "run,tick,uid,entity,generation,position_X\n", table("-fields", "position.X", "-where", "false"))
	assert.Contains(t, massdebug("export", path, "-o", "-", "-tick", "30").stderr, "the depot#2 has none of the chosen ticks")
}

// Three builds of one program, in which a component has changed.
func recordBuilds(t *testing.T) (old, newer, other string) {
	{
		type stock struct{ Count int16 }
		old = recordOne(t, "run", stock{-1})
	}
	{
		type stock struct {
			Price float32
			Count uint32
		}
		newer = recordOne(t, "run", stock{2.5, math.MaxUint32})
	}
	type stock struct{ Count string }
	return old, newer, recordOne(t, "other", stock{"many"})
}

func TestExportJoinsBuildsByName(t *testing.T) {
	old, newer, other := recordBuilds(t)
	name := func(path string) string { return `"` + filepath.ToSlash(strings.TrimSuffix(path, ".mdrec")) + `"` }
	assert.Equal(t, "run,tick,uid,entity,generation,stock_Count,stock_Price\n"+name(old)+",1,2,2,0,-1,\n"+name(newer)+",1,2,2,0,4294967295,2.5\n",
		output(t, "export", old, newer, "-o", "-"))
	assert.Contains(t, massdebug("export", old, newer, "-o", "-", "-fields", "stock.Price").stderr, "stock.Price is empty in 1 of 2 runs")
	fails(t, 1, "stock.Count is text, but int32 in run", "export", old, other, "-o", "-")
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	path, dir := depot{}.record(t), t.TempDir()
	out := filepath.Join(dir, "out.CSV")
	require.NoError(t, os.WriteFile(out, []byte("old"), 0o600))
	for _, c := range []struct {
		code  int
		cause string
		args  []string
	}{
		{2, "Weight", []string{"-fields", "parcel.Wieght"}},
		{2, `component "parsel" is not in the recording; did you mean "parcel"`, []string{"-fields", "parsel"}},
		{2, `"parsel" is not in the recording`, []string{"-where", "has(parsel)"}},
		{2, "want names", []string{"-fields", " , "}},
		{2, "Wieght", []string{"-where", "parcel.Wieght < 0"}},
		{1, "the depot has ticks 1 to 40", []string{"-from", "41"}},
		{1, "run 2 is not in the recording", []string{"-run", "2"}},
		{2, "give -tick, or else -from and -to", []string{"-tick", "3", "-to", "4"}},
		{2, "is after", []string{"-from", "5", "-to", "4"}},
		{2, "1 or more", []string{"-every", "0"}},
		{2, "named twice", []string{path}},
		{1, "missing.mdrec", []string{"missing.mdrec"}},
		{2, "does not go with", []string{"-format", "parquet"}},
		{2, "want parquet or csv", []string{"-format", "xlsx"}},
		{2, "add -format", []string{"-o", filepath.Join(dir, "out.txt")}},
		{2, "would replace the recording", []string{"-o", path, "-format", "csv"}},
		{2, "say where to write", []string{"-o", ""}},
		{1, "cannot write", []string{"-o", filepath.Join(dir, "none", "out.csv")}},
	} {
		if !slices.Contains(c.args, "-o") {
			c.args = append(c.args, "-o", out)
		}
		fails(t, c.code, c.cause, append([]string{"export", path}, c.args...)...)
	}
	if runtime.GOOS == "linux" {
		for _, format := range []string{"csv", "parquet"} {
			fails(t, 1, `cannot write "/dev/full": no space`, "export", path, "-o", "/dev/full", "-format", format)
		}
	}

	// The export warns of the lists that it skips just before it starts to write.
	ctx, interrupt := context.WithCancel(t.Context())
	assert.Equal(t, 130, run(ctx, []string{"export", recordExotic(t), "-o", out}, io.Discard, onWrite(func([]byte) { interrupt() })))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	kept, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, []any{1, "old"}, []any{len(left), string(kept)})
}

func TestExportReplacesOnlyItsOwnFormat(t *testing.T) {
	path, other := depot{}.record(t), depot{}.record(t)
	out := filepath.Join(t.TempDir(), "out")
	for format, otherFormat := range map[string]string{"csv": "parquet", "parquet": "csv"} {
		// The input is missing, so this refusal comes before any work.
		fails(t, 1, "is a recording, not a", "export", "missing.mdrec", "-o", other, "-format", format)
		for range 2 {
			assert.Zero(t, massdebug("export", path, "-o", out, "-format", format).code)
		}
		fails(t, 1, "is left alone", "export", path, "-o", out, "-format", otherFormat)
		require.NoError(t, os.Remove(out))
	}
}

// recordDamaged records ten ticks, of which the fifth is the first that cannot be read.
func recordDamaged(t *testing.T) string {
	random := rand.New(rand.NewPCG(1, 2))
	path := recordTicks(t, "run", 10, func(world *ecs.World, tick int) {
		if tick == 1 {
			ecs.NewMap1[late](world).NewBatch(2000, &late{})
		}
		for query := ecs.NewFilter1[late](world).Query(); query.Next(); {
			query.Get().Level = random.Float64()
		}
	})
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	// A tick can be rebuilt from either end of the file, so it takes two faults to lose one.
	data[len(data)*41/100] ^= 1
	data[len(data)*75/100] ^= 1
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestExportNamesADamagedTick(t *testing.T) {
	path := recordDamaged(t)
	out := filepath.Join(t.TempDir(), "out.parquet")
	fails(t, 1, "tick 5: the recording is damaged", "export", path, "-o", out)
	fails(t, 1, "; -to 4 leaves that out", "export", path, "-o", out)
	assert.NoFileExists(t, out)
	assert.Equal(t, 1+4*2000, strings.Count(output(t, "export", path, "-o", "-", "-to", "4"), "\n"))
}

func TestToIsAdvisedOnlyWhereItHelps(t *testing.T) {
	path := recordDamaged(t)
	fails(t, 1, "set -to to an earlier tick", "series", path, "late.Level")
	for _, args := range [][]string{
		{"series", path, "late.Level"},
		{"first", path, "count() > 0"},
		{"history", path, "2.0"},
		{"systems", path},
		{"diff", path, path},
		{"export", path, "-o", "-"},
	} {
		assert.NotEmpty(t, output(t, append(args, "-to", "4")...), args)
	}
	for _, args := range [][]string{
		{"series", path, "late.Level", "-from", "5"},
		{"series", path, "late.Level", "-tick", "5"},
		{"find", path, "late.Level > 0", "-tick", "5"},
		{"export", path, "-o", filepath.Join(t.TempDir(), "out.csv"), "-from", "5"},
	} {
		got := massdebug(args...)
		assert.Contains(t, got.stderr, "the recording is damaged", args)
		assert.NotContains(t, got.stderr, "-to", args)
	}
}

func TestExportKeepsEverySearch(t *testing.T) {
	assert.Equal(t, "run,tick,uid,entity,generation,parcel_Code\n"+`"the depot",1,101,3,0,101`+"\n", output(t, "export", depot{}.record(t),
		"-o", "-", "-tick", "1", "-fields", "parcel.Code", "-where", "parcel.Code == 101 || parcel.Code == 110 // two", "-where", "parcel.Code < 105"))
}

func TestCSVIsExact(t *testing.T) {
	type memo struct {
		Text string
		At   time.Time
	}
	long := strings.Repeat("é", 3000) + "\r\n\tend"
	path := recordOne(t, "run", memo{long, time.Unix(-1, 999_999_999)}, memo{"", time.Unix(1, 1)})
	assert.Equal(t, "run,tick,uid,entity,generation,memo_Text,memo_At\n"+
		`"run",1,2,2,0,"`+long+`",1969-12-31T23:59:59.999999999Z`+"\n"+
		`"run",1,3,3,0,"",1970-01-01T00:00:01.000000001Z`+"\n", output(t, "export", path, "-o", "-"))
}

// recordTreeAndParcel records a tree without a UID, whose index is the UID of a parcel.
func recordTreeAndParcel(t *testing.T) string {
	return recordTicks(t, "run", 1, func(world *ecs.World, _ int) {
		ecs.NewMap1[position](world).NewEntity(&position{X: 1})
		ecs.NewMap2[position, parcel](world).NewEntity(&position{X: 2}, &parcel{Code: 2})
	}, debugcore.WithUID("parcel.Code"))
}

func TestAnIndexIsNotExportedAsAUID(t *testing.T) {
	assert.Equal(t, "run,tick,uid,entity,generation,position_X\n"+`"run",1,,2,0,1.0`+"\n"+`"run",1,2,3,0,2.0`+"\n",
		output(t, "export", recordTreeAndParcel(t), "-o", "-", "-fields", "position.X"))
}

func TestExportWritesLongSharedTextInPieces(t *testing.T) {
	path := recordOne(t, "run", slices.Repeat([]note{{strings.Repeat("x", 1<<20)}}, 20)...)
	var longest, letters int
	count := onWrite(func(data []byte) {
		longest, letters = max(longest, len(data)), letters+bytes.Count(data, []byte("xxxx"))*4
	})
	require.Zero(t, run(t.Context(), []string{"export", path, "-o", "-"}, count, io.Discard))
	assert.Equal(t, 20<<20, letters)
	assert.Less(t, longest, 6<<20)
}

type onWrite func([]byte)

func (f onWrite) Write(data []byte) (int, error) { f(data); return len(data), nil }

func TestExportMemoryDoesNotGrowWithTheTicks(t *testing.T) {
	if testing.Short() {
		t.Skip("writes millions of rows")
	}
	random := rand.New(rand.NewPCG(1, 2))
	path := recordTicks(t, "long", 200, func(world *ecs.World, tick int) {
		if tick == 1 {
			ecs.NewMap1[late](world).NewBatch(25_000, &late{})
		}
		for query := ecs.NewFilter1[late](world).Query(); query.Next(); {
			query.Get().Level = random.Float64()
		}
	})
	for _, format := range []string{"csv", "parquet"} {
		peak := func(to string) (most, written int) {
			next := 0
			measure := onWrite(func(data []byte) {
				if written += len(data); written >= next {
					var stats runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&stats)
					most, next = max(most, int(stats.HeapAlloc)), written+4<<20
				}
			})
			require.Zero(t, run(t.Context(), []string{"export", path, "-o", "-", "-format", format, "-to", to}, measure, io.Discard))
			return most, written
		}
		short, few := peak("50")
		long, many := peak("200")
		assert.Less(t, long-short, (many-few)/4, format)
	}
}

func openParquet(t *testing.T, path string) *parquet.File {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return file
}

// Spark skips pages by the bounds in a file's index, so those must be true or absent.
func TestParquetBoundsHoldTheirValues(t *testing.T) {
	file := openParquet(t, exportTo(t, "out.parquet", depot{}.record(t)))
	indexed := 0
	for i, chunk := range file.RowGroups()[0].ColumnChunks() {
		index, err := chunk.ColumnIndex()
		if errors.Is(err, parquet.ErrMissingColumnIndex) {
			continue
		}
		require.NoError(t, err)
		pages := chunk.Pages()
		page, err := pages.ReadPage()
		require.NoError(t, err)
		lo, hi, _ := page.Bounds()
		if kind := chunk.Type().Kind(); kind == parquet.Float || kind == parquet.Double {
			assert.Equal(t, "-Inf NaN", fmt.Sprint(index.MinValue(0), index.MaxValue(0)), "the page may have a NaN")
		}
		assert.True(t, chunk.Type().Compare(index.MinValue(0), lo) <= 0 && chunk.Type().Compare(index.MaxValue(0), hi) >= 0, file.Schema().Columns()[i])
		require.NoError(t, pages.Close())
		indexed++
	}
	assert.Positive(t, indexed)
}

func BenchmarkExport(b *testing.B) {
	const entities, ticks = 100_000, 10
	random := rand.New(rand.NewPCG(1, 2))
	path := recordTicks(b, "bench", ticks, func(world *ecs.World, tick int) {
		if tick == 1 {
			ecs.NewMap2[position, tally](world).NewBatch(entities, &position{}, &tally{})
		}
		for query := ecs.NewFilter1[position](world).Query(); query.Next(); {
			*query.Get() = position{random.Float32(), random.Float32()}
		}
	})
	for _, format := range []string{"csv", "parquet"} {
		b.Run("format="+format, func(b *testing.B) {
			for b.Loop() {
				require.Zero(b, run(b.Context(), []string{"export", path, "-o", "-", "-format", format}, io.Discard, io.Discard))
			}
			b.ReportMetric(float64(b.N*entities*ticks)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func TestOnlyAZeroTimeAndOneThatNoTimestampHoldsAreNull(t *testing.T) {
	type due struct{ At time.Time }
	old := time.Date(1492, 10, 12, 0, 0, 0, 0, time.UTC)
	path := recordOne(t, "run", due{time.Unix(1<<62, 0)}, due{time.Unix(-1<<62, 0)}, due{}, due{old})
	got := massdebug("export", path, "-o", "-")
	assert.Equal(t, []string{"due_At", "", "", "", "1492-10-12T00:00:00Z"}, lastCells(t, got.stdout, 1))
	assert.Contains(t, got.stderr, "2 times are null")

	file := exportTo(t, "out.parquet", path)
	calendar, _ := openParquet(t, file).Lookup("org.apache.spark.version")
	assert.Equal(t, "3.2.0", calendar, "without it, Spark 3 refuses a time before 1900")
	assert.Equal(t, []string{fmt.Sprint("1|", old.UnixMicro())}, duckdb(t, file, "select count(due_At), epoch_us(min(due_At)) from $"))
}

func TestExportOfAFileThatLacksItsFirstRun(t *testing.T) {
	world, tick := ecs.NewWorld(), int64(9)
	ecs.AddResource(world, &ledger{Fees: 7})
	d, err := arkdebug.Attach(world, debugcore.WithClock(func() int64 { return tick }))
	require.NoError(t, err)
	defer d.Close()
	recorder, err := record.Start(d, record.Options{Memory: 8 << 20})
	require.NoError(t, err)
	defer recorder.Close()
	d.Tick()
	for tick = 1; tick <= 50_000; tick++ {
		d.Tick()
	}
	path := filepath.Join(t.TempDir(), "late.mdrec")
	require.NoError(t, recorder.Save(path))
	fails(t, 1, "has runs 2 to 2", "export", path, "-o", "-", "-run", "1")
	assert.Equal(t, "run,tick,ledger_Fees\n\"late\",50000,7\n", output(t, "export", path, "-o", "-", "-fields", "ledger.Fees", "-from", "50000"))
}

func TestExportWarnsOfAGapAndKeepsANegativeLabel(t *testing.T) {
	type bulky struct{ Text string }
	world, path := ecs.NewWorld(), filepath.Join(t.TempDir(), "run.mdrec")
	var buffer bulky
	ecs.AddResource(world, &buffer)
	ecs.AddResource(world, &late{})
	d, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer d.Close()
	labels := map[string]string{"gravity": "-9.8"}
	recorder, err := record.Start(d, record.Options{Path: path, Memory: 12 << 20, Labels: labels, Log: io.Discard})
	require.NoError(t, err)
	for _, size := range []int{0, 16 << 20, 0} {
		buffer.Text = strings.Repeat("x", size)
		d.Tick()
	}
	require.ErrorContains(t, recorder.Close(), "Memory is 12 MiB")

	got := massdebug("export", path, "-o", "-", "-fields", "late")
	assert.Equal(t, "run,tick,late_Level,gravity\n"+`"run",1,0.0,"-9.8"`+"\n"+`"run",3,0.0,"-9.8"`+"\n", got.stdout)
	assert.Contains(t, got.stderr, "the recorder skipped what came before the end of tick 3")
	assert.Empty(t, massdebug("export", path, "-o", "-", "-fields", "late", "-to", "1").stderr)
}
