package loadgen

import (
	"fmt"
	"unsafe"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/internal/sim"
)

// rehearsalEntities is the size of the world on which a config is tried before the real one exists.
const rehearsalEntities = 500

// plan is a config that has passed every check.
type plan struct {
	Config
	settings
	// description is what the debugger made of the rehearsal.
	description debugcore.Description
	// The items that an entity draws, on average, with no budget.
	shapesPerEntity, labelsPerEntity float64
	footprint                        footprint
	room                             sysmem.Room
}

// newPlan finds every fault that it can without doing the work, and changes nothing.
func newPlan(c Config, room sysmem.Room) (*plan, error) {
	if err := c.checkValues(); err != nil {
		return nil, err
	}
	p := &plan{Config: c, room: room}
	if err := p.rehearse(); err != nil {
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
			human.Count(smallest), human.Bytes(need), room.Source, human.Bytes(room.Bytes), p.mostEntities())
	}
	return p, outfile.Check(c.PNG, c.SVG, c.CSV, c.Record, c.Profiles.CPU, c.Profiles.Heap, c.Profiles.Trace)
}

// smallWorld builds one of the config's scene, which has all the same names.
func (c *Config) smallWorld() (*sim.Sim, error) {
	small := c.world()
	small.Entities, small.Tables = rehearsalEntities, min(small.Tables, 2)
	return sim.New(small)
}

func (p *plan) rehearse() error {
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

// checkNames makes the settings, and tries every name and expression on a debugger.
func (p *plan) checkNames(d *debugcore.Debugger) (err error) {
	p.description = d.Describe()
	if p.settings, err = p.Config.settings(p.description); err != nil {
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
	if _, err := d.DrawWorld(p.draw); err != nil { // all else that it reads has been checked
		return fmt.Errorf("-rank: %w", err)
	}
	return p.checkWatches(d)
}

// checkWatches draws a label, which shows an overlay's unknown names.
func (p *plan) checkWatches(d *debugcore.Debugger) error {
	labels, err := d.DrawTextOverlays(debugcore.OverlaySettings{Enable: true, Overlays: p.overlays.Overlays, LineStepScale: 1, MaxCount: 1})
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

// countItems draws with no filter or budget.
func (p *plan) countItems(d *debugcore.Debugger) error {
	shapes, err := d.DrawWorld(debugcore.DrawSettings{Enable: true, Layers: p.draw.Layers, LineThickness: 1, DrawPooledDimmed: true})
	if err != nil {
		return err
	}
	labels, err := d.DrawTextOverlays(debugcore.OverlaySettings{Enable: true, Overlays: p.overlays.Overlays, LineStepScale: 1})
	if err != nil {
		return err
	}
	p.shapesPerEntity = float64(len(shapes.Items)) / rehearsalEntities
	p.labelsPerEntity = float64(len(labels.Items)) / rehearsalEntities
	return nil
}

// bytesFor estimates the peak memory of a run.
func (p *plan) bytesFor(entities int) int64 {
	const (
		process   = 48 << 20
		itemBytes = float64(unsafe.Sizeof(drawq.Item{}))
		textBytes = 32
	)
	world := p.world()
	world.Entities = entities
	items := p.entitiesHeld(entities, p.Budget)*p.shapesPerEntity*itemBytes +
		p.entitiesHeld(entities, p.WatchBudget)*p.labelsPerEntity*(itemBytes+textBytes)
	return process + world.Bytes() + int64(items) + p.history(entities)
}

// entitiesHeld returns for how many entities a pass holds items, counting each copy of them: the
// workers' buffers, the frame, and what those leave behind as they grow.
func (p *plan) entitiesHeld(entities, budget int) float64 {
	const tunedCopies, referenceCopies = 3, 8
	switch {
	case !p.debugs():
		return 0
	case p.Pipeline == "reference":
		return referenceCopies * float64(entities)
	case budget == 0:
		return tunedCopies * float64(entities)
	default:
		return tunedCopies * min(float64(entities), float64(budget)*float64(len(p.description.Categories)))
	}
}

// mostEntities returns a round size, at most the config's, that fits in memory and in -history.
func (p *plan) mostEntities() int {
	entities := p.Entities
	for entities > 1 && (p.bytesFor(entities) > p.room.Bytes || !p.historyHolds(entities)) {
		unit := 1
		for unit*100 < entities {
			unit *= 10
		}
		entities = (entities - 1) / unit * unit
	}
	return entities
}
