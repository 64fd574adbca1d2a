package panel

import (
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// The code in this file runs inside Tick, while the simulation waits. So it only reads and copies,
// and leaves the encoding for later. The same code reads a past tick, but then nothing waits for it.

// read fills an update with the frame, and with whatever else is due.
func (v *viewer) read(d *debugcore.Debugger, initial view, u *update) {
	now := time.Now()
	// When the world pauses at a new tick, make every job due, so that no part of the page shows an
	// earlier tick.
	if isPaused(d) && tickOf(d) != v.pausedAt {
		v.stats = pace{}
		v.density = pace{}
		v.pausedAt = tickOf(d)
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
				v.opening = newOpening(d, initial, isRecorded(v.world))
			}
			u.World = describe(d, initial)
			u.World["opening"] = v.opening.version2.Encode()
			u.World["first_screen"] = v.opening.version3.Encode()
			u.World["position_doubt"] = v.opening.positionDoubt
		})
	}
	if settings, due := v.densityDue(now); due {
		spent += v.density.measure(func() { v.readDensity(d, settings, u) })
	}

	u.Tick = tickOf(d)
	u.tick = d.TickNumber()
	u.Cost = &cost{
		Frame:   milliseconds(v.frame.cost),
		Stats:   milliseconds(v.stats.cost),
		Density: milliseconds(v.density.cost),
		Total:   milliseconds(spent),
	}
	v.paused = isPaused(d)
	u.Paused = v.paused
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// readBounds adds the box around the population to an update. The box excludes strays, because one
// entity parked far away would shrink all the others to a speck.
func readBounds(d *debugcore.Debugger, u *update) {
	bulk, err := d.Bulk()
	u.warn(err)
	if bulk.Inside > 0 {
		u.Bounds = [][3]float32{vecArray(bulk.Lo), vecArray(bulk.Hi)}
		u.Strays = bulk.Strays
	}
}

// densityDue returns the settings of the view's density map, and whether it is time to make the map.
func (v *viewer) densityDue(now time.Time) (debugcore.DensitySettings, bool) {
	area := v.view.area
	if !v.view.density || area == [4]float32{} {
		v.densitySettings = debugcore.DensitySettings{}
		return v.densitySettings, false
	}
	settings := debugcore.DensitySettings{
		Left:    area[0],
		Bottom:  area[1],
		Width:   area[2],
		Height:  area[3],
		Columns: v.view.cells[0],
		Rows:    v.view.cells[1],
		Where:   v.view.draw.Where,
	}
	if v.urgent && settings != v.densitySettings {
		v.densityHurried = true
	}
	interval := statsInterval
	if v.densityHurried {
		interval = hurriedDensityInterval
	}
	due := v.density.due(interval, v.share(densityPart, v.densityHurried))
	return settings, !now.Before(due)
}

func (v *viewer) readDensity(d *debugcore.Debugger, settings debugcore.DensitySettings, u *update) {
	v.densitySettings = settings
	v.densityHurried = false
	density, err := d.Density(settings)
	if err != nil {
		u.warn(err)
		return
	}
	v.counts = append(v.counts[:0], density.Counts...)
	u.Density = &densityHeader{
		Area:      v.view.area,
		Columns:   settings.Columns,
		Rows:      settings.Rows,
		NonFinite: density.NonFinite,
		counts:    v.counts,
	}
}
