package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// recordOneTick records a tick of a debugger's world, and closes the debugger.
func recordOneTick(t *testing.T, name string, labels map[string]string, d *debugcore.Debugger) string {
	defer d.Close()
	path := filepath.Join(t.TempDir(), name+".mdrec")
	recorder, err := record.Start(d, record.Options{Path: path, Labels: labels, Log: io.Discard})
	require.NoError(t, err)
	d.Tick()
	require.NoError(t, recorder.Close())
	return path
}

// recordLabelled records an Ark world with an entity for each value.
func recordLabelled[T any](t *testing.T, name string, labels map[string]string, values ...T) string {
	world := ecs.NewWorld()
	for _, value := range values {
		ecs.NewMap1[T](world).NewEntity(&value)
	}
	d, err := arkdebug.Attach(world, debugcore.WithoutUID())
	require.NoError(t, err)
	return recordOneTick(t, name, labels, d)
}

// onArcheAndArk runs a test on a recording of each ECS, with an entity for each value.
func onArcheAndArk[T any](t *testing.T, values []T, test func(t *testing.T, path string)) {
	t.Run("ark", func(t *testing.T) { test(t, recordLabelled(t, "run", nil, values...)) })
	t.Run("arche", func(t *testing.T) {
		world := arche.NewWorld()
		mapper := generic.NewMap1[T](&world)
		for _, value := range values {
			mapper.NewWith(&value)
		}
		d, err := debugcore.Attach(&world, debugcore.WithoutUID())
		require.NoError(t, err)
		test(t, recordOneTick(t, "run", nil, d))
	})
}

// lastCells returns the last few cells of each row, with a bar between them.
func lastCells(t *testing.T, text string, count int) []string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(row[len(row)-count:], "|"))
	}
	return lines
}

type (
	stop struct {
		At    vec
		Crew  []string
		Drops map[string]int8
	}
	tour struct {
		Code  int
		Stops []stop
		Grid  [2][]uint8
		Seen  map[vec]struct{}
		Loop  loop
		Bins  map[string][]int
	}
	loop []loop
)

func TestExportGivesEachElementARow(t *testing.T) {
	tours := []tour{
		{Code: 1, Stops: []stop{{At: vec{1, 2}, Crew: []string{"ann", "=bo"}}, {Drops: map[string]int8{"wood": 3, "ore": -1}}}},
		{Code: 2, Grid: [2][]uint8{{5}, {6, 7}}, Seen: map[vec]struct{}{{3, 4}: {}}},
		{Code: 3, Bins: map[string][]int{"a": {4, 2}}, Stops: []stop{{At: vec{8, 9}, Crew: []string{"cy"}}}},
	}
	onArcheAndArk(t, tours, func(t *testing.T, path string) {
		for each, want := range map[string][]string{
			"tour.Stops":         {"tour_Code|tour_Stops_index|tour_Stops_At_X|tour_Stops_At_Y", "1|0|1.0|2.0", "1|1|0.0|0.0", "3|0|8.0|9.0"},
			"tour.stops[].at.x":  {"tour_Code|tour_Stops_index|tour_Stops_At_X", "1|0|1.0", "1|1|0.0", "3|0|8.0"},
			"tour.Stops[].Crew":  {"tour_Code|tour_Stops_index|tour_Stops_Crew_index|tour_Stops_Crew", "1|0|0|ann", "1|0|1|'=bo", "3|0|0|cy"},
			"tour.Stops[].Drops": {"tour_Code|tour_Stops_index|tour_Stops_Drops_key|tour_Stops_Drops", "1|1|ore|-1", "1|1|wood|3"},
			"tour.Grid":          {"tour_Code|tour_Grid_index|tour_Grid_index_2|tour_Grid", "2|0|0|5", "2|1|0|6", "2|1|1|7"},
			"tour.Grid[1]":       {"tour_Code|tour_Grid_1_index|tour_Grid_1", "2|0|6", "2|1|7"},
			"tour.Grid[]":        {"tour_Code|tour_Grid_index|tour_Grid", "1|0|[]", "1|1|[]", "2|0|[5]", "2|1|[6 7]", "3|0|[]", "3|1|[]"},
			`tour.Bins["a"]`:     {"tour_Code|tour_Bins_a_index|tour_Bins_a", "3|0|4", "3|1|2"},
			"tour.Seen":          {"tour_Code|tour_Seen_key_X|tour_Seen_key_Y", "2|3.0|4.0"},
		} {
			got := massdebug("export", path, "-o", "-", "-each", each, "-fields", "tour.Code")
			require.Zero(t, got.code, got.stderr)
			assert.Equal(t, want, lastCells(t, got.stdout, strings.Count(want[0], "|")+1), each)
		}
		fails(t, 2, "tour.Code is a int, not a list or a map", "export", path, "-o", "-", "-each", "tour.Code")
		fails(t, 2, `did you mean "Crew"`, "export", path, "-o", "-", "-each", "tour.Stops[].Crow")
		fails(t, 2, "nested deeper than the limit", "export", path, "-o", "-", "-each", "tour.Loop")
	})
}

// The lists are longer than a block, and so is the table.
func TestExportOfElementsMatchesRandomLists(t *testing.T) {
	type trail struct {
		Code  int
		Steps []int32
	}
	random := rand.New(rand.NewPCG(1, 2))
	trails := make([]trail, 4500)
	want := []string{"trail_Code|trail_Code_times_2|trail_Steps_index|trail_Steps"}
	for code := range trails {
		trails[code] = trail{Code: code, Steps: make([]int32, random.IntN(4))}
		if code%1500 == 700 {
			trails[code].Steps = make([]int32, 9000)
		}
		for i := range trails[code].Steps {
			trails[code].Steps[i] = random.Int32()
			if code >= 10 {
				want = append(want, fmt.Sprintf("%d|%d|%d|%d", code, 2*code, i, trails[code].Steps[i]))
			}
		}
	}
	onArcheAndArk(t, trails, func(t *testing.T, path string) {
		got := output(t, "export", path, "-o", "-", "-each", "trail.Steps", "-fields", "trail.Code,trail.Code * 2", "-where", "trail.Code >= 10")
		require.Equal(t, want, lastCells(t, got, 4))
	})
}

func TestExportOfAGridInAResource(t *testing.T) {
	type grass struct{ Cells [][]float32 }
	lawn := &grass{[][]float32{{1, 2}, {3}}}
	path := recordTicks(t, "run", 2, func(world *ecs.World, tick int) {
		if tick == 1 {
			ecs.AddResource(world, lawn)
		}
		lawn.Cells[1][0] = float32(-tick)
	})
	assert.Equal(t, "run,tick,grass_Cells_index,grass_Cells_index_2,grass_Cells\n"+`"run",2,0,0,1.0`+"\n"+`"run",2,0,1,2.0`+"\n"+`"run",2,1,0,-2.0`+"\n",
		output(t, "export", path, "-o", "-", "-each", "grass.Cells", "-tick", "2"))
}

func TestExportTakesExpressions(t *testing.T) {
	type cargo struct {
		Load, Room int
		Due        time.Time
	}
	onArcheAndArk(t, []cargo{{1, 4, time.Unix(0, 5)}, {3, 0, time.Unix(60, 0)}}, func(t *testing.T, path string) {
		got := output(t, "export", path, "-o", "-", "-fields", "cargo.Load / cargo.Room, count(cargo.Load > 1), cargo.Due + time.Second")
		assert.Equal(t, []string{
			"cargo_Load_over_cargo_Room|count_cargo_Load_gt_1|cargo_Due_plus_time_Second",
			"0.25|1|1970-01-01T00:00:01.000000005Z",
			"Inf|1|1970-01-01T00:01:01Z",
		}, lastCells(t, got, 3))
		assert.Equal(t, "run,tick,count_cargo\n\"run\",1,2\n", output(t, "export", path, "-o", "-", "-fields", "count(cargo)"))
		assert.Equal(t, []string{"cargo_Load_lt_2|cargo_Load_gt_2|has_cargo|cargo_Load_where_cargo_Room_gt_0", "true|false|true|1", "false|true|true|"},
			lastCells(t, output(t, "export", path, "-o", "-", "-fields", "cargo.Load < 2, cargo.Load > 2, has(cargo), cargo.Load where cargo.Room > 0"), 4))
		assert.Equal(t, "run,tick,sum_cargo_Load\n\"run\",1,4\n", output(t, "export", path, "-o", "-", "-fields", "sum(cargo.Load)"))
		fails(t, 2, `did you mean "Room"`, "export", path, "-o", "-", "-fields", "cargo.Load / cargo.Rom")
	})
	assert.Equal(t, []string{"parcel_Weight|prev_parcel_Weight_minus_parcel_Weight", "-2.0|3.5"}, lastCells(t, output(t, "export", depot{}.record(t),
		"-o", "-", "-fields", "parcel.Weight,prev(parcel.Weight) - parcel.Weight", "-where", "changed(parcel.Weight)"), 2))
}

func TestExportHasTheLabelsAsColumns(t *testing.T) {
	first := recordLabelled(t, "a", map[string]string{"seed": "007", "tick": "=fast"}, late{1})
	second := recordLabelled(t, "b", map[string]string{"seed": "", "rain fall": "2.5"}, late{2})
	assert.Equal(t, "run,tick,uid,entity,generation,late_Level,rain_fall,seed,tick_2\n"+
		`"a",1,2,2,0,1.0,,"007","'=fast"`+"\n"+`"b",1,2,2,0,2.0,"2.5","",`+"\n", output(t, "export", first, second, "-o", "-"))
}

func TestExportOfWhatALinkLeadsTo(t *testing.T) {
	assert.Equal(t, []string{"exotic_Friend_wrapped_X|exotic_Friend_wrapped_Y", "0.1|-Inf", "|"},
		lastCells(t, output(t, "export", recordExotic(t), "-o", "-", "-fields", "exotic.Friend.wrapped"), 2))
}

func TestExportKeepsThePreviousTickOfEveryColumnOrRefuses(t *testing.T) {
	args := []string{"export", depot{}.record(t), "-o", "-", "-where", "changed(parcel.Weight)"}
	for i := range 14 {
		args = append(args, "-fields", fmt.Sprint("prev(parcel.Code) + ", i))
	}
	assert.Equal(t, "107|108|109|110|111|112|113|114|115|116|117|118|119|120", lastCells(t, output(t, args...), 14)[1])
	fails(t, 2, "read the previous tick", append(args, "-fields", "prev(parcel.Code)")...)
}
