package panel

import (
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// Everything in this file runs inside Tick, while the simulation waits. It reads and copies, and
// leaves the encoding for later. A past tick is read in the same way, with nobody waiting.

// read fills an update with the frame, and with whatever else is due.
func (v *viewer) read(d *debugcore.Debugger, first view, u *update) {
	now := time.Now()
	// A world that stands still is read in full, so that no part of the page shows an earlier tick.
	if isPaused(d) && tickOf(d) != v.pausedAt {
		v.stats, v.density, v.pausedAt = pace{}, pace{}, tickOf(d)
	}
	statsDue := !now.Before(v.stats.due(statsInterval, v.share(statsPart, v.paused)))
	spent := v.frame.measure(func() {
		v.view.dropUnknownLayers(d, u.warn)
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
			if v.opening == nil {
				v.opening = opening(d, first)
			}
			u.World = describe(d, first)
			u.World["opening"] = v.opening.Encode()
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

// readBounds leaves out strays, or one parked entity would make a speck of all the others.
func readBounds(d *debugcore.Debugger, u *update) {
	bulk, err := d.Bulk()
	u.warn(err)
	if bulk.Inside > 0 {
		u.Bounds, u.Strays = [][3]float32{array(bulk.Lo), array(bulk.Hi)}, bulk.Strays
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
