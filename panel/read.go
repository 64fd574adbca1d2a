package panel

import (
	"errors"
	"fmt"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// Everything in this file runs inside Tick, while the simulation waits. It reads and copies, and
// leaves the encoding for later. A past tick is read in the same way, with nobody waiting.

// read fills an update with the frame, and with whatever else is due.
func (v *viewer) read(d *debugcore.Debugger, first view, u *update) {
	now := time.Now()
	statsDue := !now.Before(v.stats.due(statsInterval, v.share(statsPart, v.paused)))
	spent := v.frame.measure(func() {
		u.warn(v.frames.draw(d, v.view))
		u.Frame = &frameHeader{frames: &v.frames}
		v.readSelection(d, u, statsDue)
		if v.view.fit {
			readBounds(d, u)
		}
	})
	if statsDue {
		spent += v.stats.measure(func() {
			v.rows = d.CollectStats(v.rows[:0])
			u.Stats = &stats{Rows: orEmpty(v.rows), Tripwires: orEmpty(d.Tripwires())}
			u.World = describe(d, first)
		})
	}
	if settings, due := v.mapDue(now); due {
		spent += v.density.measure(func() { v.readDensity(d, settings, u) })
	}

	u.Tick = tickOf(d)
	u.Cost = &cost{ms(v.frame.cost), ms(v.stats.cost), ms(v.density.cost), ms(spent)}
	v.paused = isPaused(d)
	u.Paused = v.paused
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// readSelection gives the entity's place with every frame, and its values at the stats rate.
func (v *viewer) readSelection(d *debugcore.Debugger, u *update, valuesDue bool) {
	selected := v.view.selected
	if selected == nil {
		v.inspected = debugcore.Entity{}
		return
	}
	u.Selection = &selection{ID: fmt.Sprintf("%d.%d", selected.Index, selected.Generation)}
	seen, err := d.Inspect(*selected)
	if err != nil {
		if u.Selection.Gone = errors.Is(err, debugcore.ErrGone); !u.Selection.Gone {
			u.warn(err)
		}
		return
	}
	u.Selection.Entity = &seen.Entity
	u.warn(v.frames.drawSelected(d, v.view.draw, seen.Entity))
	if valuesDue || v.paused || v.inspected != *selected {
		u.Selection.Components, v.inspected = orEmpty(seen.Components), *selected
	}
}

func readBounds(d *debugcore.Debugger, u *update) {
	lo, hi, ok, err := d.Bounds()
	u.warn(err)
	if ok {
		u.Bounds = [][3]float32{array(lo), array(hi)}
	}
}

func (v *viewer) mapDue(now time.Time) (debugcore.DensitySettings, bool) {
	area := v.view.area
	if !v.view.density || area == [4]float32{} {
		v.mapped = debugcore.DensitySettings{}
		return v.mapped, false
	}
	settings := debugcore.DensitySettings{
		Left: area[0], Bottom: area[1], Width: area[2], Height: area[3],
		Columns: v.view.cells[0], Rows: v.view.cells[1], Where: v.view.draw.Where,
	}
	v.mapHurried = v.mapHurried || v.urgent && settings != v.mapped
	interval := statsInterval
	if v.mapHurried {
		interval = hurriedMapInterval
	}
	return settings, !now.Before(v.density.due(interval, v.share(densityPart, v.mapHurried)))
}

func (v *viewer) readDensity(d *debugcore.Debugger, settings debugcore.DensitySettings, u *update) {
	v.mapped, v.mapHurried = settings, false
	density, err := d.Density(settings)
	if err != nil {
		u.warn(err)
		return
	}
	v.counts = append(v.counts[:0], density.Counts...)
	u.Density = &densityHeader{
		Area: v.view.area, Columns: settings.Columns, Rows: settings.Rows,
		NonFinite: density.NonFinite, counts: v.counts,
	}
}
