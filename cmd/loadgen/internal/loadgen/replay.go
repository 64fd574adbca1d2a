package loadgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/record"
)

// replayReport describes one tick of a recording.
type replayReport struct {
	Format    int    `json:"format"`
	File      string `json:"file"`
	Scene     string `json:"scene"`
	Entities  int    `json:"entities"`
	Tick      int64  `json:"tick"`
	FirstTick int64  `json:"first_tick"`
	LastTick  int64  `json:"last_tick"`
	lastFrame
}

// replay draws a tick of a recording with the battle's typed layers. Those are Go functions, so a
// recording cannot store them.
func (c *Config) replay(ctx context.Context, stdout, stderr io.Writer) error {
	if err := cmp.Or(c.checkValues(), c.checkReplayFiles()); err != nil {
		return RefusedError{err}
	}
	recording, err := record.Open(c.Replay, battle.Vocabulary(), c.options())
	if err != nil {
		return RefusedError{fmt.Errorf("-replay: %w", err)}
	}
	defer recording.Close()

	out := &replayReport{Format: reportFormat, File: c.Replay}
	out.FirstTick, out.LastTick = recording.Ticks()
	out.Tick = out.LastTick
	if c.Tick != nil {
		out.Tick = *c.Tick
	}
	h, err := c.drawPast(recording, out)
	if err != nil {
		return RefusedError{err}
	}

	var served *server
	if c.Serve != "" {
		served, err = h.servePast(recording, out.Tick)
		if err != nil {
			return RefusedError{err}
		}
		defer served.Close()
	}
	pictureErr := h.savePictures(out.Scene, out.Entities, out.Tick)
	printErr := out.write(stdout, c.JSON)
	if err := cmp.Or(pictureErr, printErr); err != nil {
		return err
	}
	if served == nil {
		return nil
	}
	served.announce(c.JSON, stdout, stderr)
	<-ctx.Done()
	return nil
}

func (c *Config) checkReplayFiles() error {
	for _, picture := range []string{c.PNG, c.SVG} {
		if picture != "" && outfile.Same(picture, c.Replay) {
			return fmt.Errorf("cannot write %q: that is the recording", picture)
		}
	}
	return c.checkOutputs()
}

// drawPast draws the recorded tick out.Tick, and fills in the rest of out.
func (c *Config) drawPast(recording *record.Recording, out *replayReport) (*harness, error) {
	info := recording.Info()
	past, err := recording.At(out.Tick)
	switch {
	case errors.Is(err, record.ErrNoTick):
		return nil, fmt.Errorf("-tick: %w", err)
	case err != nil && info.Name != sim.Battle && info.Name != sim.Agents:
		return nil, fmt.Errorf("-replay: loadgen did not record this file, so try massdebug open %s: %w",
			printable.ShellWord(c.Replay), err)
	case err != nil:
		return nil, fmt.Errorf("-replay: %w", err)
	}
	h := &harness{plan: &plan{Config: *c}, debugger: past}
	// A damaged file gives an error only when a column is read. Draw once without the user's settings
	// first, so that checkNames does not blame the damage on a flag.
	if _, err := past.DrawWorld(debugcore.DrawSettings{Enable: true, MaxCountPerCategory: 1}); err != nil {
		return nil, fmt.Errorf("-replay: %w", err)
	}
	if err := h.checkNames(past); err != nil {
		return nil, err
	}
	h.drawShapes()
	if h.overlays.Enable {
		h.drawLabels()
	}
	archetypes, err := past.Archetypes()
	h.noteError(err)
	for _, archetype := range archetypes {
		out.Entities += archetype.Entities
	}
	out.Scene = info.Name
	out.lastFrame = h.describeFrame()
	if info.Damage != "" {
		out.Warnings = append(out.Warnings, "the recording ends early: "+info.Damage)
	}
	return h, h.err
}

// servePast serves a recorded tick. The panel gets its own debugger, because only one goroutine may
// use a debugger at a time.
func (p *plan) servePast(recording *record.Recording, tick int64) (*server, error) {
	past, err := recording.At(tick)
	if err != nil {
		return nil, err
	}
	s := &server{}
	return s, s.listen(p, past)
}

func (r *replayReport) write(w io.Writer, asJSON bool) error {
	if asJSON {
		return writeJSON(w, r)
	}
	text := &strings.Builder{}
	fmt.Fprintf(text, "%s, tick %d: %s; %s has ticks %d to %d\n\n",
		printable.Clean(r.Scene), r.Tick, formatEntities(r.Entities),
		printable.ShellWord(r.File), r.FirstTick, r.LastTick)
	r.writeFrame(text, "frame")
	_, err := io.WriteString(w, text.String())
	return err
}
