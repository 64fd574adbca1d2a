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

// runInfo says what was run, and with which engine.
type runInfo struct {
	Format   int    `json:"format"`
	Scene    string `json:"scene"`
	Seed     uint64 `json:"seed,string"`
	Pipeline string `json:"pipeline"`
	Kernel   string `json:"kernel"`
	Workers  int    `json:"workers"`
}

func (p *plan) runInfo() runInfo {
	return runInfo{
		Format:   reportFormat,
		Scene:    p.Scene,
		Seed:     p.Seed,
		Pipeline: p.Pipeline,
		Kernel:   p.description.Kernel,
		Workers:  p.description.Workers,
	}
}

// report is the outcome of one run.
type report struct {
	runInfo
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
	Recording *recordingReport       `json:"recording,omitempty"`

	lastFrame

	Trip *debugcore.Trip `json:"trip,omitempty"`
	Soak *soak           `json:"soak,omitempty"`

	// ran distinguishes a phase that did not run from one that was too quick for the clock.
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
	// ofWorld says that -where reads only resources and counts, so it is true or false for the whole world.
	ofWorld bool
}

// timings returns the report's timing fields, indexed by phase.
func (r *report) timings() [phaseCount]*timing {
	return [...]*timing{&r.Tick, &r.Stats, &r.Shapes, &r.Overlays, &r.Search, &r.Serve, &r.Record, &r.Debugger}
}

func (h *harness) report(elapsed time.Duration, soak *soak) *report {
	endless := h.Frames == 0 && h.Duration == 0
	endedEarly := !endless && !h.finished(elapsed)
	out := &report{
		runInfo:     h.runInfo(),
		Entities:    h.Entities,
		Frames:      h.frames,
		Measured:    h.times[tickPhase].count,
		Elapsed:     elapsed,
		Interrupted: endedEarly && h.trip == nil && h.err == nil,
		FrameHash:   fmt.Sprintf("%016x", h.frameHash),
		WorldHash:   fmt.Sprintf("%016x", h.sim.Hash()),
		Allocs:      h.allocs,
		Systems:     append([]debugcore.SystemTime{}, h.debugger.Systems()...),
		Trip:        h.trip,
		Soak:        soak,
	}
	out.AllocsPerFrame = h.allocs / uint64(max(out.Measured, 1))
	for p, t := range out.timings() {
		*t = h.times[p].timing()
		out.ran[p] = h.times[p].count > 0
	}
	if h.debugger == nil {
		// With -pipeline off, attach a debugger only now, after the world has been hashed.
		var err error
		h.debugger, err = h.attach(h.sim)
		if err != nil {
			h.noteError(err)
			return out
		}
	}
	out.lastFrame = h.describeFrame()
	return out
}

// describeFrame describes what was last drawn, with freshly collected stats and matches.
func (h *harness) describeFrame() lastFrame {
	h.collectStats()
	out := lastFrame{
		Rows:     h.rows,
		Items:    len(h.shapes.Items),
		Labels:   len(h.labels.Items),
		Drawn:    append([]drawq.CategoryCount{}, h.shapes.Categories...),
		Warnings: []string{},
		drew:     h.usesDebugger(),
	}
	for _, warning := range slices.Concat(h.shapes.Warnings, h.labels.Warnings) {
		out.Warnings = append(out.Warnings, warning.String())
	}
	out.Warnings = append(out.Warnings, h.unusedFlagWarnings()...)
	if h.Where != "" {
		h.search()
		out.Matched = &h.matches.Matched
		out.Matches = h.matches.Entities
		out.ofWorld = h.matches.OfWorld
	}
	return out
}

// unusedFlagWarnings returns a warning for each flag that was given but had no effect.
func (h *harness) unusedFlagWarnings() []string {
	if !h.usesDebugger() {
		return []string{
			"-pipeline off draws nothing: flags such as -layers, -budget and -watch were checked, and not used",
		}
	}
	// Copy the last frame's labels, because the probes below reuse their memory.
	var kept drawq.Frame
	h.labels.CopyTo(&kept)
	h.labels = kept

	var warnings []string
	if tripwire := h.failOnStatus(); tripwire.Verdict == debugcore.VerdictPassed && tripwire.Unseen {
		warnings = append(warnings, "-fail-on matched nothing, but "+tripwire.LeftOut)
	}
	probe := debugcore.DefaultOverlaySettings()
	probe.Enable = true
	probe.MaxCount = 1
	for i, watch := range h.Watch {
		probe.Overlays = h.overlays.Overlays[i : i+1]
		if frame, err := h.debugger.DrawTextOverlays(probe); err == nil && len(frame.Items) == 0 {
			warnings = append(warnings, fmt.Sprintf(
				"-watch %q labels nothing: no member of the category has that fragment and a position", watch))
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
