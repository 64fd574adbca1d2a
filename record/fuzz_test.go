package record

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
)

// A fuzzer would never get past a checksum. So its input is a list of edits to the sample, which is
// then written with valid records. An edit is its kind, two numbers that say where, and a value.
const editBytes, maxEdits = 8, 16

var (
	awkwardNumbers = []int64{0, 1, 2, 3, 4, 7, 8, 16, 24, 255, 256, 1 << 16, 1 << 20, 1 << 30, math.MaxInt32, 1 << 32, 1 << 40, math.MaxInt64, -1, math.MinInt64}
	awkwardTexts   = []any{"", "\x1b[2J", ".", "array", "map", "interface", "complex128", "uintptr", "chan", "unsafe.Pointer", "Sheep.Trail[9]", "Barn.Stock"}
)

// jsonNode is a value in the definitions.
type jsonNode struct {
	key   string
	value any
	set   func(any)
}

func appendNodes(nodes []jsonNode, key string, value any, set func(any)) []jsonNode {
	nodes = append(nodes, jsonNode{key, value, set})
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			nodes = appendNodes(nodes, key, value[key], func(v any) { value[key] = v })
		}
	case []any:
		for i := range value {
			nodes = appendNodes(nodes, key, value[i], func(v any) { value[i] = v })
		}
	}
	return nodes
}

func editDefinitions(text []byte, kind byte, where, other int, number int64) []byte {
	var root any
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&root) != nil {
		return text
	}
	nodes := appendNodes(nil, "", root, func(any) {})
	node := nodes[where%len(nodes)]
	like := slices.DeleteFunc(slices.Clone(nodes), func(n jsonNode) bool { return n.key != node.key })
	donor := like[other%len(like)].value
	copied, _ := json.Marshal(donor)
	switch value := node.value.(type) {
	case json.Number:
		node.set(number)
	case bool:
		node.set(!value)
	case string:
		node.set([]any{donor, awkwardTexts[other%len(awkwardTexts)]}[kind&1])
	case []any:
		node.set([]any{value[:other%(len(value)+1)], append(value, value...)}[kind&1])
	case map[string]any:
		// Members that are zero are not stored, so they come from other objects, or from this list.
		if kind&1 == 0 {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(copied, &members)
			for key, member := range members {
				if value[key] == nil {
					value[key] = member
				}
			}
		} else {
			keys := []string{"elem", "key", "len", "kind", "test", "from", "up", "dimensions", "component", "components", "resources", "namesake", "scale"}
			flags := []string{"computed", "named", "head_height", "no_uid", "negate", "ignored", "embedded"}
			value[keys[other%len(keys)]], value[flags[other%len(flags)]] = number, other&16 != 0
		}
	}
	text, _ = json.Marshal(root)
	return text
}

// editStream changes one word of a stream that a block reaches, by a patch of its own.
func editStream(block []byte, which, word int, number int64) []byte {
	patches := splitPatches(block)
	which %= len(patches)
	word %= 8 * int(little.Uint16(patches[which][8:]))
	added := little.AppendUint16(little.AppendUint16(slices.Clone(patches[which][:8]), uint16(word/8+1)), 1)
	added = append(append(added, make([]byte, word/8)...), 1<<(word%8))
	return slices.Concat(slices.Insert(patches, which, little.AppendUint32(added, uint32(number)))...)
}

func edited(sample []rawRecord, edits []byte) []byte {
	records := slices.Clone(sample)
	pick := func(kind byte, n int) *rawRecord {
		var all []*rawRecord
		for i := range records {
			if records[i].kind == kind {
				all = append(all, &records[i])
			}
		}
		if n%2 == 0 { // the first is by far the largest, and all ticks build on it
			return all[0]
		}
		return all[n/2%len(all)]
	}
	var overwrites []func() // which come last, since they break what the other edits parse
	for e := range slices.Chunk(edits[:min(len(edits)/editBytes, maxEdits)*editBytes], editBytes) {
		which, where, other, number := int(e[1]), int(little.Uint16(e[2:])), int(e[4]), int64(int16(little.Uint16(e[6:])))
		if e[5]%4 < 2 {
			number = awkwardNumbers[int(e[6])%len(awkwardNumbers)]
		} else if e[5]%4 == 2 {
			number &= 31
		}
		switch kind := e[0] % 8; kind {
		case 0, 1, 2, 3:
			r := pick('D', which)
			r.payload = editDefinitions(r.payload, kind, where, other, number)
		case 4, 5:
			r := pick('B', which)
			r.payload = editStream(r.payload, other, where, number)
		default:
			overwrites = append(overwrites, func() {
				r := pick("BM"[kind-6], which)
				r.payload = slices.Clone(r.payload)
				r.payload[where%len(r.payload)] = byte(number)
			})
		}
	}
	for _, overwrite := range overwrites {
		overwrite()
	}
	return joinFile(records)
}

var sampleSearches = []string{
	"nan(Sheep) || nan(Spot)", "alive(Sheep.Friend) || alive(InFold)", `Sheep.Line.Root.Founder > Sheep.Name`,
	"Sheep.Trail[1].X > 0 || len(Barn.Stock) > 1", "Sheep.Toy == nil || Sheep.Breed == texel",
	"changed(Sheep) || changed(Barn) || len(Spot - prev(Spot)) > 1", "any(Sheep.Trail, it.X > 1) || count(added(Fleece)) > 1", "true",
}

// sampleWalks are the questions about many ticks.
var sampleWalks = []func(context.Context, *Recording) (any, error){
	func(ctx context.Context, r *Recording) (any, error) {
		return r.First(ctx, "Sheep.Temper == wild && changed(Sheep)")
	},
	func(ctx context.Context, r *Recording) (any, error) { return r.History(ctx, "13") },
	func(ctx context.Context, r *Recording) (any, error) { return r.History(ctx, "Barn") },
	func(ctx context.Context, r *Recording) (any, error) {
		return r.Series(ctx, "count(has(Sheep))", "Barn.Hay", "Sheep.Weight")
	},
	func(ctx context.Context, r *Recording) (any, error) { return r.Systems(ctx) },
	func(ctx context.Context, r *Recording) (any, error) {
		whole, err := Open(samplePath)
		if err != nil {
			return nil, err
		}
		defer whole.Close()
		first, _ := whole.Run(1)
		return Diff(ctx, r, first, DiffOptions{})
	},
}

func TestTheFuzzersQuestionsSuitTheSample(t *testing.T) {
	r, err := Open(samplePath)
	require.NoError(t, err)
	defer r.Close()
	first, err := r.Run(1)
	require.NoError(t, err)
	for _, where := range sampleSearches[1:] {
		require.Positive(t, countOf(t, first, 3, where), where)
	}
	require.Zero(t, countOf(t, first, 3, sampleSearches[0]))
	for _, walk := range sampleWalks {
		_, err := walk(t.Context(), first)
		require.NoError(t, err)
	}
}

// askEverything runs every kind of pass. It may be refused, but not by a recovered fault of ours.
func askEverything(t *testing.T, d, other *debugcore.Debugger) {
	check := func(answer any, err error) {
		if frame, ok := answer.(drawq.Frame); ok {
			require.NotContains(t, fmt.Sprint(frame.Warnings), "runtime error")
		}
		require.NotContains(t, fmt.Sprint(err), "runtime error")
	}
	require.NotContains(t, fmt.Sprint(d.Describe(), d.CollectStats(nil), d.Systems()), "runtime error")
	shapes, overlays := debugcore.DefaultDrawSettings(), debugcore.DefaultOverlaySettings()
	shapes.Enable, shapes.DrawPooledDimmed, overlays.Enable = true, true, true
	for _, fragment := range d.WatchableFragmentNames() {
		for _, property := range d.WatchablePropertyNames(fragment) {
			if len(overlays.Overlays) < 24 {
				overlays.Overlays = append(overlays.Overlays, debugcore.Overlay{Category: "All", Fragment: fragment, Property: property})
			}
		}
	}
	check(d.DrawWorld(shapes))
	check(d.DrawTextOverlays(overlays))
	check(d.Resources())
	check(d.Archetypes())
	check(d.Fingerprint())
	check(d.Summarize("Flock", "Sheep.Temper"))
	check(d.Summarize("", "Spot.X * Barn.Hay"))
	check(d.Density(debugcore.DensitySettings{Width: 9, Height: 9, Columns: 3, Rows: 3}))
	check(debugcore.Diff(d, other, 20))
	check(d.EntityByUID(drawq.IntUID(13)))
	for _, where := range sampleSearches {
		matches, err := d.Find(where, 4)
		check(nil, err)
		for i := 0; where == "true" && i < len(matches.Entities); i++ {
			check(d.Inspect(matches.Entities[i]))
		}
	}
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func FuzzOpen(f *testing.F) {
	sample, rng := sampleRecords(f), rand.NewChaCha8([32]byte{})
	for i := range 48 {
		edits := make([]byte, i%4*editBytes)
		_, _ = rng.Read(edits)
		f.Add(byte(i), edits)
	}
	f.Fuzz(func(t *testing.T, choice byte, edits []byte) {
		file, before := edited(sample, edits), allocatedBytes()
		if choice&0x80 != 0 { // so that the index is not used
			file = file[:len(file)-1]
		}
		reader, err := mdrec.NewReader(bytes.NewReader(file), int64(len(file)), kernel.Best())
		if err != nil {
			return
		}
		r := &Recording{past: past.Stored(reader), options: []debugcore.Option{debugcore.WithWorkers(1)}}
		r.past.Player.Limit = 256 << 10
		defer r.Close()
		if choice&0x40 == 0 {
			r.options = append(r.options, withToyLayer)
		}
		info := r.Info()
		require.NotEmpty(t, info.String())
		for _, run := range info.Runs {
			one, err := r.Run(run.Run)
			require.NoError(t, err)
			_, _ = one.At(run.Last)
			require.NotContains(t, fmt.Sprint(sampleWalks[int(choice)%len(sampleWalks)](t.Context(), one)), "runtime error")
			require.LessOrEqual(t, len(slices.Collect(one.oneRun().All())), len(sample))
		}
		_, end := reader.Span()
		a, errA := r.atMoment(int64(choice&15) % end)
		b, errB := r.atMoment(int64(choice>>2&15) % end)
		if require.NotContains(t, fmt.Sprint(errA, errB), "runtime error"); errA == nil && errB == nil {
			askEverything(t, a, b)
		}
		require.Less(t, allocatedBytes()-before, uint64(256<<20))
	})
}

// No byte of the heap vouches for the length of such a list, so no pass may loop over it.
func TestAVastListOfNothingIsQuick(t *testing.T) {
	records := sampleRecords(t)
	records[0].payload = bytes.Replace(records[0].payload, []byte(`"text":"[]record.Spot"`), []byte(`"text":"[]record.InFold","elem":18`), 1)
	const sheepTrack, sheepBytes, lengthAt = 256 + 2, 88, 48
	for i, r := range records {
		if r.kind == 'B' {
			at := slices.IndexFunc(splitPatches(r.payload), func(patch []byte) bool { return little.Uint16(patch[6:]) == sheepTrack })
			records[i].payload = editStream(r.payload, at, (2*sheepBytes+lengthAt)/4+strconv.IntSize/64, 1<<30)
			break
		}
	}
	r, err := Open(writeBytes(t, joinFile(records)), withToyLayer)
	require.NoError(t, err)
	defer r.Close()
	first, err := r.Run(1)
	require.NoError(t, err)
	require.Equal(t, 1, countOf(t, first, 1, "len(Sheep.Trail) > 1e9"))
	require.Zero(t, countOf(t, first, 1, "any(Sheep.Trail, Spot.X < 0)"))
	a, err := first.At(1)
	require.NoError(t, err)
	b, err := first.atMoment(1)
	require.NoError(t, err)
	askEverything(t, a, b)
}
