package record

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// The third release wrote these on linux/amd64. Every release must open them, so they are never written again. They
// are gzipped because a second index record takes over 4,096 moments.
const (
	harbourPath     = "testdata/v1-harbour.mdrec.gz"
	harbourPartPath = "testdata/v1-harbour-part.mdrec.gz"
)

// They were made with: go test -trimpath -buildvcs=true -run TestTheStoredHarbour -make-samples
var makeSamples = flag.Bool("make-samples", false, "write the samples of the harbour, unless they exist")

// recordHarbour returns a recording of the harbour, and a part of it.
func recordHarbour(t *testing.T) (whole, part []byte) {
	dir := t.TempDir()
	h := newHarbour(t)
	var err error
	h.rec, err = Start(h.d, Options{
		Path:       filepath.Join(dir, "whole.mdrec"),
		Memory:     32 << 20,
		EachSystem: true,
		Except:     []string{"Papers"},
		Labels:     map[string]string{"seed": "42", "place": "Århus"},
		Log:        io.Discard,
	})
	require.NoError(t, err)
	h.play()
	require.ErrorContains(t, h.rec.Close(), "at tick 161, nothing is recorded until the world fits")

	r, err := Open(filepath.Join(dir, "whole.mdrec"))
	require.NoError(t, err)
	defer r.Close()
	_, err = r.Between(164, 165).Trim(t.Context(), filepath.Join(dir, "part.mdrec"))
	require.NoError(t, err)
	whole, err = os.ReadFile(filepath.Join(dir, "whole.mdrec"))
	require.NoError(t, err)
	part, err = os.ReadFile(filepath.Join(dir, "part.mdrec"))
	require.NoError(t, err)
	return whole, part
}

func storeSample(t *testing.T, path string, data []byte) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	require.NoError(t, err, "a sample that has been released is never made again")
	packer, err := gzip.NewWriterLevel(file, gzip.BestCompression)
	require.NoError(t, err)
	_, err = packer.Write(data)
	require.NoError(t, errors.Join(err, packer.Close(), file.Close()))
}

func loadSample(t *testing.T, path string) []byte {
	packed, err := os.ReadFile(path)
	require.NoError(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	return data
}

func TestTheStoredHarbourHasAllOfTheFormatAndEveryValue(t *testing.T) {
	if *makeSamples {
		whole, part := recordHarbour(t)
		storeSample(t, harbourPath, whole)
		storeSample(t, harbourPartPath, part)
	}
	whole := loadSample(t, harbourPath)
	checkHarbour(t, whole, loadSample(t, harbourPartPath))

	r, err := Open(writeBytes(t, whole))
	require.NoError(t, err)
	defer r.Close()
	build := r.Info().Build
	require.Equal(t, "github.com/massdebug/massdebug/record.test", build.Package)
	require.Equal(t, "github.com/massdebug/massdebug", build.Module)
	require.Regexp(t, "^[0-9a-f]{40}$", build.Commit)
	require.Regexp(t, `^go1\.`, build.Go)
}

func TestTheHarbourRecordedNowAnswersTheSame(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes long under the race detector")
	}
	whole, part := recordHarbour(t)
	checkHarbour(t, whole, part)
}

// harbourFile reads a file twice: by the page of the format, and with the product.
type harbourFile struct {
	plain     *plainReader
	recording *Recording
	debuggers func() *debugcore.Debugger // on one moment after another
}

func openHarbourFile(t *testing.T, file []byte) harbourFile {
	r, err := Open(writeBytes(t, file))
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	moments := slices.Collect(r.everyRun().All())
	return harbourFile{
		plain:     newPlainReader(t, file, Papers{}, Berth{}, Moored{}, Boat{}, Port{}, Buoy{}, &Guild{}, int16(0)),
		recording: r,
		debuggers: func() *debugcore.Debugger {
			d, err := r.debuggerAt(moments[0])
			require.NoError(t, err)
			moments = moments[1:]
			return d
		},
	}
}

// checkNext holds the file's next moment to the harbour as it is now.
func (f harbourFile) checkNext(t *testing.T, h *harbour, at harbourMoment) {
	f.plain.advance()
	require.True(t, reflect.DeepEqual(h.values(), f.plain.values()), "the bytes of %+v", at)
	differences, err := debugcore.Diff(h.d, f.debuggers(), 5)
	require.NoError(t, err)
	require.Empty(t, differences.List, "%+v", at)
}

// checkHarbour plays the harbour with no recorder, and holds each moment of the two files to it.
func checkHarbour(t *testing.T, wholeFile, partFile []byte) {
	whole := openHarbourFile(t, wholeFile)
	part := openHarbourFile(t, partFile)
	var sharing sharingCheck
	h := newHarbour(t)
	h.visit = func(want harbourMoment) {
		got, _ := whole.plain.peek()
		require.Equal(t, want, got)
		whole.checkNext(t, h, want)
		sharing.check(t, whole.plain, want)

		// A part has the tick before each stretch with no system, and with flags of its own.
		next, more := part.plain.peek()
		isLeadIn := next.system == "" && want.flags&partialFlag == 0
		if more && next.run == want.run && next.tick == want.tick && (next == want || isLeadIn) {
			part.checkNext(t, h, want)
		}
	}
	h.play()
	for _, file := range []harbourFile{whole, part} {
		_, more := file.plain.peek()
		require.False(t, more)
	}
	require.Equal(t, 11, part.plain.moments)
	require.Equal(t, true, part.plain.World["lacks_earlier"])
	require.Contains(t, part.plain.World, "numbering")

	require.Positive(t, whole.plain.heapNumber, "the heap was started afresh after the gap")
	require.Greater(t, len(whole.plain.SpreadKeys[0]), 1)
	require.Equal(t, len(slices.Concat(whole.plain.SpreadKeys...)), whole.plain.parts)
	checkChainedIndex(t, wholeFile)
	checkHarbourDefinitions(t, whole.plain)
	checkHarbourInfo(t, whole.recording.Info())
}

// sharingCheck looks at where things are in the heap, in the ticks before any boat is removed.
type sharingCheck struct {
	feePlaces map[uint32]int // by the key
}

func (c *sharingCheck) check(t *testing.T, r *plainReader, at harbourMoment) {
	if at.run != 0 || at.tick < 101 || at.tick > 108 {
		return
	}
	port := streamID(512, 0)
	crew := r.word(r.field(port, 0, "Port", "Crew"), 0)
	boatID := slices.IndexFunc(r.Schemas[0].Components, func(number int) bool { return r.Types[number].Name == "Boat" })
	for row := range 3 {
		watch := r.word(r.field(streamID(256+boatID, 1), row, "Boat", "Watch"), 0)
		require.Equal(t, crew+4*2*row, watch, "slices of one array share a window")
	}

	fees := r.word(r.field(port, 0, "Port", "Fees"), 0)
	places := map[uint32]int{}
	for place := range int(little.Uint64(r.heap(fees, 8))) {
		places[little.Uint32(r.heap(fees+8+16*place, 4))] = place
	}
	for key, place := range c.feePlaces {
		if now, stays := places[key]; stays && len(places) == len(c.feePlaces) {
			require.Equal(t, place, now, "an entry of a map keeps its place")
		}
	}
	c.feePlaces = places
}

// checkChainedIndex follows the index back from the end, and holds its entries to the records.
func checkChainedIndex(t *testing.T, file []byte) {
	var want []byte
	start := 16
	for _, r := range splitFile(t, file) {
		switch r.kind {
		case 'M':
			want = append(little.AppendUint64(want, uint64(start)), r.payload[:24]...)
		case 'D':
			want = append(little.AppendUint64(want, uint64(start)), make([]byte, flagsAt)...)
			want = little.AppendUint32(want, definitionsFlag)
		}
		start = r.end
	}
	require.EqualValues(t, 'E', file[len(file)-24])
	var entries []byte
	links := 0
	for at := little.Uint64(file[len(file)-8:]); at != 0; at = little.Uint64(file[at+16:]) {
		require.EqualValues(t, 'I', file[at])
		payload := file[at+16:][:little.Uint32(file[at+4:])]
		entries = slices.Concat(payload[8:], entries)
		links++
	}
	require.Equal(t, 2, links)
	require.True(t, bytes.Equal(want, entries))
}

func checkHarbourDefinitions(t *testing.T, r *plainReader) {
	require.Equal(t, map[string]any{"seed": "42", "place": "Århus"}, r.World["labels"])
	require.EqualValues(t, 100, r.World["start_tick"])
	require.Contains(t, r.World["build"], "go")
	require.Len(t, r.Schemas, 2)
	require.True(t, slices.ContainsFunc(r.Types, func(described plainType) bool {
		return described.Name == "Papers" && slices.Equal(described.Kept, []string{"UID"})
	}))

	names := map[any]any{}
	for _, entry := range r.EnumNames {
		names[entry["name"]] = entry["value"]
	}
	require.Equal(t, map[any]any{"oars": float64(math.MaxUint64), "sloop": 0.0, "ketch": 1.0}, names)

	require.Len(t, r.Origins, 2)
	sail := map[string]any{"system": "Sail", "package": "github.com/massdebug/massdebug/record", "type": "sailing"}
	require.Equal(t, sail, r.Origins[0])
	require.Equal(t, "Trade", r.Origins[1]["system"])
	require.Equal(t, "harbour_test.go", r.Origins[1]["file"])
	require.Positive(t, r.Origins[1]["line"])

	var marks []string
	for _, mark := range r.Marks {
		marks = append(marks, fmt.Sprint(mark["kind"], " ", mark["run"], " ", mark["tick"]))
	}
	require.Equal(t, []string{"trip 0 104", "gap 0 160", "doubt 0 165", "panic 1 164", "close 2 4100"}, marks)
	require.Equal(t, "Sail", r.Marks[3]["system"])
	require.Contains(t, r.Marks[3]["stack"], "(*harbour).stumble")
	require.EqualValues(t, harbourTicks, r.Costs[len(r.Costs)-1]["ticks"])
}

// harbourTicks counts the ticks that are recorded in the three runs.
const harbourTicks = 63 + 2 + harbourIdleTicks

func checkHarbourInfo(t *testing.T, info Info) {
	require.Empty(t, info.Damage)
	require.Equal(t, map[string]string{"seed": "42", "place": "Århus"}, info.Labels)
	require.Equal(t, []string{"Sail", "Trade"}, info.Systems)
	require.Equal(t, []string{"record.Papers.UID"}, info.RecordedAnyway)
	require.EqualValues(t, harbourTicks, info.Cost.Ticks)

	require.Len(t, info.Runs, 3)
	require.Len(t, info.Runs[0].Gaps, 1)
	require.Len(t, info.Runs[1].Marks, 1)
	reason := info.Runs[0].Gaps[0].Reason
	stack := info.Runs[1].Marks[0].Stack
	trip := info.Runs[0].Marks[0].Text
	require.Regexp(t, `^tripwire "flood": (1 matched )?Port\.Lights\[2\]$`, trip) // the stored sample has the count
	require.Contains(t, reason, "Memory is 32 MiB")
	require.Contains(t, stack, "(*harbour).stumble")
	require.Equal(t, []RunInfo{
		{
			Run: 1, First: 101, Last: 165, Recorded: 63, Start: new(int64(100)),
			Gaps: []Gap{{After: 160, Before: 163, Reason: reason}},
			Marks: []Mark{
				{Tick: 104, Kind: TripMark, Text: trip},
				{Tick: 165, Kind: DoubtMark, Text: "earlier ticks may lack changes: a device wrote"},
			},
		},
		{
			Run: 2, First: 164, Last: 165, Recorded: 2, Gaps: []Gap{},
			Marks: []Mark{{Tick: 164, Kind: PanicMark, Text: "panic: aground", System: "Sail", Stack: stack}},
		},
		{Run: 3, First: 1, Last: harbourIdleTicks, Recorded: harbourIdleTicks, Gaps: []Gap{}, Marks: []Mark{}},
	}, info.Runs)
}
