package loadgen

import (
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/render"
)

// savePictures writes the last frame's shapes and overlays.
func (r *rig) savePictures(scene string, size int, tick int64) error {
	view := render.View{
		Perspective: r.View == "perspective",
		Caption:     fmt.Sprintf("%s, %s, tick %d", scene, entities(size), tick),
	}
	save := func(path string, encode func(io.Writer, render.View, ...*drawq.Frame) error) error {
		if path == "" {
			return nil
		}
		return outfile.Write(path, func(w io.Writer) error { return encode(w, view, &r.shapes, &r.labels) })
	}
	return errors.Join(save(r.PNG, render.PNG), save(r.SVG, render.SVG))
}
