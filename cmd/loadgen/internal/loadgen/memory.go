package loadgen

// This file estimates the memory that a run needs, so that one that cannot fit is refused before it starts.

import (
	"fmt"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/human"
)

// bytesFor estimates the peak memory of a run.
func (p *plan) bytesFor(entities int) int64 {
	const (
		processBytes = 48 << 20
		itemBytes    = float64(unsafe.Sizeof(drawq.Item{}))
		textBytes    = 32
	)
	world := p.world()
	world.Entities = entities
	shapeBytes := p.entitiesHeld(entities, p.Budget) * p.shapesPerEntity * itemBytes
	labelBytes := p.entitiesHeld(entities, p.WatchBudget) * p.labelsPerEntity * (itemBytes + textBytes)
	return processBytes + world.Bytes() + int64(shapeBytes+labelBytes) + p.historyLimit(entities)
}

// entitiesHeld estimates how many entities' items a pass holds in memory. It counts an entity once for
// each copy of its items: in the workers' buffers, in the frame, and in the garbage that both leave
// behind as they grow.
func (p *plan) entitiesHeld(entities, budget int) float64 {
	const tunedCopies, referenceCopies = 3, 8
	switch {
	case !p.usesDebugger():
		return 0
	case p.Pipeline == "reference":
		return referenceCopies * float64(entities)
	case budget == 0:
		return tunedCopies * float64(entities)
	default:
		totalBudget := float64(budget) * float64(len(p.description.Categories))
		return tunedCopies * min(float64(entities), totalBudget)
	}
}

// largestSize returns the config's size if that fits in memory and in -history. Otherwise it returns
// the largest size with two significant digits that fits.
func (p *plan) largestSize() int {
	entities := p.Entities
	for entities > 1 && (p.bytesFor(entities) > p.room.Bytes || !p.fitsInHistory(entities)) {
		unit := 1
		for unit*100 < entities {
			unit *= 10
		}
		entities = (entities - 1) / unit * unit
	}
	return entities
}

// footprint describes how much of a scene a recorder must copy.
type footprint struct {
	bytesPerEntity float64
	// columns is the largest number of columns in a table, and tables is the number of tables.
	columns, tables int
}

// footprintOf measures the dry run's world.
func footprintOf(world *arche.World) footprint {
	const handleBytes = 8
	var f footprint
	storage := ecs.FromArche(world)
	for _, table := range storage.Tables(nil) {
		columns := 1 // the entity handles
		rowBytes := handleBytes
		for id := range table.Mask.All() {
			columns++
			rowBytes += int(storage.Components()[id].Type.Size())
		}
		f.bytesPerEntity += float64(table.Len*rowBytes) / dryRunEntities
		f.columns = max(f.columns, columns)
		f.tables++
	}
	return f
}

// minHistory estimates the memory that a recorder needs before it can keep any earlier tick, erring
// on the high side.
func (p *plan) minHistory(entities int) int64 {
	const (
		buffers   = 8 << 20
		perColumn = 256
		chunk     = 64 << 10
	)
	copied := int64(p.footprint.bytesPerEntity * float64(entities))
	tables := max(p.footprint.tables, min(p.Tables, entities))
	columns := int64(p.footprint.columns) * int64(tables)
	// The recorder rounds a short column up to a power of two, and a long column up to whole chunks.
	rounding := min(copied, columns*chunk)
	return buffers + copied + copied/16 + columns*perColumn + rounding
}

// historyLimit returns the recorder's memory limit, or 0 if there is no recorder. The default is 512 MiB or a
// quarter of the available memory, whichever is less, but at least twice what the copy of the world needs.
func (p *plan) historyLimit(entities int) int64 {
	if !p.usesRecorder() || p.History > 0 {
		return p.History
	}
	usual := min(512<<20, p.room.Bytes/4)
	return max(usual, 2*p.minHistory(entities))
}

func (p *plan) fitsInHistory(entities int) bool {
	return p.History == 0 || p.minHistory(entities) <= p.History
}

func (p *plan) checkHistory(n int) error {
	switch {
	case !p.fitsInHistory(n):
		neededMiB := p.minHistory(n)>>20 + 1 // rounded up, so that the suggested size is enough
		return fmt.Errorf("-history %s is too little: recording %s needs about %d MiB, and more for earlier ticks",
			human.Bytes(p.History), formatEntities(n), neededMiB)
	case p.History > 0 && p.bytesFor(1) > p.room.Bytes:
		return fmt.Errorf("-history %s is too much: %s leaves %s for all of the run",
			human.Bytes(p.History), p.room.Source, human.Bytes(p.room.Bytes))
	}
	return nil
}
