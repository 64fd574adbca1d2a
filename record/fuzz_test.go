package record

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"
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
	awkwardTexts   = []string{"", "\x1b[2J", ".", "array", "map", "interface", "complex128", "uintptr", "chan", "unsafe.Pointer", "Sheep.Trail[9]", "Barn.Stock"}
)

// jsonNode is a value in the text of the definitions.
type jsonNode struct {
	key        string
	start, end int
	children   []*jsonNode
}

// jsonDocument is a record of definitions. It is parsed once and edited as text, which is many times quicker.
type jsonDocument struct {
	text  []byte
	nodes []*jsonNode
	byKey map[string][]*jsonNode
}

func parseDefinitions(text []byte) *jsonDocument {
	d := &jsonDocument{text: text, byKey: map[string][]*jsonNode{}}
	d.parse(json.NewDecoder(bytes.NewReader(text)), "")
	return d
}

func (d *jsonDocument) parse(decoder *json.Decoder, key string) *jsonNode {
	rest := bytes.TrimLeft(d.text[decoder.InputOffset():], ",: \n")
	node := &jsonNode{key: key, start: len(d.text) - len(rest)}
	d.nodes = append(d.nodes, node)
	d.byKey[key] = append(d.byKey[key], node)
	token, _ := decoder.Token()
	if opening, nests := token.(json.Delim); nests {
		for decoder.More() {
			if opening == '{' {
				name, _ := decoder.Token()
				key = name.(string)
			}
			node.children = append(node.children, d.parse(decoder, key))
		}
		_, _ = decoder.Token()
	}
	node.end = int(decoder.InputOffset())
	return node
}

func (d *jsonDocument) textOf(node *jsonNode) string { return string(d.text[node.start:node.end]) }

// splice replaces a part of a text.
type splice struct {
	start, end int
	text       string
}

// edit changes one value in a way that suits its type.
func (d *jsonDocument) edit(kind byte, where, other int, number int64) splice {
	node := d.nodes[where%len(d.nodes)]
	like := d.byKey[node.key]
	donor := like[other%len(like)]
	otherWay := kind&1 == 1
	replace := func(text string) splice { return splice{node.start, node.end, text} }
	switch d.text[node.start] {
	case 't':
		return replace("false")
	case 'f':
		return replace("true")
	case '"':
		if otherWay {
			quoted, _ := json.Marshal(awkwardTexts[other%len(awkwardTexts)])
			return replace(string(quoted))
		}
		return replace(d.textOf(donor))
	case '[':
		if otherWay {
			var elements []string
			for _, child := range node.children {
				elements = append(elements, d.textOf(child))
			}
			return extend(node, elements)
		}
		end := node.start + 1
		if kept := other % (len(node.children) + 1); kept > 0 {
			end = node.children[kept-1].end
		}
		return splice{end, node.end - 1, ""}
	case '{':
		// Members that are zero are not stored, so they come from other objects, or from these lists.
		if otherWay {
			keys := []string{"elem", "key", "len", "kind", "test", "from", "up", "dimensions", "component", "components", "resources", "namesake", "scale"}
			flags := []string{"computed", "named", "head_height", "no_uid", "negate", "ignored", "embedded"}
			return extend(node, []string{fmt.Sprintf("%q:%d,%q:%t", keys[other%len(keys)], number, flags[other%len(flags)], other&16 != 0)})
		}
		var members []string
		for _, member := range donor.children {
			if !slices.ContainsFunc(node.children, func(own *jsonNode) bool { return own.key == member.key }) {
				members = append(members, fmt.Sprintf("%q:%s", member.key, d.textOf(member)))
			}
		}
		return extend(node, members)
	}
	return replace(strconv.FormatInt(number, 10))
}

// extend adds to the end of an array or an object.
func extend(node *jsonNode, parts []string) splice {
	text := strings.Join(parts, ",")
	if text != "" && len(node.children) > 0 {
		text = "," + text
	}
	return splice{node.end - 1, node.end - 1, text}
}

// spliced passes over a splice inside a part that another has replaced.
func spliced(text []byte, splices []splice) (result []byte) {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	done := 0
	for _, s := range splices {
		if s.start >= done {
			result = append(append(result, text[done:s.start]...), s.text...)
			done = s.end
		}
	}
	return append(result, text[done:]...)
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

// sampleEditor makes edited copies of the sample.
type sampleEditor struct {
	records     []rawRecord
	byKind      map[byte][]int
	definitions map[int]*jsonDocument
	file        []byte // the latest copy
}

func newSampleEditor(t testing.TB) *sampleEditor {
	s := &sampleEditor{records: sampleRecords(t), byKind: map[byte][]int{}, definitions: map[int]*jsonDocument{}}
	for i, r := range s.records {
		s.byKind[r.kind] = append(s.byKind[r.kind], i)
		if r.kind == 'D' {
			s.definitions[i] = parseDefinitions(r.payload)
		}
	}
	return s
}

func (s *sampleEditor) pick(kind byte, n int) int {
	all := s.byKind[kind]
	if n%2 == 0 { // the first is by far the largest, and all ticks build on it
		return all[0]
	}
	return all[n/2%len(all)]
}

func (s *sampleEditor) edited(edits []byte) []byte {
	records := slices.Clone(s.records)
	splices := map[int][]splice{}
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
			at := s.pick('D', which)
			splices[at] = append(splices[at], s.definitions[at].edit(kind, where, other, number))
		case 4, 5:
			r := &records[s.pick('B', which)]
			r.payload = editStream(r.payload, other, where, number)
		default:
			overwrites = append(overwrites, func() {
				r := &records[s.pick("BM"[kind-6], which)]
				r.payload = slices.Clone(r.payload)
				r.payload[where%len(r.payload)] = byte(number)
			})
		}
	}
	for at, list := range splices {
		records[at].payload = spliced(records[at].payload, list)
	}
	for _, overwrite := range overwrites {
		overwrite()
	}
	s.file = joinFileIn(s.file, records)
	return s.file
}

var sampleSearches = []string{
	"nan(Sheep) || nan(Spot)", "alive(Sheep.Friend) || alive(InFold)", `Sheep.Line.Root.Founder > Sheep.Name`,
	"Sheep.Trail[1].X > 0 || len(Barn.Stock) > 1", "Sheep.Toy == nil || Sheep.Breed == texel",
	"changed(Sheep) || changed(Barn) || len(Spot - prev(Spot)) > 1", "any(Sheep.Trail, it.X > 1) || count(added(Fleece)) > 1", "true",
}

var wholeSample = sync.OnceValues(func() (*Recording, error) { return Open(samplePath, debugcore.WithWorkers(1)) })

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
	func(ctx context.Context, r *Recording) (any, error) { return r.Suspects(ctx, SuspectOptions{}) },
	func(ctx context.Context, r *Recording) (any, error) {
		whole, err := wholeSample()
		if err != nil {
			return nil, err
		}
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

// pass asks about one moment. It returns the error, with anything else that could tell of a recovered panic.
type pass func(d *debugcore.Debugger, other func() (*debugcore.Debugger, error)) any

func errorOf[T any](_ T, err error) any { return err }

// samplePasses has every kind of pass.
func samplePasses() []pass {
	type debugger = *debugcore.Debugger
	alone := []func(debugger) any{
		func(d debugger) any { return []any{d.Describe(), d.CollectStats(nil), d.Systems()} },
		drawShapes,
		drawOverlays,
		inspectSome,
		func(d debugger) any { return errorOf(d.Resources()) },
		func(d debugger) any { return errorOf(d.Archetypes()) },
		func(d debugger) any { return errorOf(d.Fingerprint()) },
		func(d debugger) any { return errorOf(d.Summarize("Flock", "Sheep.Temper")) },
		func(d debugger) any { return errorOf(d.Summarize("", "Spot.X * Barn.Hay")) },
		func(d debugger) any { return errorOf(d.EntityByUID(drawq.IntUID(13))) },
		func(d debugger) any {
			return errorOf(d.Density(debugcore.DensitySettings{Width: 9, Height: 9, Columns: 3, Rows: 3}))
		},
	}
	for _, where := range sampleSearches {
		alone = append(alone, func(d debugger) any { return errorOf(d.Find(where, 4)) })
	}
	passes := []pass{diffMoments}
	for _, ask := range alone {
		passes = append(passes, func(d debugger, _ func() (debugger, error)) any { return ask(d) })
	}
	return passes
}

func diffMoments(d *debugcore.Debugger, other func() (*debugcore.Debugger, error)) any {
	second, err := other()
	if err != nil {
		return err
	}
	return errorOf(debugcore.Diff(d, second, 20))
}

func drawShapes(d *debugcore.Debugger) any {
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	settings.DrawPooledDimmed = true
	frame, err := d.DrawWorld(settings)
	return []any{frame.Warnings, err}
}

func drawOverlays(d *debugcore.Debugger) any {
	settings := debugcore.DefaultOverlaySettings()
	settings.Enable = true
	for _, fragment := range d.WatchableFragmentNames() {
		for _, property := range d.WatchablePropertyNames(fragment) {
			if len(settings.Overlays) < 24 {
				settings.Overlays = append(settings.Overlays, debugcore.Overlay{Category: "All", Fragment: fragment, Property: property})
			}
		}
	}
	frame, err := d.DrawTextOverlays(settings)
	return []any{frame.Warnings, err}
}

func inspectSome(d *debugcore.Debugger) any {
	matches, err := d.Find("true", 4)
	errs := []any{err}
	for _, entity := range matches.Entities {
		errs = append(errs, errorOf(d.Inspect(entity)))
	}
	return errs
}

// requireNoFault lets a question be refused, but not because of a recovered fault of ours.
func requireNoFault(t *testing.T, outcome ...any) {
	require.NotContains(t, fmt.Sprint(outcome...), "runtime error")
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// FuzzOpen lets the input choose one question, or two, for each file. To ask them all would take several times as
// long as to open the file, and most of them would not read what an edit has changed.
func FuzzOpen(f *testing.F) {
	// The heap is tiny, so the collector would otherwise run after every few inputs.
	usual := debug.SetGCPercent(400)
	f.Cleanup(func() { debug.SetGCPercent(usual) })
	sample := newSampleEditor(f)
	passes := samplePasses()
	questions := len(passes) + len(sampleWalks) + 1
	rng := rand.NewChaCha8([32]byte{})
	for i := range 8 * questions {
		edits := make([]byte, i/questions%4*editBytes)
		_, _ = rng.Read(edits)
		f.Add(byte(i%questions), byte(rng.Uint64()), byte(rng.Uint64()), edits)
	}
	f.Fuzz(func(t *testing.T, question, earlier, choice byte, edits []byte) {
		file := sample.edited(edits)
		before := allocatedBytes()
		if choice&0x80 != 0 { // so that the index is not used
			file = file[:len(file)-1]
		}
		reader, err := mdrec.NewReader(bytes.NewReader(file), int64(len(file)), kernel.Best())
		if err != nil {
			return
		}
		r := &Recording{past: past.StoredWithin(reader, 256<<10), options: []debugcore.Option{debugcore.WithWorkers(1)}}
		defer r.Close()
		if choice&0x40 == 0 {
			r.options = append(r.options, withToyLayer)
		}
		// An earlier question leaves columns of other moments behind.
		if int(earlier) < questions {
			ask(t, r, passes, int(earlier), choice>>2|choice<<2)
		}
		ask(t, r, passes, int(question)%questions, choice)
		require.Less(t, allocatedBytes()-before, uint64(256<<20))
	})
}

// ask runs a pass, a walk or the check of all runs. choice says on which moments, or on which run.
func ask(t *testing.T, r *Recording, passes []pass, question int, choice byte) {
	_, moments := r.past.Player.Tape.Span()
	switch {
	case question < len(passes):
		d, err := r.atMoment(int64(choice&15) % moments)
		requireNoFault(t, err)
		other := func() (*debugcore.Debugger, error) { return r.atMoment(int64(choice>>2&15) % moments) }
		if err == nil {
			requireNoFault(t, passes[question](d, other))
		}
	case question < len(passes)+len(sampleWalks):
		first, last := r.everyRun().Runs()
		run, err := r.Run(first + int(choice)%(last-first+1))
		if err == nil {
			answer, err := sampleWalks[question-len(passes)](t.Context(), run)
			requireNoFault(t, answer, err)
		}
	default:
		checkRuns(t, r, int(moments))
	}
}

func checkRuns(t *testing.T, r *Recording, maxMoments int) {
	info := r.Info()
	require.NotEmpty(t, info.String())
	for _, run := range info.Runs {
		one, err := r.Run(run.Run)
		require.NoError(t, err)
		requireNoFault(t, errorOf(one.At(run.Last)))
		require.LessOrEqual(t, len(slices.Collect(one.oneRun().All())), maxMoments)
	}
}

// If a delta is not what the keys on each side of it say, a moment's bytes depend on the way that it was reached.
func TestKeysAndDeltasThatDisagree(t *testing.T) {
	sample := newSampleEditor(t)
	// The block claims to start in a later table, so it is passed over when the entities are read.
	moment := sample.records[sample.byKind['M'][4]]
	moment.payload[blockListAt+3] = 28
	r, err := Open(writeBytes(t, joinFile(sample.records)), debugcore.WithWorkers(1))
	require.NoError(t, err)
	defer r.Close()
	at := func(moment int) *debugcore.Debugger {
		d, err := r.atMoment(int64(moment))
		require.NoError(t, err)
		return d
	}
	// Every entity that a moment lists must be found there, also on coming back to it from elsewhere.
	moments := len(sample.byKind['M'])
	for i := range moments * moments {
		for _, moment := range []int{i / moments, i % moments, i / moments} {
			matches, _ := at(moment).Find("true", 4)
			if moment != i/moments {
				continue
			}
			for _, entity := range matches.Entities {
				_, err := at(moment).Inspect(entity)
				require.NotErrorIs(t, err, debugcore.ErrGone)
			}
		}
	}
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
	for _, run := range samplePasses() {
		requireNoFault(t, run(a, func() (*debugcore.Debugger, error) { return first.atMoment(1) }))
	}
}
