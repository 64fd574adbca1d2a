package main

import (
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/testtool"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/record"
)

// duckdb returns the lines of a query's result, with a bar between values. A $ stands for the file.
func duckdb(t *testing.T, file, query string) []string {
	t.Helper()
	query = strings.ReplaceAll(query, "$", "'"+file+"'")
	out, err := exec.CommandContext(t.Context(), testtool.Find(t, "duckdb"), "-no-init", "-list", "-noheader", "-c", query).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
}

func TestDuckDBSumsASweepAsSummarizeDoes(t *testing.T) {
	testtool.Find(t, "duckdb")
	paths := map[string]string{}
	args := []string{"-every", "10"}
	for seed := range 3 {
		name := fmt.Sprint("seed-", seed)
		paths[name] = recordBattle(t, name, seed)
		args = append(args, paths[name])
	}
	for _, file := range []string{exportTo(t, "sweep.parquet", args...), exportTo(t, "sweep.csv", args...)} {
		for _, field := range []string{"Health.Current", "Locating.Location.X"} {
			column := strings.ReplaceAll(field, ".", "_")
			lines := duckdb(t, file, fmt.Sprintf("select run, tick, count(%s), sum(%[1]s), min(%[1]s), max(%[1]s) from $ group by all", column))
			require.Len(t, lines, 3*3)
			for _, line := range lines {
				values := strings.Split(line, "|")
				number := func(i int) float64 {
					n, err := strconv.ParseFloat(values[i], 64)
					require.NoError(t, err)
					return n
				}
				recording, err := record.Open(paths[values[0]])
				require.NoError(t, err)
				past, err := recording.At(int64(number(1)))
				require.NoError(t, err)
				want, err := past.Summarize("", field)
				require.NoError(t, err)
				require.NoError(t, recording.Close())
				assert.Equal(t, []any{want.Count, float32(want.Min), float32(want.Max)}, []any{int(number(2)), float32(number(4)), float32(number(5))}, line)
				assert.InEpsilon(t, want.Mean*float64(want.Count), number(3), 1e-6, line)
			}
		}
	}
}

func TestDuckDBFindsNoUIDWhereThereIsNone(t *testing.T) {
	for _, name := range []string{"out.parquet", "out.csv"} {
		file := exportTo(t, name, recordTreeAndParcel(t), "-fields", "position.X")
		assert.Equal(t, []string{"2|1|3"}, duckdb(t, file, "select count(*), count(uid), max(entity) filter (uid = 2) from $"), name)
	}
}

func TestDuckDBReadsTypesAndExactValues(t *testing.T) {
	file := exportTo(t, "zoo.parquet", recordExotic(t))
	var selected, want []string
	for _, column := range [][2]string{
		{"run", "VARCHAR zoo"}, {"tick", "BIGINT 1"}, {"asleep", "BOOLEAN false"}, {"wrapped_X", "FLOAT"},
		{"exotic_Big", "UBIGINT 18446744073709551615"}, {"exotic_Low", "BIGINT -9223372036854775807"}, {"exotic_N", "BIGINT 4294967295"},
		{"exotic_Chain_Depth", "INTEGER -3"}, {"exotic_Ratio", "DOUBLE nan"}, {"exotic_Mood_name", "VARCHAR =calm"},
		{"epoch_us(exotic_Born)", "BIGINT 1767319445000006"},
	} {
		selected, want = append(selected, fmt.Sprintf("concat_ws(' ', typeof(%s), %[1]s)", column[0])), append(want, column[1])
	}
	assert.Equal(t, []string{strings.Join(want, "|")}, duckdb(t, file, "select "+strings.Join(selected, ", ")+" from $ where uid = 3"))
	assert.Equal(t, []string{"3"}, duckdb(t, file, "select uid from $ where isnan(exotic_Ratio)"))
	assert.Equal(t, []string{"4"}, duckdb(t, file, "select uid from $ where exotic_Ratio < 3"), "a NaN must not spoil the bounds")
	assert.Equal(t, []string{"3"}, duckdb(t, file, "select uid from $ where exotic_Big > 1"))
	assert.Equal(t, []string{"3|0.1"}, duckdb(t, file,
		"select a.uid, b.wrapped_X from $ a join $ b on (a.exotic_Friend_entity, a.exotic_Friend_generation) = (b.entity, b.generation)"))

	want = nil
	for _, n := range awkwardNotes {
		want = append(want, hex.EncodeToString([]byte(strings.ReplaceAll(n.Text, "\xff", `\xff`))))
	}
	assert.Equal(t, want, duckdb(t, exportTo(t, "notes.parquet", recordOne(t, "notes", awkwardNotes...)), "select lower(hex(note_Text)) from $ order by uid"))
	assert.Equal(t, []string{"0"}, duckdb(t, exportTo(t, "none.parquet", depot{}.record(t), "-where", "false"), "select count(*) from $"))
}

func TestDuckDBIsNotMisledByANaN(t *testing.T) {
	type sample struct {
		Wide   float64
		Narrow float32
	}
	nan := math.NaN()
	path := recordOne(t, "run", sample{1, 1}, sample{1, 1}, sample{nan, float32(nan)}, sample{1, 1}, sample{1, 1})
	for _, file := range []string{exportTo(t, "out.parquet", path), exportTo(t, "out.csv", path)} {
		var queries []string
		for _, test := range []string{"= 1", "!= 1", "= 'nan'", "> 1", "< 2"} {
			queries = append(queries, "select count(*) from $ where sample_Wide "+test, "select count(*) from $ where sample_Narrow "+test)
		}
		assert.Equal(t, strings.Fields("4 4 1 1 1 1 1 1 4 4"), duckdb(t, file, strings.Join(queries, ";")), file)
	}
}

func TestNoColumnNeedsQuotesInDuckDB(t *testing.T) {
	type Order int8
	labels := map[string]string{"2nd try": "yes"}
	for _, keyword := range duckdb(t, "", "select keyword_name from duckdb_keywords()") {
		labels[keyword] = "yes"
	}
	delete(labels, "order")
	file := exportTo(t, "out.parquet", recordLabelled(t, "run", labels, Order(7)))
	assert.Equal(t, []string{"7"}, duckdb(t, file, "select Order_ from $"))

	var queries []string
	for _, name := range duckdb(t, file, "select column_name from (describe from $) where column_type = 'VARCHAR' offset 1") {
		queries = append(queries, fmt.Sprintf("select %s from t where %[1]s = 'yes' order by %[1]s", name))
	}
	got := duckdb(t, file, "create table t as from $;"+strings.Join(queries, ";"))
	assert.Equal(t, slices.Repeat([]string{"yes"}, len(labels)), got)
}

func recordBattle(t *testing.T, name string, seed int) string {
	battle, err := sim.New(sim.Config{Scene: sim.Battle, Entities: 6000, Seed: uint64(seed)})
	require.NoError(t, err)
	d, err := debugcore.Attach(battle.World(), battle.Options())
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), name+".mdrec")
	recorder, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	for range 30 {
		battle.Step()
		d.Tick()
	}
	require.NoError(t, recorder.Close())
	return path
}
