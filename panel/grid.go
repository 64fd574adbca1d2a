package panel

import (
	"math"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
)

// readGrid returns a list in a resource as the numbers of a heat map.
func readGrid(r *request) (object, error) {
	path, err := r.requiredParam("path", "Grass.Cells")
	if err != nil {
		return nil, err
	}
	var grid debugcore.Grid
	answer, err := r.ask(func(d *debugcore.Debugger) (object, error) {
		var err error
		grid, err = d.Grid(path, r.Form.Get("field"))
		return object{}, err
	})
	if err != nil {
		return nil, err
	}
	values := make([]any, len(grid.Values))
	for i, x := range grid.Values {
		switch {
		case !grid.Present[i]:
		case math.IsNaN(x) || math.IsInf(x, 0):
			values[i] = strconv.FormatFloat(x, 'g', -1, 64)
		default:
			values[i] = x
		}
	}
	answer["grid"] = object{
		"rows":    grid.Rows,
		"columns": grid.Columns,
		"flat":    grid.Flat,
		"field":   grid.Field,
		"fields":  orEmpty(grid.Fields),
		"links":   grid.Links,
		"block":   grid.Block,
		"values":  values,
	}
	return answer, nil
}
