package panel

import (
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

const defaultOverviewSide = 64

// mapPopulation counts entities in a square grid that is fitted around all but the strays.
func mapPopulation(r *request) (object, error) {
	side, err := r.whole("side", defaultOverviewSide, 1, maxMapSide)
	if err != nil {
		return nil, err
	}
	answer, err := r.ask(func(d *debugcore.Debugger) (object, error) {
		bulk, err := d.Bulk()
		if err != nil {
			return nil, err
		}
		s := squareAround(bulk.Lo, bulk.Hi, d.Describe().Space)
		s.Columns, s.Rows, s.Where = side, side, r.Form.Get("where")
		density, err := d.Density(s)
		answer := object{
			"area": []float32{s.Left, s.Bottom, s.Width, s.Height}, "side": side,
			"counts": slices.Clone(density.Counts), "non_finite": density.NonFinite, "outside": bulk.Strays,
		}
		if density.LeftOut != "" {
			answer["left_out"] = density.LeftOut
		}
		return answer, err
	})
	if err == nil {
		answer["full"] = fullCount(answer["counts"].([]uint32))
	}
	return answer, err
}

// squareAround leaves a margin, since a cell lacks its right and top edges.
func squareAround(lo, hi drawq.Vec3, space drawq.Space) debugcore.DensitySettings {
	right, up := space.TopDown()
	middle, size := lo.Scale(0.5).Add(hi.Scale(0.5)), hi.Sub(lo)
	x, y, across, along := middle.Dot(right), middle.Dot(up), size.Dot(right), size.Dot(up)
	// Rounding must not close the square, and a lone entity needs one too.
	side := max(1.05*max(across, -across, along, -along), max(x, -x, y, -y)/(1<<18), 1e-20)
	if across == 0 && along == 0 {
		side = max(side, space.Unit)
	}
	return debugcore.DensitySettings{Left: x - side/2, Bottom: y - side/2, Width: side, Height: side}
}
