package loadgen

import (
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/internal/sim"
)

// dryRunEntities is the size of the world on which a config is tried before the real world is built.
const dryRunEntities = 500

// plan is a config that has passed every check.
type plan struct {
	Config
	settings
	// description is the debugger's description of the dry run's world.
	description debugcore.Description
	// shapesPerEntity and labelsPerEntity are how many items an average entity draws with no budget.
	shapesPerEntity, labelsPerEntity float64
	footprint                        footprint
	room                             sysmem.Room
	// replaceRecording is true once the file of -record is from an earlier size of this sweep.
	replaceRecording bool
}

// newPlan checks a config as far as is possible without running it. It has no side effects.
func newPlan(c Config, room sysmem.Room) (*plan, error) {
	if err := c.checkValues(); err != nil {
		return nil, err
	}
	p := &plan{Config: c, room: room}
	if err := p.dryRun(); err != nil {
		return nil, err
	}
	smallest := c.Entities
	if c.Sweep {
		smallest = 1
	}
	if err := p.checkHistory(smallest); err != nil {
		return nil, err
	}
	if need := p.bytesFor(smallest); need > room.Bytes {
		return nil, fmt.Errorf("%s entities need about %s with these settings, but %s leaves %s: try -entities %d",
			human.Count(smallest), human.Bytes(need), room.Source, human.Bytes(room.Bytes), p.largestSize())
	}
	return p, c.checkOutputs()
}

// smallWorld builds a small world of the config's scene. It has the same names as the real world.
func (c *Config) smallWorld() (*sim.Sim, error) {
	small := c.world()
	small.Entities = dryRunEntities
	small.Tables = min(small.Tables, 2)
	return sim.New(small)
}

// dryRun tries the config on a small world, and measures what the memory estimates need.
func (p *plan) dryRun() error {
	s, err := p.smallWorld()
	if err != nil {
		return err
	}
	d, err := p.attach(s)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := p.checkNames(d); err != nil {
		return err
	}
	p.footprint = footprintOf(s.World())
	return p.countItems(d)
}

// checkNames builds p.settings, and tries every name and expression on a debugger.
func (p *plan) checkNames(d *debugcore.Debugger) error {
	p.description = d.Describe()
	var err error
	p.settings, err = p.Config.settings(p.description)
	if err != nil {
		return err
	}
	for _, search := range [...]struct{ flag, where string }{{"-where", p.Where}, {"-fail-on", p.FailOn}} {
		if search.where == "" {
			continue
		}
		if _, err := d.Find(search.where, 1); err != nil {
			return fmt.Errorf("%s: %w", search.flag, err)
		}
	}
	// Every other draw setting has been checked by now, so an error can only come from -rank.
	if _, err := d.DrawWorld(p.draw); err != nil {
		return fmt.Errorf("-rank: %w", err)
	}
	return p.checkWatches(d)
}

// checkWatches finds unknown names in the overlays, by drawing one label and reading the warnings.
func (p *plan) checkWatches(d *debugcore.Debugger) error {
	labels, err := d.DrawTextOverlays(debugcore.OverlaySettings{
		Enable:        true,
		Overlays:      p.overlays.Overlays,
		LineStepScale: 1,
		MaxCount:      1,
	})
	if err != nil {
		return fmt.Errorf("-watch: %w", err)
	}
	for _, warning := range labels.Warnings {
		if warning.Kind == drawq.UnknownName {
			return fmt.Errorf("-watch Category:Fragment.Property: %s", warning.Detail)
		}
	}
	return nil
}

// countItems sets shapesPerEntity and labelsPerEntity, by drawing with no filter or budget.
func (p *plan) countItems(d *debugcore.Debugger) error {
	shapes, err := d.DrawWorld(debugcore.DrawSettings{
		Enable:           true,
		Layers:           p.draw.Layers,
		LineThickness:    1,
		DrawPooledDimmed: true,
	})
	if err != nil {
		return err
	}
	labels, err := d.DrawTextOverlays(debugcore.OverlaySettings{
		Enable:        true,
		Overlays:      p.overlays.Overlays,
		LineStepScale: 1,
	})
	if err != nil {
		return err
	}
	p.shapesPerEntity = float64(len(shapes.Items)) / dryRunEntities
	p.labelsPerEntity = float64(len(labels.Items)) / dryRunEntities
	return nil
}
