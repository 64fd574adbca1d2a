package loadgen

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// reportFormat changes only if a field of the JSON is removed or changes its meaning.
const reportFormat = 1

// identity is what was run, and how.
type identity struct {
	Format   int    `json:"format"`
	Scene    string `json:"scene"`
	Seed     uint64 `json:"seed,string"`
	Pipeline string `json:"pipeline"`
	Kernel   string `json:"kernel"`
	Workers  int    `json:"workers"`
}

func (p *plan) identity() identity {
	return identity{reportFormat, p.Scene, p.Seed, p.Pipeline, p.description.Kernel, p.description.Workers}
}

// report is the outcome of one run.
type report struct {
	identity
	Entities    int           `json:"entities"`
	Frames      int           `json:"frames"`
	Measured    int64         `json:"measured_frames"`
	Elapsed     time.Duration `json:"elapsed_ns"`
	Interrupted bool          `json:"interrupted"`

	FrameHash string `json:"frame_hash"`
	WorldHash string `json:"world_hash"`

	// AllocsPerFrame is rounded down, as in Go's benchmarks. Allocs is the exact total.
	AllocsPerFrame uint64 `json:"allocs_per_frame"`
	Allocs         uint64 `json:"allocs"`

	Tick     timing `json:"tick_ns"`
	Stats    timing `json:"stats_ns"`
	Shapes   timing `json:"draw_ns"`
	Overlays timing `json:"overlay_ns"`
	Search   timing `json:"search_ns"`
	Serve    timing `json:"serve_ns"`
	Record   timing `json:"record_ns"`
	Debugger timing `json:"debugger_ns"`

	Systems   []debugcore.SystemTime `json:"systems"`
	Recording *recording             `json:"recording,omitempty"`

	lastFrame

	Trip *debugcore.Trip `json:"trip,omitempty"`
	Soak *soak           `json:"soak,omitempty"`

	// ran tells a phase that did not run from one that was too quick for the clock.
	ran [phaseCount]bool
}

// lastFrame is what a frame drew and found.
type lastFrame struct {
	Rows     []debugcore.Row       `json:"rows"`
	Items    int                   `json:"items"`
	Labels   int                   `json:"labels"`
	Drawn    []drawq.CategoryCount `json:"categories"`
	Warnings []string              `json:"warnings"`
	Matched  *int                  `json:"matched,omitempty"`
	Matches  []debugcore.Entity    `json:"matches,omitempty"`

	// drew is false with -pipeline off.
	drew bool
	// ofWorld says that -where reads only resources and counts, and so is true or false once.
	ofWorld bool
}

func (r *report) timings() [phaseCount]*timing {
	return [...]*timing{&r.Tick, &r.Stats, &r.Shapes, &r.Overlays, &r.Search, &r.Serve, &r.Record, &r.Debugger}
}

func (r *rig) report(elapsed time.Duration, soak *soak) *report {
	endless := r.Frames == 0 && r.Duration == 0
	out := &report{
		identity: r.identity(), Entities: r.Entities,
		Frames: r.frames, Measured: r.times[tickPhase].count, Elapsed: elapsed,
		Interrupted: !r.finished(elapsed) && !endless && r.trip == nil && r.err == nil,
		FrameHash:   fmt.Sprintf("%016x", r.frameHash), WorldHash: fmt.Sprintf("%016x", r.sim.Hash()),
		Allocs: r.allocs, Systems: append([]debugcore.SystemTime{}, r.debugger.Systems()...),
		Trip: r.trip, Soak: soak,
	}
	out.AllocsPerFrame = r.allocs / uint64(max(out.Measured, 1))
	for p, t := range out.timings() {
		*t, out.ran[p] = r.times[p].timing(), r.times[p].count > 0
	}
	if r.debugger == nil { // -pipeline off attaches only now, after the world's hash
		var err error
		if r.debugger, err = r.attach(r.sim); err != nil {
			r.note(err)
			return out
		}
	}
	out.lastFrame = r.describeFrame()
	return out
}

// describeFrame adds fresh stats and matches to what was last drawn.
func (r *rig) describeFrame() lastFrame {
	r.collectStats()
	out := lastFrame{
		Rows: r.rows, Items: len(r.shapes.Items), Labels: len(r.labels.Items),
		Drawn: append([]drawq.CategoryCount{}, r.shapes.Categories...), Warnings: []string{}, drew: r.debugs(),
	}
	for _, warning := range slices.Concat(r.shapes.Warnings, r.labels.Warnings) {
		out.Warnings = append(out.Warnings, warning.String())
	}
	out.Warnings = append(out.Warnings, r.idleSettings()...)
	if r.Where != "" {
		r.search()
		out.Matched, out.Matches, out.ofWorld = &r.matches.Matched, r.matches.Entities, r.matches.OfWorld
	}
	return out
}

// idleSettings names what was asked for and had no effect.
func (r *rig) idleSettings() (warnings []string) {
	if !r.debugs() {
		return []string{"-pipeline off draws nothing: flags such as -layers, -budget and -watch were checked, and not used"}
	}
	var kept drawq.Frame // the probes below reuse the last frame's memory
	r.labels.CopyTo(&kept)
	r.labels = kept
	probe := debugcore.DefaultOverlaySettings()
	probe.Enable, probe.MaxCount = true, 1
	for i, watch := range r.Watch {
		probe.Overlays = r.overlays.Overlays[i : i+1]
		if frame, err := r.debugger.DrawTextOverlays(probe); err == nil && len(frame.Items) == 0 {
			warnings = append(warnings, fmt.Sprintf("-watch %q labels nothing: no member of the category has that fragment and a position", watch))
		}
	}
	return warnings
}

func (r *report) write(w io.Writer, asJSON bool) error {
	if asJSON {
		return writeJSON(w, r)
	}
	_, err := io.WriteString(w, r.text())
	return err
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
